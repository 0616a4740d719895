"""Score probes against a gallery: everyone in a small one, and a shortlist in a large one."""

import math

import numpy as np

from facesub.patches.features import GRID
from facesub.patches.lighting import describe_light, likeness
from facesub.patches.model import BASIS_SCALE, PROBES_AT_ONCE, Model
from facesub.patches.scoring import level_and_spread, reference_people
from facesub.patches.subspaces import shares
from facesub.records import Array

SHORTLIST_LENGTHS = (16, 32, 64, 128, 192, 256, 384, 512, 768, 1024)
SAFE_LEAD = 3.5
"""A shortlist stops growing once its best score leads the upper end of its later half by this."""
GLANCED_AT_ONCE = 128


def search(model: Model, images: Array, exhaustive: bool = False) -> Array:
    """(n, people) scores of (n, h, w) crops. NaN marks the pairs that were not compared."""
    people = len(model.subspaces)
    compared = np.arange(people) if exhaustive else reference_people(people)
    lights = likeness(describe_light(images), model.cohort_lights)
    excess = np.full((len(images), people), np.nan, np.float32)
    batches = []
    for start in range(0, len(images), PROBES_AT_ONCE):
        some = slice(start, start + PROBES_AT_ONCE)
        codes = model.encoder.probe_codes(images[some])
        excess[some, compared] = model.excess(codes, lights[some], compared)
        if len(compared) < people:
            batches.append(codes)
    familiarity = lights[:, : model.cohort_photographs].max(axis=1)
    level, spread = level_and_spread(excess, familiarity, model.encoder.fine)
    if batches:
        _search_shortlists(model, batches, lights, SAFE_LEAD * spread, excess)
    return ((excess - level) / spread).astype(np.float32)


def _search_shortlists(
    model: Model, batches: list[list[Array]], lights: Array, safe_leads: Array, excess: Array
) -> None:
    """Fill in `excess` for each probe's likeliest people, until one of them is safely ahead."""
    for probe, glance in enumerate(_glances(model, batches, lights)):
        batch, place = divmod(probe, PROBES_AT_ONCE)
        codes = [np.ascontiguousarray(own[:, :, place : place + 1]) for own in batches[batch]]
        order, done = np.argsort(-glance), 0
        for length in SHORTLIST_LENGTHS:
            added = order[done:length]
            excess[probe, added] = model.excess(codes, lights[[probe]], added)[0]
            found = excess[probe, order[:length]]
            done = len(found)
            later = found[done // 2 :]
            lead = found.max() - later.mean() - 2 * later.std()
            if done == len(order) or lead > safe_leads[probe]:
                break


def _glances(model: Model, batches: list[list[Array]], lights: Array) -> Array:
    """(n, people): a rough excess at a fiftieth of the cost.

    Each code is blurred over the nearest shifts in place of trying each, and the views take turns
    at the patches, as on a chessboard.
    """
    people, views = model.subspaces.ranks.shape
    turns = np.indices(GRID).sum(axis=0).ravel() % views
    blocks = np.array_split(np.arange(people), math.ceil(people / GLANCED_AT_ONCE))
    rough = -model.expected(lights, np.s_[:]).sum(axis=0)
    for view in range(views):
        patches = np.flatnonzero(turns == view)
        codes = np.concatenate([_blurred(batch[view])[patches] for batch in batches], axis=1)
        for block in blocks:
            found = shares(codes, model.subspaces.bases(block, view, patches))
            rough[:, block] += np.sqrt(found.mean(axis=0)) / BASIS_SCALE
    return rough


def _blurred(codes: Array) -> Array:
    """(patches, n, dimensions) of unit length, from (patches, shifts, n, dimensions)."""
    side = math.isqrt(codes.shape[1])
    near = slice(max(0, side // 2 - 1), side // 2 + 2)
    sums = codes.reshape(len(codes), side, side, *codes.shape[2:])[:, near, near].sum(axis=(1, 2))
    return sums / np.sqrt(np.vecdot(sums, sums) + 1e-6)[..., None]
