"""Outputs that are either the old file or the whole new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facesub.errors import DataError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, and rename it over `target` if the block succeeds."""
    with _drafting(target) as (draft, final):
        try:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            # A gallery that its owner made private stays private.
            with suppress(FileNotFoundError):
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield a folder that becomes `target` if the block succeeds. No file is ever replaced."""
    with _drafting(target) as (draft, final):
        if final.exists() and (not final.is_dir() or any(final.iterdir())):
            raise DataError(f"{target}: is in the way; name a new or empty folder")
        draft.mkdir(parents=True)
        try:
            yield draft
            with suppress(FileNotFoundError):
                final.rmdir()
            draft.rename(final)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _drafting(target: Path) -> Iterator[tuple[Path, Path]]:
    """A name for a draft that no other writer has, and the place to which `target` leads."""
    final = target.resolve()
    try:
        yield final.parent / f".{os.urandom(6).hex()}.partial{final.suffix}", final
    except OSError as error:
        # HDF5 wraps the cause in a paragraph about its own state.
        cause = os.strerror(error.errno) if error.errno else error
        raise DataError(f"{target}: cannot be written: {cause}") from error
