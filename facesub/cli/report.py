from pathlib import Path
from typing import TYPE_CHECKING

import click

from facesub.cli import options
from facesub.cli.split import NAMES as PROTOCOLS
from facesub.errors import DataError

if TYPE_CHECKING:
    from facesub.parallel import Workers


@click.command("report")
@click.argument("files", metavar="FILES...", nargs=-1, required=True, type=options.INPUT)
@click.option(
    "--protocol",
    type=click.Choice(PROTOCOLS),
    metavar="NAME",
    help="The protocol of scores files whose folders do not name one.",
)
@click.option(
    "--assets",
    metavar="FOLDER",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also write each plot here as PNG and PDF, and each table as CSV, Markdown and LaTeX.",
)
@options.output(
    "The HTML page. Without it or --assets, the main tables are printed.",
    required=False,
    content="text",
)
@options.jobs
def command(
    files: tuple[Path, ...],
    protocol: str | None,
    assets: Path | None,
    output: Path | None,
    workers: "Workers",
) -> None:
    """Set results beside the papers' and the peers', as one HTML page.

    FILES are scores, galleries, BIMs, head models, datasets, and the CSV files of the experiments
    in bin/. Scores at PROTOCOL/METHOD/NAME.h5 take those names. Given their dataset and gallery
    too, the page shows the probes that were wrongly named.

    \b
    Example:
      facesub report scores.h5 gallery.h5 test.h5 --protocol yale-paper -o report.html
    """
    from facesub import storage
    from facesub.reports import contents, page
    from facesub.reports.study import read_study

    if assets:
        try:
            assets.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DataError(f"{assets}: cannot be made: {error.strerror}") from error
    study = read_study(files, PROTOCOLS, protocol or "", workers)
    if not (output or assets):
        nothing = "These files hold no result of a known protocol; try --protocol, or -o.\n"
        click.echo(page.plain_text(contents.summary(study)) or nothing, nl=False)
        return
    sections = contents.report(study)
    drawn = page.draw(sections, ("png", "pdf") if assets else ("png",), workers)
    if assets:
        for name, content in page.separate_files(sections, drawn):
            with storage.replacing(assets / name) as draft:
                draft.write_bytes(content)
    if output:
        with storage.replacing(output) as draft:
            draft.write_text(page.page(sections, drawn), encoding="utf-8")
