"""Finding faces in a photograph."""

import functools
from pathlib import Path

import cv2
import numpy as np

from facesub.datasets.frames import frame_of_box
from facesub.datasets.images import Picture
from facesub.records import Array


def find_faces(picture: Picture) -> list[Array]:
    """The frame of each face, largest first."""
    step = max(1, max(picture.size) // 640)
    grey = picture.thinned(step).luminance()
    bright = (255 * np.sqrt(grey / max(grey.max(), 1e-6))).astype(np.uint8)
    boxes = sorted(map(tuple, _cascade().detectMultiScale(bright, 1.1, 3)), key=lambda b: -b[2])
    return [
        frame_of_box((x + 0.17 * side, y + 0.19 * side, 0.66 * side, 0.755 * side))
        for x, y, side, _ in step * np.array(boxes).reshape(-1, 4)
    ]


@functools.cache
def _cascade() -> cv2.CascadeClassifier:
    folder = Path(cv2.__file__).with_name("data")
    return cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))
