"""The average built-in face: an oval, a jaw, a nose, and the swellings and hollows on them."""

import numpy as np

from facesub.heads.builtin.patches import Patch, U, V, by_height, ramp
from facesub.records import Array

# Level: y, half-width, z of the front, depth from there to the side, squareness of the section.
OVAL = {
    "crown": (110, 67, -12, 90, 2.4),
    "forehead": (75, 77, 3, 100, 2.6),
    "brow": (50, 78, 5, 100, 3),
    "eyes": (30, 77, 0, 90, 3),
    "cheekbones": (5, 74, 3, 80, 3),
    "mouth": (-35, 66, 8, 80, 2.6),
    "chin": (-65, 58, 7, 80, 2.4),
    "throat": (-100, 56, 0, 80, 2.4),
}
# Level: y, height above the oval, half-width, squareness of the section.
NOSE = {
    "glabella": (56, 0, 14, 2),
    "root": (38, 6, 9, 2),
    "bridge": (22, 15, 11, 2.2),
    "supratip": (8, 25, 12.5, 2.6),
    "tip": (-1, 28, 13, 3),
    "columella": (-8, 24, 9, 2.5),
    "base": (-13.5, 4, 9, 2),
    "lip": (-18, 0, 9, 2),
}
# The jawline's y at the chin, its rise 50 mm to the side, the rise's exponent, and its softness.
JAW = (-84, 24, 2.4, 5)
# z of the throat, and the neck's depth from there to its side.
NECK = (-42, 50)
# Feature: height above the rest, and extent.
RELIEF = {
    "brow ridge": (3, Patch(30, 54, 24, 8, 0, 3)),
    "temple": (-3, Patch(62, 42, 10, 20)),
    "eye socket": (-5, Patch(18, 34, 9, 11)),
    "outer socket": (-5, Patch(50, 28, 9, 10)),
    "eyeball": (2, Patch(31.5, 33, 9, 8)),
    "upper lid": (1, Patch(31.5, 38.5, 12, 1.8, 0, 3)),
    "lid fold": (-1, Patch(31, 41.5, 13, 2, 0, 3)),
    "lower lid": (1, Patch(32, 26, 11, 2.5, 0, -2)),
    "tear trough": (-2, Patch(28, 20, 14, 6, -0.3)),
    "cheekbone": (3, Patch(50, 8, 14, 14)),
    "cheek": (2, Patch(33, -10, 12, 14)),
    "nose wing": (11, Patch(14, -4, 5, 7, 0, 0, 2)),
    "nostril": (-5, Patch(9, -8, 4, 2.2)),
    "smile line": (-1.5, Patch(24, -14, 7, 7, -1.2)),
    "muzzle": (7, Patch(0, -26, 22, 16)),
    "philtrum": (-1, Patch(0, -21, 3, 5)),
    "upper lip": (4, Patch(0, -30, 20, 4.5, 0, 2)),
    "mouth line": (-3, Patch(0, -36, 24, 1.5, 0, 1)),
    "lower lip": (6, Patch(0, -43, 18, 6, 0, -1)),
    "mouth corner": (-2, Patch(26, -38, 5, 6)),
    "chin fold": (-1, Patch(0, -53, 14, 4)),
    "chin": (5, Patch(0, -70, 18, 12)),
}


def mean_shape() -> Array:
    """(points, 3) millimetres."""
    half_width, front, depth, squareness = by_height(OVAL, smoothing=7)
    # Columns keep their x over the features, then crowd toward the side of the head.
    side = U / (half_width**8 + U**8) ** (1 / 8)
    x = side * half_width
    face = front - depth * (1 - np.sqrt(1 - np.abs(side) ** squareness))
    face += nose() + sum(height * patch.weights() for height, patch in RELIEF.values())

    chin, rise, exponent, softness = JAW
    above_jaw = ramp((V - chin - rise * np.abs(x / 50) ** exponent) / softness)
    neck = NECK[0] - NECK[1] * (1 - np.sqrt(1 - side**2))
    return np.column_stack([x, V, neck + (face - neck) * above_jaw])


def nose() -> Array:
    height, half_width, squareness = by_height(NOSE, smoothing=1.8)
    return height * np.exp(-(np.abs(U / half_width) ** squareness).clip(max=20))
