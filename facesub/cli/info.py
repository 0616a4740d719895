from pathlib import Path

import click

from facesub.cli import options


@click.command("info")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.INPUT)
@options.output_format("table", "json")
def command(files: tuple[Path, ...], output_format: str) -> None:
    """Check a file, and say what it holds and how it was made.

    JSON has one object a line for each file, and lists every label with its count.

    \b
    Examples:
      facesub info faces.h5 gallery.h5
      facesub info gallery.h5 --format json
    """
    import json

    from facesub.reports.summary import summary_of, summary_text

    for index, path in enumerate(files):
        summary = summary_of(path)
        if output_format == "json":
            click.echo(json.dumps(summary))
        else:
            click.echo("\n" * bool(index) + summary_text(summary))
