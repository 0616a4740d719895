"""A BIM of the built-in heads, so that fitting needs no light stage."""

import functools

import numpy as np

from facesub.bilinear.model import Bim, build_bim
from facesub.bilinear.stage import Stage
from facesub.heads import DOME, POINTS, SKIN, Surface, builtin_heads, shade
from facesub.heads.alignment import IN_FRAME

PEOPLE = 16
SEED = 1_000_003
"""Keeps these people apart from those whom `render` draws by default."""


@functools.cache
def builtin_bim() -> Bim:
    """Rendered on the spot, straight onto the template, under every second light of the dome."""
    model, directions = builtin_heads(), DOME.directions[::2]
    shapes = np.array([model.person(person, SEED).shape for person in range(PEOPLE)])
    # With one albedo all over, highlights keep their proportion to the skin and w has no texture.
    skin = np.full(POINTS, np.median(model.head(np.zeros(0), np.zeros(0)).albedo), np.float32)
    illumination = np.array([shade(Surface(shape), skin, directions, SKIN) for shape in shapes])
    albedos = np.tile(skin, (PEOPLE, 1))
    return build_bim(Stage(shapes, albedos, illumination / skin, directions, IN_FRAME))
