"""The average built-in face: an oval, a jaw, a nose, and the swellings and hollows on them."""

import numpy as np

from facesub.heads.builtin.brushes import Patch, U, V, by_height, ramp
from facesub.records import Array

# Level: y, half-width, z of the front, depth from there to the side, squareness of the section.
OVAL = {
    "crown": (110, 67, -12.4, 85, 2.3),
    "forehead": (75, 76, 4.8, 99, 2.1),
    "brow": (50, 77, 6.2, 97, 2.8),
    "eyes": (30, 76, -3.2, 87, 3.5),
    "cheekbones": (5, 76, -1.3, 83, 3.5),
    "mouth": (-35, 66, 8.3, 82, 2.3),
    "chin": (-65, 55, 7.9, 78, 1.8),
    "throat": (-100, 54, -1.8, 87, 2.3),
}
# Level: y, height above the oval, half-width, squareness of the section.
NOSE = {
    "glabella": (56, 0, 15.2, 1.9),
    "root": (38, 5.7, 8.7, 2.4),
    "bridge": (22.4, 18.8, 11, 2.5),
    "supratip": (7.8, 28.1, 12.3, 2.7),
    "tip": (-0.7, 29.6, 14.5, 3.2),
    "columella": (-7.7, 23.1, 11.6, 2.6),
    "base": (-12.6, 5.6, 9, 1.9),
    "lip": (-18, 0, 9.5, 2.1),
}
NOSE_WING = (16.5, Patch(11.1, -2.7, 7.2, 7.7, -0.1, 0.8, 2))
# The jawline's y at the chin, its rise 50 mm to the side, the rise's exponent, and its softness.
JAW = (-85, 23.4, 2.2, 4.5)
# z of the throat, and the neck's depth from there to its side.
NECK = (-52, 44.4)
# Feature: height above the rest, and extent.
RELIEF = {
    "brow ridge": (2.4, Patch(29.3, 56, 28.3, 8.5, -0.16, 3.2)),
    "temple": (-1.6, Patch(63, 42.7, 9.2, 20.2, 0, 0)),
    "eye socket": (-6.1, Patch(19.7, 34.9, 11.5, 10, 0.27, -0.8)),
    "outer socket": (-3.7, Patch(51, 26.6, 9, 9.9, 0, 0.1)),
    "eyeball": (3.4, Patch(31.6, 32.9, 9.2, 5.2, -0.09, -0.2)),
    "eye opening": (-2.2, Patch(32.6, 32.3, 13.1, 5, 0.01, 1.1, 2.2)),
    "upper lid": (0.4, Patch(31.7, 38.6, 12, 1.8, 0.06, 3.1)),
    "lid fold": (-0.4, Patch(31.3, 41.6, 13.1, 2, 0.03, 3)),
    "lower lid": (0.4, Patch(32, 25.8, 11.5, 2.5, -0.02, -1.7)),
    "tear trough": (-1.7, Patch(27.4, 19.2, 14.5, 6.7, -0.28, -0.1)),
    "cheekbone": (2.7, Patch(54, 3.3, 12.6, 15.5, 0.05, 0.2)),
    "cheek": (1.2, Patch(33, -6.9, 12.3, 12.7, -0.1, 0)),
    "side of the nose": (3.8, Patch(14.1, 7.9, 9, 11.4, -0.04, 0.7)),
    "nostril": (-7.9, Patch(8.9, -8, 4.6, 2.2, 0.15, 1)),
    "smile line": (-0.9, Patch(24.1, -13.6, 7.4, 7.4, -1.12, -0.2)),
    "muzzle": (11.9, Patch(0, -22.7, 19.9, 14.7, 0, 1.5)),
    "philtrum": (-1.4, Patch(0, -21.6, 3.1, 5, 0, 0.2)),
    "upper lip": (2.5, Patch(0, -29.8, 22.4, 4.8, 0, 1.6)),
    "mouth line": (-2.4, Patch(0, -36, 23.3, 1.6, 0, 1.5)),
    "lower lip": (7.2, Patch(0, -44.1, 18.9, 6.6, 0, -0.2)),
    "mouth corner": (-2.1, Patch(25.3, -39.5, 5.3, 6.1, -0.07, 0.3)),
    "chin fold": (-0.5, Patch(0, -53, 13.8, 4, 0, 0.1)),
    "chin": (4.1, Patch(0, -69, 19.3, 12.4, 0, 0)),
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
    ridge = height * np.exp(-(np.abs(U / half_width) ** squareness).clip(max=20))
    wings = NOSE_WING[0] * NOSE_WING[1].weights()
    # A soft maximum leaves the groove where the wings meet the ridge.
    return (ridge**4 + wings**4) ** 0.25
