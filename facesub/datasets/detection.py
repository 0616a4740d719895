"""Finding faces: OpenCV's cascade proposes them, and our illumination model places and vets."""

import functools
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from facesub.datasets.frames import CORNERS, FACE_SIZE, box_of, composed, frame_of_box
from facesub.datasets.images import Picture
from facesub.datasets.photo import Box
from facesub.datasets.refinement import likeliest, refined
from facesub.records import Array

SEARCH_SIDE = 640
"""Larger photographs are searched at a reduced size."""
SMALLEST_FACE = 24
"""In pixels of the searched image."""
TILT_DEGREES = 25

# The standard frame within the cascade's square, measured on rendered heads and Yale B.
FRAME_WIDTH, FRAME_CENTRE = 0.67, 0.59
# The same within the boxes that people and other programs draw, from tight to loose.
USUAL_BOXES = ((0.8, 0.55), (0.65, 0.6), (0.5, 0.57))
BOXED_LIKENESS = 0.15
SAME_FRAME = 0.09
"""The mean distance between two frames' corners, as a share of their width."""

ENOUGH = ((0, 0.34), (2, 0.25), (5, 0.19), (10, 0.0))
"""Votes of the cascade's windows and likeness to the model that together make a face.

Votes make up for likeness, since beards and sunglasses are not in the model.
"""

Proposals = Iterable[tuple[Array, int]]
"""Rough frames, each with its votes."""


def find_faces(picture: Picture) -> list[Array]:
    """The frame of each face, largest first."""
    step = math.ceil(max(picture.size) / SEARCH_SIDE)
    grey = picture.thinned(step).luminance()
    if min(grey.shape) < SMALLEST_FACE:
        return []
    enlargement = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2]])
    for proposals in _searches(grey):
        if frames := [composed(enlargement, frame) for frame in _vetted(grey, proposals)]:
            return _distinct(frames)
    return []


def face_in_box(picture: Picture, box: Box) -> Array:
    """The frame of the face in a user's box, so that it matches the faces that are found.

    A box that frames it so already stays as it is, as does one in which the model sees no face.
    """
    given = frame_of_box(box)
    proposals = [given, *(frame_within(box, *usual) for usual in USUAL_BOXES)]
    frame, likeness = max((refined(picture, at) for at in proposals), key=lambda fit: fit[1])
    moved = np.linalg.norm((frame - given) @ CORNERS, axis=0).mean() / box[2]
    return frame if likeness >= BOXED_LIKENESS and moved > SAME_FRAME else given


def frame_within(box: Box, share: float, centre: float) -> Array:
    """A frame that spans this share of a box's shorter side, centred so far down it."""
    left, top, across, down = box
    width = share * min(across, down)
    height = width * FACE_SIZE[1] / FACE_SIZE[0]
    x, y = left + across / 2, top + centre * down
    return frame_of_box((x - width / 2, y - height / 2, width, height))


def _searches(grey: Array) -> Iterator[Proposals]:
    """The usual way first. It misses hard shadows, faces against a window and heads that lean."""
    brightened = _brightened(grey)
    yield _proposals(brightened)
    yield [(frame, 0) for frame in likeliest(grey)[:3]]
    lifted = cv2.convertScaleAbs((grey / max(grey.max(), 1e-6)) ** 0.4, alpha=255)
    yield _proposals(cv2.createCLAHE(4, (4, 4)).apply(lifted))
    height, width = grey.shape
    for degrees in (TILT_DEGREES, -TILT_DEGREES):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        turned = cv2.warpAffine(brightened, turn, (width, height), flags=flags)
        yield [(composed(turn, frame), votes) for frame, votes in _proposals(turned)]


def _proposals(view: Array) -> Proposals:
    boxes, votes = _cascade().detectMultiScale2(
        view, scaleFactor=1.15, minNeighbors=1, minSize=(SMALLEST_FACE, SMALLEST_FACE)
    )
    for (left, top, side, _), count in zip(boxes, votes, strict=True):
        yield frame_within((left, top, side, side), FRAME_WIDTH, FRAME_CENTRE), count


@functools.cache
def _cascade() -> cv2.CascadeClassifier:
    folder = Path(cv2.__file__).with_name("data")
    return cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))


def _vetted(grey: Array, proposals: Proposals) -> Iterator[Array]:
    for proposal, votes in proposals:
        frame, likeness = refined(Picture(grey, 1), proposal)
        if any(votes >= many and likeness >= like for many, like in ENOUGH):
            yield frame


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
