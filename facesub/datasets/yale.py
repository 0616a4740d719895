"""What the Yale databases keep in their file names and side files."""

import dataclasses
import functools
import re
from pathlib import Path

import numpy as np

from facesub.datasets.frames import box_of, frame_of_eyes
from facesub.datasets.photo import Photo
from facesub.errors import DataError
from facesub.heads.camera import direction
from facesub.heads.rigs import yale_subset
from facesub.records import Array

_YALE_B = re.compile(r"(yaleB\d\d)_P(\d\d)(A[+-]\d{3}E[+-]\d\d)\.[a-z]+", re.IGNORECASE)
_NOT_A_PROBE = re.compile(r"yaleB\d\d_P\d\d(_Ambient\..*|.*\.bad)", re.IGNORECASE)
_YALEFACES = re.compile(
    r"(subject\d\d)\.(gif|(?:center|left|right)light|(?:no)?glasses|happy|normal|sad|sleepy"
    r"|surprised|wink)(\.[a-z]+)?",
    re.IGNORECASE,
)

USUAL_FACE = (168.0, 192.0)
"""The size of the cropped release, which was cut from the frames at about their own scale."""


def is_clutter(name: str) -> bool:
    """Yale B's shots with no flash, and those that its authors marked as bad."""
    return _NOT_A_PROBE.fullmatch(name) is not None


def yalefaces_photo(path: str, name: str) -> Photo | None:
    if not (match := _YALEFACES.fullmatch(name)):
        return None
    condition = match[2].lower().replace("gif", "centerlight")
    return Photo(path, match[1].lower(), light=condition, subset=condition)


class YaleB:
    """Labels Yale B's images, reading each `.info` and `.crop` file once."""

    def __init__(self) -> None:
        self._coordinates = functools.cache(_coordinates)
        self._face_size = functools.cache(_face_size)

    def photo(self, path: str, folder: str, name: str) -> Photo | None:
        if not (match := _YALE_B.fullmatch(name)):
            return None
        subject, pose, light = f"yaleB{match[1][-2:]}", match[2], match[3].upper()
        photo = Photo(path, subject, pose, light, *_light(light), cropped_database=True)
        coordinates = self._coordinates(folder, f"{subject}_P{pose}")
        if not coordinates or (points := coordinates.get(Path(name).stem.lower())) is None:
            return photo
        if len(points) == 3:
            return dataclasses.replace(photo, eyes=_eyes(points))
        width, height = self._face_size(folder, subject)
        x, y = points[0] + 0.5
        return dataclasses.replace(photo, box=(x - width / 2, y - height / 2, width, height))


@functools.cache
def _light(name: str) -> tuple[str, tuple[float, float, float]]:
    """The subset and direction of a light such as A+035E+40."""
    toward = direction(int(name[1:5]), int(name[6:]))
    return yale_subset(toward), tuple(toward.tolist())


def _eyes(points: Array) -> tuple[float, float, float, float]:
    first, second = sorted(points[:2].tolist())
    return (*first, *second)


def _face_size(folder: str, subject: str) -> tuple[float, float]:
    """Turned poses have only a centre, so they take their size from the person's frontal eyes."""
    file = _side_file(folder, f"{subject}_P00.crop")
    if file is None or len(rows := _rows_of(file)) % 3:
        return USUAL_FACE
    faces = rows.reshape(3, -1, 2).swapaxes(0, 1)
    return tuple(np.median([box_of(frame_of_eyes(_eyes(face)))[2:] for face in faces], axis=0))


def _coordinates(folder: str, name: str) -> dict[str, Array]:
    """By image name, the (3, 2) eyes and mouth or the (1, 2) centre of the face."""
    if (crop := _side_file(folder, f"{name}.crop")) is None:
        return {}
    if (info := _side_file(folder, f"{name}.info")) is None:
        raise DataError(f"{crop}: {name}.info, which gives the order of its rows, is missing")
    images, rows = [Path(word).stem.lower() for word in _words(info)], _rows_of(crop)
    if len(rows) not in (len(images), 3 * len(images)):
        raise DataError(f"{crop}: has {len(rows)} rows, but {info} lists {len(images)} images")
    return dict(zip(images, rows.reshape(-1, len(images), 2).swapaxes(0, 1), strict=True))


def _side_file(folder: str, name: str) -> Path | None:
    places = (
        Path(folder, up, inner, name) for up in ("", "..", "../..") for inner in ("CropCoords", "")
    )
    return next((place for place in places if place.is_file()), None)


def _rows_of(file: Path) -> Array:
    try:
        rows = np.array(_words(file), float).reshape(-1, 2)
    except ValueError as error:
        raise DataError(f"{file}: not two columns of numbers") from error
    if not len(rows) or not np.isfinite(rows).all():
        raise DataError(f"{file}: not two columns of numbers")
    return rows


def _words(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8", "replace").split()
    except OSError as error:
        raise DataError(f"{file}: cannot be read: {error.strerror}") from error
