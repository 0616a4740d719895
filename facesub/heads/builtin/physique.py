"""How the built-in faces differ in shape. Each trait is the change by one standard deviation."""

import numpy as np

from facesub.heads.builtin.anatomy import RELIEF, nose
from facesub.heads.builtin.brushes import Patch, U, V, ripples
from facesub.heads.surface import normals
from facesub.heads.template import MIRROR
from facesub.records import Array

# Region: its extent, and how far it moves outward, up and forward, each on its own.
# On the midline, "outward" widens the region by that much at its half-width.
REGIONS = {
    "forehead": (Patch(0, 90, 70, 40), (2, 1.5, 2.5)),
    "glabella": (Patch(0, 48, 18, 16), (0.6, 0.8, 1.1)),
    "brows": (Patch(32, 53, 26, 12), (0.9, 1.7, 1.1)),
    "eyes": (Patch(32, 33, 22, 16, hardness=1.5), (1.4, 1.3, 1.6)),
    "inner eyes": (Patch(16, 32, 9, 12), (0.7, 0.5, 0.8)),
    "upper lids": (Patch(32, 44, 18, 6), (0, 0.7, 1)),
    "temples": (Patch(58, 42, 16, 22), (1, 0, 1.2)),
    "sides": (Patch(100, 10, 45, 70), (1.7, 1.5, 2)),
    "cheekbones": (Patch(52, 8, 22, 20), (1, 0.8, 1)),
    "inner cheeks": (Patch(27, 6, 13, 18), (0.7, 0, 0.9)),
    "cheeks": (Patch(42, -25, 22, 26), (1.1, 0.8, 1.2)),
    "nose": (Patch(0, 2, 24, 26, hardness=1.5), (2.3, 1.5, 1.2)),
    "nose bridge": (Patch(0, 24, 11, 16), (1, 1, 1.2)),
    "nose tip": (Patch(0, 0, 12, 11), (1.4, 1.2, 1.2)),
    "nose wings": (Patch(16, -6, 9, 10), (0.9, 0.7, 0.8)),
    "nose base": (Patch(0, -13, 11, 8), (0.6, 0.8, 0.8)),
    "muzzle": (Patch(0, -38, 36, 22, hardness=1.5), (2.4, 1.7, 1.3)),
    "upper lip": (Patch(0, -27, 22, 7), (0.8, 1, 0.6)),
    "lower lip": (Patch(0, -46, 22, 8), (0.8, 1.3, 0.9)),
    "mouth corners": (Patch(26, -37, 12, 12), (0.9, 1, 1.6)),
    "jaw": (Patch(65, -55, 35, 30), (2.2, 1.2, 1.2)),
    "chin": (Patch(0, -76, 34, 22), (2.5, 2.6, 2.2)),
    "lower face": (Patch(0, -85, 120, 70), (2, 1.5, 2)),
    "throat": (Patch(0, -90, 50, 8), (0, 0, 2)),
}
# Traits that go together: how far each region moves.
BUILDS: dict[str, dict[str, tuple[float, float, float]]] = {
    "lean, with a high nose and thin lips": {
        "forehead": (0, 0, 0.8),
        "brows": (0, -0.4, 0.8),
        "eyes": (0, 0, -0.5),
        "inner eyes": (0, 0.7, 0),
        "cheekbones": (-1.1, 0, -0.5),
        "inner cheeks": (-1, 0, -0.7),
        "cheeks": (-1, 0, -1.6),
        "nose bridge": (0, 0, 1.4),
        "nose tip": (0, -0.9, 1.2),
        "muzzle": (0, 0, -2.6),
        "upper lip": (0, -1, 0),
        "lower lip": (0, 0.9, 0),
    },
    "broad and flat": {
        "glabella": (0, 0, -1.1),
        "brows": (0, 0.8, 0),
        "eyes": (0, 0, 0.8),
        "sides": (1.9, 0, 2.1),
        "cheekbones": (1, 0, 1.7),
        "inner cheeks": (0, 0, 0.8),
        "cheeks": (0.6, -0.8, 1.3),
        "nose": (0, -1.1, -1),
        "muzzle": (0, 0, -0.9),
        "lower face": (0, -1.4, 0),
    },
    "heavy-jawed": {
        "sides": (0.8, 0, 0),
        "nose": (0, 0.7, -0.6),
        "jaw": (1.4, -1, 0),
        "chin": (0, 0, 1.2),
        "lower face": (1.3, 0, 2.5),
    },
}
# How much the smaller swellings and hollows differ in depth.
DEPTHS = {
    "brow ridge": 0.8,
    "eye socket": 0.9,
    "outer socket": 0.8,
    "eye opening": 0.6,
    "upper lid": 0.5,
    "lid fold": 0.7,
    "lower lid": 0.5,
    "tear trough": 0.7,
    "cheek": 0.9,
    "side of the nose": 0.6,
    "nostril": 1,
    "smile line": 0.5,
    "muzzle": 1,
    "philtrum": 0.5,
    "upper lip": 0.7,
    "mouth line": 0.5,
    "lower lip": 0.9,
    "mouth corner": 0.5,
    "chin fold": 1.1,
    "chin": 1.6,
}
NOSE_PROJECTION = 0.045
EYE_OPENING = 0.13
EYE_TILT = 0.04
NOSE_BEND = 0.8
# Lumps that no trait names, asymmetry among them: number, grain and size.
LUMPS = ((8, 22, 0.6), (14, 7, 0.25))


def _moves(patch: Patch) -> Array:
    """(points, 3) displacement of a region that moves a millimetre outward, up and forward."""
    right = patch.right()
    outward = right - right[MIRROR] if patch.x else right * U / patch.half_width
    weights = patch.weights()
    return np.column_stack([outward, weights, weights])


def shape_variations(mean: Array) -> Array:
    """(traits, points, 3) displacements of the mean shape."""
    moves = {name: _moves(patch) for name, (patch, _) in REGIONS.items()}
    traits = [
        sum(moves[name] * np.array(amounts, np.float32) for name, amounts in build.items())
        for build in BUILDS.values()
    ]
    for name, (_, spreads) in REGIONS.items():
        axes = np.diag(np.array(spreads, np.float32))
        traits += [moves[name] @ np.diag(axis) for axis in axes if axis.any()]

    across, up, forward = np.eye(3, dtype=np.float32)
    eye, ridge, outward = Patch(31.5, 33, 20, 10), nose(), normals(mean)
    details = [
        (NOSE_PROJECTION * ridge, forward),
        (NOSE_BEND * ridge / ridge.max(), across),
        (EYE_OPENING * eye.weights() * (V - eye.y), up),
        (EYE_TILT * eye.weights() * (np.abs(U) - eye.x), up),
        *((spread * RELIEF[name][1].weights(), forward) for name, spread in DEPTHS.items()),
    ]
    for seed, (count, grain, size) in enumerate(LUMPS):
        details += [(size * lump, outward) for lump in ripples(count, grain, seed)]
    return np.array(traits + [amount[:, None] * direction for amount, direction in details])
