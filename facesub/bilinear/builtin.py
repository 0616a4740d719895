"""A BIM of the built-in heads, so that fitting needs no light stage."""

import functools

import numpy as np

from facesub.bilinear.model import MODES, Bim, build_bim
from facesub.bilinear.stage import Stage
from facesub.heads import DOME, POINTS, SKIN, Surface, builtin_heads, shade
from facesub.heads.alignment import IN_FRAME
from facesub.records import Array

LIGHTS = DOME.directions[:104:2]
"""Every second light of the dome, up to 93 degrees from the camera."""


@functools.cache
def builtin_bim() -> Bim:
    """Rendered on the spot, straight onto the template."""
    model = builtin_heads()
    shapes = model.shape.at(_spread_evenly(MODES))
    # With one albedo all over, highlights keep their proportion to the skin and w has no texture.
    skin = np.full(POINTS, np.median(model.average().albedo), np.float32)
    illumination = np.array([shade(Surface(shape), skin, LIGHTS, SKIN) for shape in shapes])
    albedos = np.tile(skin, (MODES, 1))
    return build_bim(Stage(shapes, albedos, illumination / skin, LIGHTS, IN_FRAME))


def _spread_evenly(people: int) -> Array:
    """(people, people - 1) coefficients whose mean is exactly 0 and covariance exactly 1.

    Random people would need to be several times as many to cover the same shape modes.
    """
    return np.sqrt(2) * np.cos(
        np.pi * np.outer(np.arange(people) + 0.5, np.arange(1, people)) / people
    )
