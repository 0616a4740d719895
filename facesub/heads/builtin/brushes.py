"""The brushes with which the built-in heads are sculpted and painted. Lengths are millimetres."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from facesub.heads.template import ACROSS, COLUMNS, HEIGHT, MIRROR
from facesub.records import Array

U = np.tile(ACROSS, len(HEIGHT)).astype(np.float32)
V = np.repeat(HEIGHT, COLUMNS).astype(np.float32)
"""(points,) place of each point on the unwrapped face."""


class Patch(NamedTuple):
    """A soft ellipse on the face's midline, or a pair of them on either side."""

    x: float
    y: float
    half_width: float
    half_height: float
    slant: float = 0
    """How far its axis rises per millimetre away from the midline."""
    arch: float = 0
    """How far its axis drops at half_width from the centre."""
    hardness: float = 1
    """1 is a Gaussian; more gives a flat top and a steep rim."""

    def right(self) -> Array:
        """(points,) weights of the ellipse on the image's right: 1 at its centre."""
        across = (U - self.x) / self.half_width
        axis = self.y + self.slant * (U - self.x) - self.arch * across**2
        distance = across**2 + ((V - axis) / self.half_height) ** 2
        return np.exp(-(distance**self.hardness).clip(max=20))

    def weights(self) -> Array:
        right = self.right()
        return right + right[MIRROR] if self.x else right


def by_height(table: Mapping[str, tuple[float, ...]], smoothing: float) -> Array:
    """(columns, points) smooth curves through a table's rows, which start with a falling y."""
    levels, *columns = np.array(list(table.values()))[::-1].T
    offsets = np.linspace(-2.5, 2.5, 21)
    kernel = np.exp(-(offsets**2) / 2)
    heights = HEIGHT[:, None] + smoothing * offsets
    curves = [np.interp(heights, levels, column) @ kernel / kernel.sum() for column in columns]
    return np.repeat(curves, COLUMNS, axis=1).astype(np.float32)


def ramp(values: Array) -> Array:
    """A smooth step from 0 to 1, halfway at 0."""
    return (1 + np.tanh(values)) / 2


def ripples(count: int, grain: float, seed: int) -> Array:
    """(count, points) smooth random fields, whose sum under standard normal weights has variance 1.

    `grain` is the radius of the Gaussian that smooths them.
    """
    blurs = []
    for axis in (HEIGHT, ACROSS):
        blur = np.exp(-((axis[:, None] - axis) ** 2 / (2 * grain**2)).clip(max=30))
        blur *= np.sqrt(np.abs(np.gradient(axis)))
        blurs.append(blur / np.linalg.norm(blur, axis=1, keepdims=True))
    # NumPy promises that this generator's stream never changes, so neither do the heads.
    noise = np.random.RandomState(seed).standard_normal((count, len(HEIGHT), COLUMNS))
    fields = blurs[0] @ noise @ blurs[1].T / np.sqrt(count)
    return fields.reshape(count, -1).astype(np.float32)
