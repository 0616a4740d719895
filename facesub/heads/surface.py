"""A head's normals, and which of its points a light or a camera can reach."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from facesub.heads.camera import view_direction
from facesub.heads.raster import rasterise
from facesub.heads.template import COLUMNS, grid_triangles
from facesub.records import Array

CELL_MM = 1.25
# Rays start this far above the skin, so that the coarser relief map does not shade its own slopes.
LIFT_MM = 0.8
PENUMBRA_MM = 1.5
FAR_BEHIND_CELLS = -1000.0


def normals(shape: Array, columns: int = COLUMNS) -> Array:
    """Outward unit normals of (..., points, 3) shapes on the template, or on another grid."""
    grid = np.moveaxis(shape, -1, 0).reshape(3, *shape.shape[:-2], -1, columns)
    (dx, dy, dz), (ax, ay, az) = np.gradient(np.ascontiguousarray(grid), axis=(-2, -1))
    cross = np.array([dy * az - dz * ay, dz * ax - dx * az, dx * ay - dy * ax])
    cross /= np.sqrt((cross * cross).sum(axis=0)) + 1e-12
    return np.moveaxis(cross, 0, -1).reshape(shape.shape)


@dataclass(frozen=True)
class Surface:
    """A (points, 3) shape, with the work that all lights and views share done once."""

    points: Array
    columns: int = COLUMNS

    @functools.cached_property
    def normals(self) -> Array:
        return normals(self.points, self.columns)

    @property
    def triangles(self) -> Array:
        return grid_triangles(len(self.points) // self.columns, self.columns)

    def visible(self, pose: Array) -> Array:
        """(points,) mask of the points that face the camera and that nothing hides."""
        view = view_direction(pose)
        return (self.normals @ view > 0) & (self.unshadowed(view[None])[0] > 0.5)

    def unshadowed(self, directions: Array) -> Array:
        """(lights, points) share of each distant light that no other part of the head blocks.

        The head is taken as solid behind its frontal relief. A cast shadow is then a running
        maximum over the relief map, which is several times cheaper than a depth map per light.
        """
        return np.array([self._unshadowed(*map(float, light)) for light in directions])

    @functools.cached_property
    def _relief(self) -> tuple[Array, Array, Array]:
        """The map of z over x and -y, its four corners, and (3, points) ray origins, in cells."""
        scale = np.array([1, -1, 1], np.float32) / CELL_MM
        cells = np.ascontiguousarray((self.points * scale).T, np.float32)
        cells[:2] -= cells[:2].min(axis=1, keepdims=True)
        width, height = (int(extent) + 2 for extent in cells[:2].max(axis=1))
        raster = rasterise(cells.T, self.triangles, (width, height))
        relief = raster.draw(cells[2]) + (1 - raster.coverage) * FAR_BEHIND_CELLS
        corners = np.array([[0, width, 0, width], [0, 0, height, height]])
        return relief, corners, cells + (self.normals * (LIFT_MM * scale)).T.astype(np.float32)

    def _unshadowed(self, x: float, y: float, z: float) -> Array:
        relief, corners, origins = self._relief
        sideways, angle = float(np.hypot(x, y)), np.arctan2(-y, x)
        # Turn the map so that the light travels down its columns.
        turn = np.array([[-np.sin(angle), np.cos(angle)], [-np.cos(angle), -np.sin(angle)]])
        start = (turn @ corners).min(axis=1) - 2
        width, height = np.ptp(turn @ corners, axis=1).astype(int) + 4
        turned = cv2.warpAffine(
            relief,
            np.column_stack([turn, -start]),
            (width, height),
            borderValue=(FAR_BEHIND_CELLS,),
        )
        # Heights are measured square to the rays, so that each ray keeps one height.
        heights = turned * sideways + np.arange(height, dtype=np.float32)[:, None] * z
        horizon = np.maximum.accumulate(heights, axis=0)
        column, row = turn.astype(np.float32) @ origins[:2] - start.astype(np.float32)[:, None]
        grid = (-1, self.columns)
        ahead = cv2.remap(horizon, column.reshape(grid), row.reshape(grid) - 1, cv2.INTER_LINEAR)
        clearance = (origins[2] * sideways + row * z - ahead.ravel()) * CELL_MM
        return (1 + (clearance - LIFT_MM / 2) / PENUMBRA_MM).clip(0, 1)
