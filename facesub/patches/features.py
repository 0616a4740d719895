"""What is compared: the direction of fine detail in the log image, in overlapping patches.

Light multiplies the skin's colour, so in the logarithm it adds. Shading varies slowly, and a
band-pass filter removes it. Dividing by the local contrast then evens out light and shadow.
Lengths are in the pixels of the level at hand.
"""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from facesub.records import Array
from facesub.registration.warps import Shape

GRID = (7, 6)
"""Rows and columns of patches."""
SIDE = 8
"""Samples along a patch's side."""
REACH = 2
"""How far a patch may shift each way."""

POOL = 1.5
"""The deviation of the window over which contrast is measured."""
BLACK = 0.001
"""A quarter of an 8-bit step: below it a photograph holds only noise."""


@dataclass(frozen=True)
class Level:
    """One resolution at which faces are compared."""

    shape: Shape
    fine: bool

    @property
    def spacing(self) -> int:
        """Pixels between a patch's samples."""
        return 2 if self.fine else 1

    @property
    def band(self) -> tuple[float, float]:
        """The deviations of the two Gaussians whose difference is the detail."""
        return 0.5, 2.5 if self.fine else 5.0


def working_shape(shape: Shape) -> Shape:
    """The size at which crops of this shape are kept and compared."""
    least, most = (32, 55) if min(shape) < 56 else (64, 96)
    scale = min(1, most / max(shape))
    return tuple(max(least, round(side * scale)) for side in shape)


def levels(shape: Shape) -> list[Level]:
    """The coarse level for a working shape, and a fine one if it holds that much detail."""
    if min(shape) < 64:
        return [Level(shape, fine=False)]
    return [Level(tuple(side // 2 for side in shape), fine=False), Level(shape, fine=True)]


def resized(images: Array, shape: Shape) -> Array:
    if images.shape[1:] == shape:
        return images
    method = cv2.INTER_AREA if images.shape[1] >= shape[0] else cv2.INTER_CUBIC
    result = np.empty((len(images), *shape), np.float32)
    for image, out in zip(images, result, strict=True):
        cv2.resize(image, shape[::-1], out, interpolation=method)
    return result


def mirrored(images: Array) -> Array:
    return np.ascontiguousarray(images[:, :, ::-1])


def blur(image: Array, sigma: float) -> Array:
    side = 2 * int(2.5 * sigma + 0.5) + 1
    return cv2.GaussianBlur(image, (side, side), sigma, borderType=cv2.BORDER_REFLECT)


def logarithm(images: Array, lift: float = 0.1) -> Array:
    """The log of (n, h, w) images plus `lift` times their mean, which keeps shadows quiet."""
    images = images.clip(0)
    return np.log(images + (lift * images.mean(axis=(1, 2), keepdims=True) + BLACK))


def contrast(energy: Array, sigma: float) -> Array:
    """The local root mean square, with a floor so that flat skin is not blown up into noise."""
    local = blur(energy, sigma)
    return np.sqrt(local + (0.05 * cv2.mean(local)[0] + 1e-12))


def slopes(images: Array, level: Level) -> Array:
    """(n, 2, height, width): the detail's slopes along x and y, over the local contrast."""
    features = np.empty((len(images), 2, *level.shape), np.float32)
    for logs, out in zip(logarithm(resized(images, level.shape)), features, strict=True):
        smooth = blur(logs, level.band[0])
        detail = smooth - blur(smooth, level.band[1])
        across, down = (cv2.Sobel(detail, -1, dx, 1 - dx, ksize=1) for dx in (1, 0))
        scale = contrast(across * across + down * down, POOL)
        np.divide(across, scale, out=out[0])
        np.divide(down, scale, out=out[1])
    return features


def cut(images: Array, level: Level, reach: int = 0) -> Array:
    """(patches, shifts x n, samples): each patch of (n, h, w) images, at each shift in reach."""
    framed = np.pad(slopes(images, level), [(0, 0), (0, 0), (reach, reach), (reach, reach)])
    # With the images along the last axis, one index fetches a sample from all of them.
    features = cv2.transpose(framed.reshape(len(images), -1))
    places = _sample_places(level, reach)
    return features.take(places, axis=0).reshape(*places.shape[:2], -1).mT


@functools.cache
def _sample_places(level: Level, reach: int) -> Array:
    """(patches, samples, shifts) indices into an image's flattened, framed slopes."""
    height, width = (side + 2 * reach for side in level.shape)
    steps, moves = np.arange(SIDE) * level.spacing, np.arange(2 * reach + 1)

    def flat(ys: Array, xs: Array) -> Array:
        return (ys[:, None] * width + xs).ravel()

    tops, lefts = (
        np.linspace(0, side - 1 - steps[-1], count).round().astype(int)
        for side, count in zip(level.shape, GRID, strict=True)
    )
    samples = np.concatenate([flat(steps, steps) + plane * height * width for plane in (0, 1)])
    return flat(tops, lefts)[:, None, None] + samples[:, None] + flat(moves, moves)
