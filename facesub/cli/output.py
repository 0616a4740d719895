"""Data goes to standard output; messages and progress go to standard error."""

import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO

import click

from facesub.reports.text import printable


def note(message: str) -> None:
    try:
        click.echo(printable(message), err=True)
    except BrokenPipeError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere, since its reader has gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def progress(results: Iterator[Any], label: str, total: int | None) -> Iterator[Any]:
    """Show a bar while `results` is consumed, if a person is watching."""
    if not sys.stderr.isatty() or total == 1:
        yield from results
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: workers are forked while the bar is up.
    bar = Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    with bar:
        task = bar.add_task(label, total=total)
        for result in results:
            bar.update(task, advance=1, refresh=True)
            yield result
