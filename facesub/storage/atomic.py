"""Outputs that are either the old file or the whole new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facesub.errors import DataError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, and rename it over `target` if the block succeeds."""
    final = target.resolve()
    draft = final.with_name(f".{secrets.token_hex(6)}.partial{final.suffix}")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(final)
    except OSError as error:
        raise DataError(f"{target}: cannot be written: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)
