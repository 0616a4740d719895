"""Keeping position, rotation and size out of shapes: those belong to the pose."""

from dataclasses import dataclass

import numpy as np

from facesub.heads.camera import FRAME_MM
from facesub.heads.template import ACROSS, HEIGHT
from facesub.records import Array

IN_FRAME = np.outer(np.abs(HEIGHT) < FRAME_MM[1] / 2, np.abs(ACROSS) < FRAME_MM[0] / 2).ravel()
"""(points,) mask of the points that a frontal crop shows."""


@dataclass(frozen=True)
class Similarity:
    linear: Array
    """(3, 3) rotation times scale, acting on row vectors."""
    shift: Array

    @classmethod
    def between(cls, source: Array, target: Array) -> "Similarity":
        """The least-squares map of (n, 3) points onto others (Umeyama 1991)."""
        centred = source - source.mean(axis=0)
        left, singular, right = np.linalg.svd(centred.T @ (target - target.mean(axis=0)))
        signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
        linear = (left * signs) @ right * (singular @ signs) / np.square(centred).sum()
        return cls(linear, target.mean(axis=0) - source.mean(axis=0) @ linear)

    def __call__(self, points: Array) -> Array:
        return points @ self.linear + self.shift


def aligned(shape: Array, reference: Array) -> Array:
    """A (points, 3) shape moved, turned and scaled onto another, judging by the face alone."""
    return Similarity.between(shape[IN_FRAME], reference[IN_FRAME])(shape).astype(np.float32)


def similarity_motions(shape: Array) -> Array:
    """(7, points, 3) small shifts, turns and growth of a shape."""
    axes = np.eye(3, dtype=shape.dtype)[:, None]
    return np.concatenate([axes + 0 * shape, np.cross(axes, shape), shape[None]])


def without_pose(variations: Array, mean: Array) -> Array:
    """(k, points, 3) displacements of `mean`, less what a change of pose would do to the face."""
    motions = similarity_motions(mean).reshape(7, -1)
    seen = motions * np.repeat(IN_FRAME, 3)
    rows = variations.reshape(len(variations), -1)
    amounts = np.linalg.solve(seen @ seen.T, seen @ rows.T)
    moved = amounts.T @ motions
    return np.subtract(rows, moved, out=moved).reshape(variations.shape)
