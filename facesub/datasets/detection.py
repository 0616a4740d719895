"""Finding faces: OpenCV's cascade proposes them, and our illumination model places and vets."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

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

CLEAR_LIKENESS = 0.42
"""A proposal is a face if the model explains this share of it."""
ENOUGH = ((4, 0.3), (12, 0.0))
"""Votes that make up for a lower likeness. Beards and sunglasses are not in the model."""
NEARBY = (
    (0, -0.2, 1),
    (0, 0.2, 1),
    (0, -0.4, 1),
    (0, 0.4, 1),
    (-0.2, 0, 1),
    (0.2, 0, 1),
    (0, 0, 0.8),
)
"""Shifts, in frames, and a scale: light from below makes the cascade miss by this much."""


class _Search(NamedTuple):
    cascade: str
    view: Array
    """Bytes for the cascade."""
    to_image: Array = np.eye(2, 3)
    trusted: bool = False
    """Whether its votes count. If not, the model alone decides."""


def find_faces(picture: Picture) -> list[Array]:
    """The frame of each face, largest first."""
    step = math.ceil(max(picture.size) / SEARCH_SIDE)
    grey = picture.thinned(step).luminance()
    if min(grey.shape) < SMALLEST_FACE:
        return []
    enlargement = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2]])
    for search in _searches(grey):
        placed = (_placed(grey, frame, votes) for frame, votes in _proposals(search))
        if frames := [composed(enlargement, frame) for frame in placed if frame is not None]:
            return _distinct(frames)
    return []


def _searches(grey: Array) -> Iterator[_Search]:
    """The usual way first. It misses hard shadows, faces against a window and heads that lean."""
    brightened = _brightened(grey)
    yield _Search("alt2", brightened, trusted=True)
    yield _Search("default", brightened)
    lifted = cv2.convertScaleAbs((grey / max(grey.max(), 1e-6)) ** 0.4, alpha=255)
    yield _Search("alt2", cv2.createCLAHE(4, (4, 4)).apply(lifted), trusted=True)
    height, width = grey.shape
    for degrees in (TILT_DEGREES, -TILT_DEGREES):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        turned = cv2.warpAffine(brightened, turn, (width, height), flags=flags)
        yield _Search("alt2", turned, turn, trusted=True)


def _proposals(search: _Search) -> Iterator[tuple[Array, int]]:
    """The cascade's faces as frames, each with the number of windows that voted for it."""
    boxes, votes = _cascade(search.cascade).detectMultiScale2(
        search.view, scaleFactor=1.15, minNeighbors=1, minSize=(SMALLEST_FACE, SMALLEST_FACE)
    )
    for (left, top, side, _), count in zip(boxes, votes, strict=True):
        width = FRAME_WIDTH * side
        height = width * FACE_SIZE[1] / FACE_SIZE[0]
        x, y = left + FRAME_CENTRE[0] * side, top + FRAME_CENTRE[1] * side
        frame = frame_of_box((x - width / 2, y - height / 2, width, height))
        yield composed(search.to_image, frame), count if search.trusted else 0


@functools.cache
def _cascade(name: str) -> cv2.CascadeClassifier:
    folder = Path(cv2.__file__).with_name("data")
    return cv2.CascadeClassifier(str(folder / f"haarcascade_frontalface_{name}.xml"))


def _placed(grey: Array, proposal: Array, votes: int) -> Array | None:
    """The frame of the face at or near a proposal, if there is one."""
    frame, likeness = refined(grey, proposal)
    if likeness >= CLEAR_LIKENESS:
        return frame
    moves = (np.array([[s, 0, x + (1 - s) / 2], [0, s, y + (1 - s) / 2]]) for x, y, s in NEARBY)
    fits = (refined(grey, composed(proposal, move)) for move in moves)
    nearby, nearby_likeness = max(fits, key=lambda fit: fit[1])
    if nearby_likeness >= CLEAR_LIKENESS:
        return nearby
    return frame if any(votes >= many and likeness >= like for many, like in ENOUGH) else None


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
