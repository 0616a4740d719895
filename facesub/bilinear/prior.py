"""The head model that goes with a BIM, when the user names none."""

import numpy as np

from facesub.bilinear.model import Bim
from facesub.faces import Modes
from facesub.heads import HeadModel, builtin_heads
from facesub.heads.building import model_of_heads
from facesub.heads.model import principal_modes

BUILT_IN_PEOPLE = 3
"""In the joint mean, the built-in mean counts as this many people."""


def heads_for(bim: Bim) -> HeadModel:
    """The BIM's own people joined with the built-in heads.

    The paper likewise joins its dome's people with the USF scans (section 4.1). Measured people
    put the template's points where the BIM has them, and the built-in ones add ways to vary.
    """
    albedos = bim.albedos / np.median(bim.albedos[:, bim.seen], axis=1, keepdims=True)
    measured, built_in = model_of_heads(bim.shape(bim.people), albedos), builtin_heads()
    share = len(albedos) / (len(albedos) + BUILT_IN_PEOPLE)

    def joined(ours: Modes, theirs: Modes) -> Modes:
        mean = share * ours.mean + (1 - share) * theirs.mean
        return principal_modes(mean, np.concatenate([ours.modes, theirs.modes]))

    return HeadModel(
        joined(measured.shape, built_in.shape), joined(measured.texture, built_in.texture)
    )
