"""The built-in faces' albedo, in linear red, green and blue, and how it differs between people."""

import numpy as np

from facesub.heads.builtin.brushes import Patch, U, V, ramp, ripples
from facesub.heads.template import MIRROR
from facesub.records import Array

SKIN = np.array([0.52, 0.35, 0.265], np.float32)
DARKER = np.array([-0.85, -1.05, -1.15], np.float32)
REDDER = np.array([0.3, -0.6, -0.5], np.float32)

BROW_INNER = Patch(21, 49.3, 12, 4.6, 0.13, 0.5, 1.4)
BROW_OUTER = Patch(41, 50.2, 14, 4.2, -0.1, 2.5, 1.3)
UPPER_LIP = Patch(0, -32, 23, 4.8, 0, 3.6, 2.5)
LOWER_LIP = Patch(0, -41, 22, 5.6, 0, -3.2, 2.5)
IRIS = Patch(31.5, 33, 6, 6, hardness=4)
PUPIL = Patch(31.5, 33, 2.8, 2.8, hardness=3)

# Marking: the patches it covers, the share of red, green and blue that it takes from the skin,
# and the standard deviation of that share, relative to itself.
MARKINGS = {
    "brows": ((BROW_INNER, BROW_OUTER), (0.62, 0.62, 0.62), 0.2),
    "lips": ((UPPER_LIP, LOWER_LIP), (0.14, 0.33, 0.27), 0.3),
    "mouth line": ((Patch(0, -36, 25, 1.4, 0, 1, 1.2),), (0.6, 0.65, 0.65), 0.2),
    "nostrils": ((Patch(8.8, -8, 3.6, 1.8, 0.12, 0.8, 1.4),), (0.62, 0.68, 0.68), 0.25),
    "wing creases": ((Patch(18.5, -5, 1.8, 6),), (0.1, 0.13, 0.13), 0.5),
    "mouth corners": ((Patch(25, -37.5, 4, 3.5),), (0.2, 0.22, 0.22), 0.5),
    "eye sockets": ((Patch(33, 33, 20, 11, hardness=1.2),), (0.4, 0.42, 0.4), 0.28),
    "upper lids": ((Patch(31, 40, 16, 5, 0, 2),), (0.17, 0.2, 0.18), 0.5),
    "lid folds": ((Patch(31, 41.5, 13, 1.1, 0, 3.5),), (0.2, 0.22, 0.22), 0.6),
    "under the eyes": ((Patch(28, 23, 14, 5, 0, -2),), (0.08, 0.09, 0.07), 0.8),
    "smile lines": ((Patch(27, -20, 7, 3.5, -1.5),), (0.05, 0.06, 0.06), 1),
    "cheeks": ((Patch(40, 0, 18, 16),), (0, 0.06, 0.05), 0.8),
    "nose": ((Patch(0, 3, 14, 16),), (0.02, 0.07, 0.06), 0.8),
    "moustache": ((Patch(0, -22.5, 24, 5, 0, 5, 2),), (0.14, 0.13, 0.11), 0.9),
    "beard": ((Patch(0, -72, 50, 17, 0, -22, 2),), (0.1, 0.09, 0.07), 0.9),
    "temples": ((Patch(68, 50, 16, 30),), (0.2, 0.2, 0.2), 0.7),
    "forehead": ((Patch(0, 75, 50, 22),), (0.02, 0.02, 0.02), 3),
}
SKIN_TONE_SPREAD = 0.26
RUDDINESS_SPREAD = 0.05
# Mottling: number of fields, their grain, and their contrast.
MOTTLES = ((12, 10, 0.04), (24, 3, 0.03), (32, 1, 0.035))

SCLERA = np.array([0.44, 0.39, 0.35], np.float32)
IRIS_COLOUR = np.array([0.065, 0.05, 0.04], np.float32)
IRIS_SPREAD = np.array([0.012, 0.021, 0.025], np.float32)


def _cover(patches: tuple[Patch, ...]) -> Array:
    return np.sum([patch.weights() for patch in patches], axis=0).clip(max=1)


def _eye() -> tuple[Array, Array]:
    """(points,) weights of the opening between the lids, and of the lashes round it."""
    along = (np.abs(U) - 32) / 13.5
    corners = 31.2 + 0.9 * along
    upper, lower = corners + 6.3 * (1 - along**2), corners - 3.6 * (1 - along**2)
    opening = ramp((upper - V) / 0.6) * ramp((V - lower) / 0.6)
    lashes = 0.85 * np.exp(-(((V - upper - 0.3) / 1.8) ** 2).clip(max=20))
    lashes += 0.4 * np.exp(-(((V - lower + 0.5) / 1.4) ** 2).clip(max=20))
    return opening, lashes.clip(max=0.85) * ramp((1.05 - np.abs(along)) / 0.15)


def texture_variations() -> tuple[Array, Array]:
    """The (points, 3) mean albedo, and its (traits, points, 3) one-sigma changes."""
    opening, lashes = (weights[:, None] for weights in _eye())
    losses = [
        np.outer(_cover(patches), np.array(share, np.float32))
        for patches, share, _ in MARKINGS.values()
    ]
    skin = SKIN * (1 - opening) * (1 - lashes) * np.prod([1 - loss for loss in losses], axis=0)
    white = opening * (1 - lashes) * (1 - IRIS.weights()[:, None])
    iris = opening * (1 - lashes) * (IRIS.weights() * (1 - 0.85 * PUPIL.weights()))[:, None]
    mean = skin + white * SCLERA + iris * IRIS_COLOUR

    relative = [SKIN_TONE_SPREAD * DARKER, RUDDINESS_SPREAD * REDDER, 0.4 * lashes]
    for loss, (_, _, spread) in zip(losses, MARKINGS.values(), strict=True):
        relative.append(spread * loss / (1 - loss))
    relative += [change[:, None] for change in _brow_changes()]
    for seed, (count, grain, contrast) in enumerate(MOTTLES):
        relative += [
            contrast * field[:, None] * DARKER for field in ripples(count, grain, 9 + seed)
        ]
    eyes = [iris * IRIS_SPREAD, 0.18 * white * SCLERA]
    return mean, np.array([skin * change for change in relative] + eyes)


def _brow_changes() -> list[Array]:
    """Brows thicken above or below, grow toward nose or temple, and are not quite twins."""
    growths = [
        0.2 * brow._replace(y=brow.y + step, half_height=3).weights()
        for brow in (BROW_INNER, BROW_OUTER)
        for step in (-3.8, 3.8)
    ]
    growths += [0.14 * Patch(8, 47, 8, 4).weights(), 0.22 * Patch(52, 45, 6, 3.5, -0.6).weights()]
    lift = (BROW_INNER.right() + BROW_OUTER.right()) * (V - 50) / 35
    return [*growths, lift - lift[MIRROR]]
