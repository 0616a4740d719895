"""The one error that users see, and notes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Note = Callable[[str], None]
"""Tells the user of something that does not stop the work."""


class DataError(Exception):
    """Input that facesub cannot use. The message gives the cause, in the user's terms."""


@contextmanager
def blaming(culprit: object) -> Iterator[None]:
    """Put a file's or a person's name in front of any DataError raised inside.

    The mathematics knows why it failed; only its caller knows which file it was given.
    """
    try:
        yield
    except DataError as error:
        raise DataError(f"{culprit}: {error}") from error
