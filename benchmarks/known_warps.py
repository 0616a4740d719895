"""Faces under known perspective warps, and how far a method's warps are from them."""

from pathlib import Path

import cv2
import numpy as np

from facesub import heads
from facesub.records import Array
from facesub.registration import warps as warping

LIGHTS = {name: light for name, light in heads.YALE.lights.items() if light[2] > 0.6}
"""Yale's subsets 1 to 3: 31 lights within 52 degrees of the camera."""
CROPPED = 0.8
"""The share of a portrait's side that a crop spans, so that a warp brings real skin into view."""

_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)


def rendered_portraits(person: int) -> Array:
    """(lights, h, w): a built-in head under each of LIGHTS."""
    head = heads.builtin_heads().person(person)
    surface, lights = heads.Surface(head.shape), np.array(list(LIGHTS.values()))
    return heads.render(surface, head.albedo, heads.FRONTAL, lights, (126, 144), heads.SKIN)


def yale_portraits(data: Path, person: int) -> Array:
    """(lights, h, w): a person of CroppedYale under each of LIGHTS."""
    folder = data / "CroppedYale" / f"yaleB{person:02}"
    paths = (folder / f"{folder.name}_P00{light}.pgm" for light in LIGHTS)
    return np.array([cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]) / np.float32(
        255
    )


def random_warps(count: int, reach: float, random: np.random.Generator) -> Array:
    """(count, 3, 3) warps that move each corner its own way, the farthest by `reach` widths."""
    moves = random.uniform(-1, 1, (count, 4, 2))
    moves *= 2 * reach / np.linalg.norm(moves, axis=2).max(axis=1)[:, None, None]
    targets = (_CORNERS + moves).astype(np.float32)
    return np.array([cv2.getPerspectiveTransform(_CORNERS, target) for target in targets])


def crops(portraits: Array, side: int, warps: Array | None = None) -> Array:
    """(n, side, side): each portrait's middle, warped at four times that size and then reduced."""
    warps = warping.identity(len(portraits)) if warps is None else warps
    large = (4 * side, 4 * side)
    to_crop = warps @ np.diag([1 / CROPPED, 1 / CROPPED, 1])
    matrices = warping.in_pixels(to_crop, portraits.shape[1:], large)
    warped = (
        cv2.warpPerspective(portrait, matrix, large, borderMode=cv2.BORDER_REPLICATE)
        for portrait, matrix in zip(portraits, matrices, strict=True)
    )
    return np.array([cv2.resize(one, (side, side), interpolation=cv2.INTER_AREA) for one in warped])


def misalignment(found: Array, truth: Array, side: int) -> Array:
    """(n,): the mean distance, in pixels, between where two (n, 3, 3) warps take each pixel."""
    points = warping.pixel_centres((side, side))
    gaps = warping.move(points, found) - warping.move(points, truth)
    return np.linalg.norm(gaps, axis=2).mean(axis=1) * side / 2


def mutual_misalignment(found: Array, truth: Array, side: int) -> Array:
    """The same from each image to each other one, for methods that choose their own frame."""
    first, second = np.nonzero(~np.eye(len(found), dtype=bool))
    between = (warps[second] @ np.linalg.inv(warps[first]) for warps in (found, truth))
    return misalignment(next(between), next(between), side)
