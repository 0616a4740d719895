"""Image pyramids. Every level spans the same frame, so a warp needs no rescaling between them."""

import functools

import numpy as np

from facesub.records import Array
from facesub.registration.warps import Shape

SMALLEST_SIDE = 8
"""Fewer pixels than this cannot pin down eight warp parameters and a light."""


def usual_levels(shape: Shape) -> int:
    """The depth whose coarsest level has 12 to 23 pixels a side: eyes and mouth just show."""
    return max(1, (min(shape) // 12).bit_length())


def level_shapes(shape: Shape, levels: int) -> list[Shape]:
    """Up to `levels` shapes from coarse to fine, each twice the size of the one before."""
    height, width = shape
    halvings = [k for k in range(1, levels) if min(shape) >> k >= SMALLEST_SIDE]
    return [(height >> k, width >> k) for k in reversed([0, *halvings])]


def shrink(images: Array, shape: Shape) -> Array:
    """Blur and subsample (..., h, w) images to at most `shape`."""
    height, width = images.shape[-2:]
    if shape[0] < height:
        images = _averaging(height, shape[0]) @ images
    if shape[1] < width:
        images = images @ _averaging(width, shape[1]).T
    return np.ascontiguousarray(images, np.float32)


@functools.lru_cache(maxsize=64)
def _averaging(fine: int, coarse: int) -> Array:
    """(coarse, fine) Gaussian weights, with a deviation of half a coarse pixel."""
    offsets = (np.arange(fine) + 0.5) * coarse / fine - (np.arange(coarse)[:, None] + 0.5)
    weights = np.where(np.abs(offsets) < 2, np.exp(-2 * offsets**2), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
