"""Score probes against a gallery: everyone in a small one, and a shortlist in a large one."""

import math

import numpy as np

from facesub.patches.features import GRID
from facesub.patches.lighting import describe_light, likeness
from facesub.patches.model import BASIS_SCALE, PROBES_AT_ONCE, Model
from facesub.patches.scoring import level_and_spread, reference_people
from facesub.patches.subspaces import shares
from facesub.records import Array

SHORTLIST_LENGTHS = (24, 48, 96, 192, 384)
SAFE_LEAD = 2.5
"""A shortlist stops growing once its best score leads the upper end of its later half by this."""

GLANCE_SHIFTS = 1.4 * np.array([[0, 1], [0, -1], [1, 0], [-1, 0]])
GLANCE_BLUR = 0.8
"""Both in pixels of the working shape."""
GLANCE_RANK = 2
GLANCE_TRUST = 0.77
"""A glance is noisy, so it counts for less than the similarity that is expected of a stranger."""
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
    """(n, people): a rough excess at a twentieth of the cost.

    Each code is tried at four blurred shifts in place of all, on the leading basis vectors alone,
    and the views take turns at the patches, as on a chessboard.
    """
    people, views = model.subspaces.ranks.shape
    turns = np.indices(GRID).sum(axis=0).ravel() % views
    blocks = np.array_split(np.arange(people), math.ceil(people / GLANCED_AT_ONCE))
    rough = -model.expected(lights, np.s_[:]).sum(axis=0)
    for view in range(views):
        patches = np.flatnonzero(turns == view)
        codes = np.concatenate([_blurred(batch[view][patches]) for batch in batches], axis=2)
        codes = codes.reshape(len(patches), -1, codes.shape[-1])
        for block in blocks:
            found = shares(codes, _leading(model.subspaces.bases(block, view, patches)))
            best = found.reshape(len(patches), len(GLANCE_SHIFTS), -1, len(block)).max(axis=1)
            rough[:, block] += np.sqrt(best.mean(axis=0)) * (GLANCE_TRUST / BASIS_SCALE)
    return rough


def _blurred(codes: Array) -> Array:
    """(patches, glance shifts, n, dimensions) of unit length, from the codes at every shift."""
    side = math.isqrt(codes.shape[1])
    shifts = np.indices((side, side)).reshape(2, -1).T - side // 2
    weights = np.exp(-np.square(GLANCE_SHIFTS[:, None] - shifts).sum(axis=2) / (2 * GLANCE_BLUR**2))
    sums = np.einsum("gs,psnd->pgnd", weights.astype(np.float32), codes)
    return sums / np.sqrt(np.vecdot(sums, sums) + 1e-6)[..., None]


def _leading(bases: Array) -> Array:
    """The first vectors of (rank, people, patches, dimensions) bases.

    They are lengthened to make up for part of the rest, or people with many photographs would lose.
    """
    energies = np.einsum("rnpd,rnpd->rn", bases, bases)
    kept = energies[:GLANCE_RANK].sum(axis=0) / energies.sum(axis=0).clip(1)
    return bases[:GLANCE_RANK] * kept.clip(0.01)[:, None, None] ** -0.25
