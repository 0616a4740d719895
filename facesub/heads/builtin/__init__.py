"""A morphable model made from named anatomical traits, so that facesub needs no download."""

import functools

from facesub.heads.alignment import without_pose
from facesub.heads.builtin.anatomy import mean_shape
from facesub.heads.builtin.complexion import texture_variations
from facesub.heads.builtin.physique import shape_variations
from facesub.heads.model import HeadModel, principal_modes


@functools.cache
def builtin_heads() -> HeadModel:
    mean = mean_shape()
    shape = principal_modes(mean, without_pose(shape_variations(mean), mean))
    return HeadModel(shape, principal_modes(*texture_variations()))
