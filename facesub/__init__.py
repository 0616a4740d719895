"""Face recognition under unknown pose and light, with illumination subspaces."""

import importlib
from typing import TYPE_CHECKING, Any

from facesub.errors import DataError

if TYPE_CHECKING:
    from facesub.api import crop, dataset, learn, load, merge, recognize, remove, save

__version__ = "0.1.0"
__all__ = ["DataError", "crop", "dataset", "learn", "load", "merge", "recognize", "remove", "save"]


def __getattr__(name: str) -> Any:
    # The API loads NumPy and OpenCV, which `facesub --help` must not wait for.
    if name not in __all__:
        raise AttributeError(f"module 'facesub' has no attribute {name!r}")
    return getattr(importlib.import_module("facesub.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
