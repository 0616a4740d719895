"""Score probes against a gallery: everyone in a small one, and a shortlist in a large one."""

import numpy as np

from facesub.patches.lighting import describe_light, likeness
from facesub.patches.model import PROBES_AT_ONCE, Model
from facesub.patches.scoring import standardised
from facesub.records import Array


def search(model: Model, images: Array) -> Array:
    """(n, people) scores of (n, h, w) crops. NaN marks the pairs that were not compared."""
    batches = np.split(images, range(PROBES_AT_ONCE, len(images), PROBES_AT_ONCE))
    return np.concatenate([_search(model, batch) for batch in batches])


def _search(model: Model, images: Array) -> Array:
    codes = model.encoder.probe_codes(images)
    lights = likeness(describe_light(images), model.cohort_lights)
    excess = model.excess(codes, lights, np.arange(len(model.subspaces)))
    return standardised(excess, excess, model.encoder.views[0].level.spacing)
