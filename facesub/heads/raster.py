"""Which triangle each pixel sees. Found once for a pose, it serves every light and attribute."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facesub.heads.camera import project
from facesub.heads.template import TRIANGLES
from facesub.records import Array

# Smaller crops are drawn larger and averaged down, as a camera's pixels average the scene.
FINEST_DETAIL = 80


@dataclass(frozen=True)
class Raster:
    size: tuple[int, int]
    """Width and height of the images."""
    oversampling: int
    corners: Array
    """(3, samples) points of the triangle that each sample sees, row by row."""
    weights: Array
    """(3, samples) barycentric weights; zeros where the mesh is missed."""

    def draw(self, values: Array) -> Array:
        """(..., points) values as (..., height, width) images, with zero off the mesh."""
        width, height = self.size
        rows = np.asarray(values, np.float32).reshape(-1, values.shape[-1])
        images = np.empty((len(rows), height, width), np.float32)
        for image, row in zip(images, rows, strict=True):
            samples = np.einsum("cs,cs->s", _pick(row, self.corners), self.weights)
            image[:] = self._pixels(samples)
        return images.reshape(*values.shape[:-1], height, width)

    @property
    def coverage(self) -> Array:
        """(height, width) share of each pixel that the mesh covers."""
        return self._pixels(np.asarray(self.weights.any(axis=0), np.float32))

    def _pixels(self, samples: Array) -> Array:
        fine = samples.reshape(self.size[1] * self.oversampling, -1)
        return cv2.resize(fine, self.size, interpolation=cv2.INTER_AREA)


def rasterise_head(shape: Array, pose: Array, size: tuple[int, int]) -> Raster:
    """A (points, 3) shape on the template, posed in a crop of the standard frame."""
    oversampling = math.ceil(FINEST_DETAIL / min(size))
    return rasterise(project(shape, pose, size), TRIANGLES, size, oversampling)


def rasterise(
    projected: Array, triangles: Array, size: tuple[int, int], oversampling: int = 1
) -> Raster:
    """Z-buffer a mesh whose (points, 3) are pixel x, pixel y and nearness.

    Triangles that face away are skipped.
    """
    width, height = size[0] * oversampling, size[1] * oversampling
    x, y, z = np.ascontiguousarray(projected.T, np.float32)
    corners = np.ascontiguousarray(triangles.T, np.intp)
    xs, ys = (_pick((axis + 0.5) * oversampling - 0.5, corners) for axis in (x, y))
    area = (xs[2] - xs[0]) * (ys[1] - ys[0]) - (xs[1] - xs[0]) * (ys[2] - ys[0])
    triangle, column, row = _samples_in_boxes(xs, ys, area > 0, width, height)

    dx, dy = _pick(xs, triangle), _pick(ys, triangle)
    dx -= column
    dy -= row
    # Neighbours compute a shared edge from the same two products, so no sample slips between.
    weights = np.array([dx[j] * dy[i] - dx[i] * dy[j] for i, j in ((1, 2), (2, 0), (0, 1))])
    total = weights.sum(axis=0)
    inside = np.flatnonzero((weights.min(axis=0) >= 0) & (total > 0))
    if not len(inside):
        nothing = np.zeros((3, width * height), np.float32)
        return Raster(size, oversampling, nothing.astype(np.intp), nothing)
    weights = _pick(weights, inside) / _pick(total, inside)
    corners = _pick(corners, _pick(triangle, inside))
    sample = _pick(row, inside).astype(np.intp) * width + _pick(column, inside).astype(np.intp)

    nearness = np.einsum("cs,cs->s", _pick(z, corners), weights)
    nearest = np.full(width * height, -np.inf, np.float32)
    np.maximum.at(nearest, sample, nearness)
    front = np.flatnonzero(nearness == _pick(nearest, sample))
    winner = np.zeros(width * height, np.intp)
    winner[_pick(sample, front)] = front
    covered = nearest > -np.inf
    return Raster(size, oversampling, _pick(corners, winner), _pick(weights, winner) * covered)


def _pick(values: Array, index: Array) -> Array:
    """`values[..., index]`, which is most of a raster's work, by NumPy's quickest route."""
    return values.take(index, axis=-1, mode="wrap")


def _samples_in_boxes(
    xs: Array, ys: Array, wanted: Array, width: int, height: int
) -> tuple[Array, Array, Array]:
    """Triangle, column and row of every sample in the bounding box of a wanted triangle."""
    left, top = np.ceil(xs.min(axis=0)).clip(0), np.ceil(ys.min(axis=0)).clip(0)
    columns = np.floor(xs.max(axis=0)).clip(max=width - 1) - left + 1
    rows = np.floor(ys.max(axis=0)).clip(max=height - 1) - top + 1
    live = np.flatnonzero(wanted & (columns > 0) & (rows > 0))
    counts = _pick(columns * rows, live).astype(np.intp)
    box = np.repeat(np.arange(len(live)), counts)
    place = (np.arange(len(box)) - _pick(counts.cumsum() - counts, box)).astype(np.float32)
    triangle = _pick(live, box)
    span = _pick(columns, triangle)
    down = np.floor(place / span)
    return triangle, _pick(left, triangle) + place - down * span, _pick(top, triangle) + down
