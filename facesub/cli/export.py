import sys
from pathlib import Path

import click

from facesub.cli import options
from facesub.cli.output import note
from facesub.errors import DataError


@click.command("export")
@click.argument("file", type=options.INPUT)
@click.option(
    "--bits",
    type=click.Choice([8, 16]),
    default=8,
    show_default=True,
    help="Depth of a dataset's images.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    help="A new or empty folder, or for scores a file.  [default for scores: standard output]",
)
def command(file: Path, bits: int, output: Path | None) -> None:
    """Write a file's contents for other programs.

    A dataset gives PNG images in a folder per person, and a manifest of their labels. Scores give
    bob.bio's CSV.

    \b
    Examples:
      facesub export faces.h5 -o crops/
      facesub export scores.h5 -o scores-dev.csv
    """
    from facesub import storage

    kind = storage.kind_of(file)
    if kind == "scores":
        _export_scores(file, output)
    elif kind != "dataset":
        raise DataError(f"{file}: is a {kind} file, but a dataset or scores file is needed")
    elif output is None:
        raise click.UsageError(f"A {kind} is exported to a folder: name it with -o.")
    else:
        _export_images(file, output, bits)


def _export_images(file: Path, output: Path, bits: int) -> None:
    from facesub import storage
    from facesub.cli.output import progress
    from facesub.datasets.exporting import MANIFEST_COLUMNS, write_images
    from facesub.faces import Dataset
    from facesub.reports.tables import Table

    batches = storage.load_batches(file, Dataset)
    with storage.new_folder(output) as folder:
        rows = write_images(progress(batches, "Exporting", None), folder, bits)
        with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as stream:
            Table(MANIFEST_COLUMNS, rows).write(stream, "csv")


def _export_scores(file: Path, output: Path | None) -> None:
    from facesub import storage
    from facesub.recognition.scores import Scores
    from facesub.reports.bob import score_table

    if unlabelled := (storage.load_group(file, Scores, "labels").subject == "").sum():
        note(f"{file}: left out {unlabelled} probes that have no subject")
    first = storage.load(file, Scores, slice(1))
    if (ranks := first.scores.shape[1]) < (people := len(first.people)):
        note(f"{file}: has only {ranks} people a probe; `recognize --top {people}` keeps all")
    table = score_table(storage.load_batches(file, Scores))
    if output is None:
        table.write(sys.stdout, "csv")
        return
    with (
        storage.replacing(options.Output()(output)) as draft,
        draft.open("w", encoding="utf-8", newline="") as stream,
    ):
        table.write(stream, "csv")
