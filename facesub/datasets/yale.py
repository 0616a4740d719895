"""Labels that the Yale databases keep in their file names and side files."""

import functools
import math
import re
from pathlib import Path

from facesub.datasets.photo import Photo, light_direction

_YALE_B = re.compile(r"(yaleB\d\d)_P(\d\d)(A[+-]\d{3}E[+-]\d\d)\.[a-z]+", re.IGNORECASE)
_NOT_A_PROBE = re.compile(r"yaleB\d\d_P\d\d(_Ambient\..*|.*\.bad)", re.IGNORECASE)
_YALEFACES = re.compile(
    r"(subject\d\d)\.(gif|(?:center|left|right)light|(?:no)?glasses|happy|normal|sad|sleepy"
    r"|surprised|wink)(\.[a-z]+)?",
    re.IGNORECASE,
)

SUBSET_LIMITS = (12.5, 26, 52, 78)
"""The widest angle between light and camera axis in subsets 1 to 4, in degrees."""


def is_clutter(name: str) -> bool:
    """Yale B's shots with no flash, and those that its authors marked as bad."""
    return _NOT_A_PROBE.fullmatch(name) is not None


def yale_b_photo(path: Path) -> Photo | None:
    if not (match := _YALE_B.fullmatch(path.name)):
        return None
    subject, pose, light = f"yaleB{match[1][-2:]}", match[2], match[3].upper()
    direction, subset = _light(light)
    return Photo(str(path), subject, pose, light, subset, direction, cropped_database=True)


def yalefaces_photo(path: Path) -> Photo | None:
    if not (match := _YALEFACES.fullmatch(path.name)):
        return None
    condition = match[2].lower().replace("gif", "centerlight")
    return Photo(str(path), match[1].lower(), light=condition, subset=condition)


@functools.cache
def _light(name: str) -> tuple[tuple[float, float, float], str]:
    """The direction and subset of a light such as A+035E+40."""
    direction = light_direction(int(name[1:5]), int(name[6:]))
    angle = math.degrees(math.acos(direction[2]))
    return direction, str(1 + sum(angle > limit for limit in SUBSET_LIMITS))
