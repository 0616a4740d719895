"""Options that mean the same in every command."""

import functools
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from facesub.datasets.suffixes import misnaming

# A missing input is bad data (status 1), which the reader reports, and not a wrong call.
INPUT = click.Path(path_type=Path, readable=False)


class Output(click.Path):
    """A file to write. One that cannot be written is refused before the work starts."""

    def __init__(self, content: str = "HDF5") -> None:
        super().__init__(path_type=Path, readable=False)
        self.content = content

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        import tempfile

        if value == "-":
            self.fail("this output is a file, and cannot go to standard output", param)
        path = Path(value)
        if slip := misnaming(str(path), self.content):
            self.fail(slip, param)
        try:
            if path.exists() and not path.is_file():
                raise OSError(0, "it is not a regular file")
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise click.ClickException(f"{path}: cannot be written: {error.strerror}") from error
        return path


class Number(click.FloatRange):
    """A range that also refuses `nan`, which is neither below nor above it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number", param)
        return number


class Size(click.ParamType):
    name = "WxH"
    SIDES = range(8, 1025)

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[int, int]:
        sides = value.lower().split("x")
        if len(sides) != 2 or not all(s.isdecimal() and int(s) in self.SIDES for s in sides):
            self.fail(f"{value!r} is not a size such as 40x40, with sides from 8 to 1024")
        return int(sides[0]), int(sides[1])


def output(
    help: str, required: bool = True, in_place: bool = False, content: str = "HDF5"
) -> Callable:
    """Add -o. Only a command that writes the kind it reads, `in_place`, may replace an input."""

    def decorate(command: Callable) -> Callable:
        @click.option("-o", "--output", type=Output(content), required=required, help=help)
        @functools.wraps(command)
        def guarded(output: Path | None, **arguments: Any) -> None:
            if output is not None and output.exists() and not in_place:
                _refuse_inputs(output, arguments.values())
            command(output=output, **arguments)

        return guarded

    return decorate


def _refuse_inputs(output: Path, values: Iterable[Any]) -> None:
    for value in values:
        if isinstance(value, tuple):
            _refuse_inputs(output, value)
        elif isinstance(value, Path) and value.exists() and value.samefile(output):
            raise click.UsageError(f"{output} is an input too, and would be lost.")


def output_format(*choices: str) -> Callable:
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(choices, case_sensitive=False),
        default=choices[0],
        show_default=True,
        help="How to print the result.",
    )


seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="Seed of every random choice.",
)


def jobs(command: Callable) -> Callable:
    """Add --jobs, and pass the command its `workers`."""

    @click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        envvar="FACESUB_JOBS",
        help="Worker processes, at most. Results do not depend on it.  [default: one per core]",
    )
    @functools.wraps(command)
    def with_workers(jobs: int | None, scheduler: str | None = None, **arguments: Any) -> None:
        from facesub.cli.output import progress
        from facesub.parallel import Workers

        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        command(workers=Workers(jobs or cores or 1, scheduler, progress), **arguments)

    return with_workers


def jobs_or_cluster(command: Callable) -> Callable:
    """Add --jobs and --scheduler, and pass the command its `workers`."""
    return click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Send the work, faces included, to this Dask cluster.",
    )(jobs(command))
