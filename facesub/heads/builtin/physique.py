"""How the built-in faces differ in shape. Each trait is the change by one standard deviation."""

import numpy as np

from facesub.heads.builtin.anatomy import RELIEF, nose
from facesub.heads.builtin.patches import Patch, U, V, ripples
from facesub.heads.surface import normals
from facesub.heads.template import MIRROR
from facesub.records import Array

# Region: its extent, and how far it moves outward, up and forward, each on its own.
# On the midline, "outward" widens the region by that much at its half-width.
REGIONS = {
    "forehead": (Patch(0, 90, 70, 40), (2, 2, 4)),
    "glabella": (Patch(0, 48, 18, 16), (0.5, 1, 2)),
    "brows": (Patch(32, 55, 26, 12), (1, 1.5, 1.8)),
    "eyes": (Patch(32, 33, 22, 16, hardness=1.5), (1.5, 1.2, 2)),
    "sides": (Patch(100, 10, 45, 70), (3, 2, 3)),
    "cheekbones": (Patch(52, 8, 22, 20), (1.5, 1, 1.5)),
    "cheeks": (Patch(42, -25, 22, 26), (1.5, 1, 2)),
    "nose": (Patch(0, 2, 24, 26, hardness=1.5), (2, 2, 1.5)),
    "nose bridge": (Patch(0, 24, 11, 16), (1.2, 1, 2)),
    "nose tip": (Patch(0, 0, 12, 11), (1.2, 1.5, 1.5)),
    "nose wings": (Patch(16, -6, 9, 10), (1.2, 1, 1)),
    "muzzle": (Patch(0, -38, 36, 22, hardness=1.5), (2.5, 2, 2.5)),
    "upper lip": (Patch(0, -27, 22, 7), (0.5, 1.2, 1)),
    "lower lip": (Patch(0, -46, 22, 8), (0.5, 1.4, 1.2)),
    "mouth corners": (Patch(26, -37, 12, 12), (1.2, 1, 1)),
    "jaw": (Patch(65, -55, 35, 30), (3, 2, 3)),
    "chin": (Patch(0, -76, 34, 22), (2, 3, 3)),
    "lower face": (Patch(0, -85, 120, 70), (2, 3, 3)),
    "throat": (Patch(0, -90, 50, 8), (1, 1, 4)),
}
NOSE_PROJECTION = 0.08
RELIEF_SPREAD = 0.3
EYE_OPENING = 0.14
EYE_TILT = 0.06
NOSE_BEND = 0.8
# Lumps that no trait names, asymmetry among them: number, grain and size.
LUMPS = ((10, 22, 0.6), (16, 7, 0.25))


def shape_variations(mean: Array) -> Array:
    """(traits, points, 3) displacements of the mean shape."""
    across, up, forward = np.eye(3, dtype=np.float32)
    traits = []
    for patch, (wider, higher, nearer) in REGIONS.values():
        right = patch.right()
        outward = right - right[MIRROR] if patch.x else right * U / patch.half_width
        traits += [
            (wider * outward, across),
            (higher * patch.weights(), up),
            (nearer * patch.weights(), forward),
        ]
    traits += [(RELIEF_SPREAD * rise * patch.weights(), forward) for rise, patch in RELIEF.values()]
    eye = Patch(31.5, 33, 20, 10)
    traits += [
        (NOSE_PROJECTION * nose(), forward),
        (NOSE_BEND * nose() / nose().max(), across),
        (EYE_OPENING * eye.weights() * (V - eye.y), up),
        (EYE_TILT * eye.weights() * (np.abs(U) - eye.x), up),
    ]
    outward = normals(mean)
    for seed, (count, grain, size) in enumerate(LUMPS):
        traits += [(size * lump, outward) for lump in ripples(count, grain, seed)]
    return np.array([amount[:, None] * direction for amount, direction in traits])
