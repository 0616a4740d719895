"""Finding faces: OpenCV's cascade proposes them, and our illumination model places and vets."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from facesub.datasets.frames import FACE_SIZE, box_of, composed, frame_of_box
from facesub.datasets.images import Picture
from facesub.datasets.refinement import refined
from facesub.records import Array

SEARCH_SIDE = 640
"""Larger photographs are searched at a reduced size."""
SMALLEST_FACE = 24
"""In pixels of the searched image."""
TILT_DEGREES = 25

# The standard frame within the cascade's square, measured on rendered heads and Yale B.
FRAME_WIDTH, FRAME_CENTRE = 0.67, (0.5, 0.59)

# A proposal is a face if the model explains this much of it, or if so many windows voted for it
# that it hardly matters: sunglasses and beards are not in the model.
LEAST_LIKENESS, SURE_VOTES = 0.28, 12


def find_faces(picture: Picture) -> list[Array]:
    """The frame of each face, largest first."""
    step = math.ceil(max(picture.size) / SEARCH_SIDE)
    grey = picture.thinned(step).luminance()
    if min(grey.shape) < SMALLEST_FACE:
        return []
    enlargement = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2]])
    for view, to_grey in _views(grey):
        frames = []
        for frame, votes in _proposals(view):
            frame, likeness = refined(grey, composed(to_grey, frame))
            if likeness >= LEAST_LIKENESS or votes >= SURE_VOTES:
                frames.append(composed(enlargement, frame))
        if frames:
            return _distinct(frames)
    return []


def _proposals(view: Array) -> Iterator[tuple[Array, int]]:
    """The cascade's faces as frames, each with the number of windows that found it."""
    boxes, votes = _cascade().detectMultiScale2(
        view, scaleFactor=1.15, minNeighbors=1, minSize=(SMALLEST_FACE, SMALLEST_FACE)
    )
    for (left, top, side, _), count in zip(boxes, votes, strict=True):
        width = FRAME_WIDTH * side
        height = width * FACE_SIZE[1] / FACE_SIZE[0]
        x, y = left + FRAME_CENTRE[0] * side, top + FRAME_CENTRE[1] * side
        yield frame_of_box((x - width / 2, y - height / 2, width, height)), count


@functools.cache
def _cascade() -> cv2.CascadeClassifier:
    folder = Path(cv2.__file__).with_name("data")
    return cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))


def _views(grey: Array) -> Iterator[tuple[Array, Array]]:
    """Bytes for the cascade, likeliest first, each with the (2, 3) map back to `grey`.

    The cascade ignores low contrast, as on a face against a window, and heads that lean.
    """
    brightened = _brightened(grey)
    yield brightened, np.eye(2, 3)
    lifted = cv2.convertScaleAbs((grey / max(grey.max(), 1e-6)) ** 0.4, alpha=255)
    yield cv2.createCLAHE(4, (4, 4)).apply(lifted), np.eye(2, 3)
    height, width = grey.shape
    for degrees in (TILT_DEGREES, -TILT_DEGREES):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        yield cv2.warpAffine(brightened, turn, (width, height), flags=flags), turn


def _brightened(grey: Array) -> Array:
    """Highlights at white, and a gamma that lifts a dark median toward mid grey."""
    median, highlight = np.percentile(grey[::2, ::2], (50, 99.5))
    highlight = max(highlight, 1e-6)
    gamma = max(0.35, math.log(0.5) / math.log(np.clip(median / highlight, 1e-3, 0.5)))
    return cv2.convertScaleAbs((grey / float(highlight)) ** gamma, alpha=255)


def _distinct(frames: list[Array]) -> list[Array]:
    """Largest first, without the parts of a face that were also taken for faces."""
    kept: list[Array] = []
    for frame in sorted(frames, key=lambda frame: (-box_of(frame)[2], box_of(frame))):
        centre = np.append(frame @ (0.5, 0.5, 1), 1)
        places = (cv2.invertAffineTransform(larger) @ centre for larger in kept)
        if not any((np.abs(place - 0.5) < 0.5).all() for place in places):
            kept.append(frame)
    return kept
