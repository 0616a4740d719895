"""A person's subspace in each patch, and how much of a probe it explains."""

import math

import numpy as np

from facesub.patches.features import GRID
from facesub.records import Array

RIDGE = 0.5
"""The prior on the light coefficients: a direction that few photographs show counts for less."""
SLACK = 0.85
"""What a match is still worth one pixel from where its neighbours put it."""
COUPLING = 0.8
"""How far the neighbours that choose a shift together reach, in patches."""
CACHED_NUMBERS = 100_000


def ridge_basis(codes: Array, rank: int) -> Array:
    """(rank, patches, dimensions) B from one person's (patches, images, dimensions) codes C.

    At full rank, |B x|^2 = |x|^2 - min_s (|x - C's|^2 + RIDGE |s|^2) in each patch.
    """
    powers, mixtures = np.linalg.eigh(codes @ codes.mT)
    mixtures = (mixtures / np.sqrt(powers + RIDGE)[:, None])[:, :, ::-1][:, :, :rank]
    return (mixtures.mT @ codes).swapaxes(0, 1)


def shares(codes: Array, bases: Array) -> Array:
    """(patches, n, people): |B x|^2, the share of each code that each subspace explains.

    `codes` are (patches, n, dimensions), and `bases` (rank, people, patches, dimensions).
    """
    rank, people, patches, dimensions = bases.shape
    columns = bases.reshape(-1, patches, dimensions).transpose(1, 2, 0)
    result = np.empty((*codes.shape[:2], people), np.float32)
    step = math.ceil(CACHED_NUMBERS / (result[0].size * rank))
    for start in range(0, patches, step):
        some = slice(start, start + step)
        parts = (codes[some] @ columns[some]).reshape(-1, rank, people)
        np.einsum("nrp,nrp->np", parts, parts, out=result[some].reshape(-1, people))
    return result


def explained(codes: Array, bases: Array) -> Array:
    """`shares` of (patches, shifts, n, dimensions) codes, with each patch at its best shift."""
    patches, shifts, count, dimensions = codes.shape
    side = math.isqrt(shifts)
    shifted = shares(codes.reshape(patches, -1, dimensions), bases).reshape(patches, side, side, -1)
    return _at_best_shifts(shifted).reshape(patches, count, -1)


def _at_best_shifts(found: Array) -> Array:
    """(patches, pairs) from (patches, y shifts, x shifts, pairs), which is overwritten.

    A patch that chose its shift alone would find some match on anyone. So it takes the shift that
    suits its neighbourhood best, give or take a pixel: a piecewise warp, for a face is not flat.
    """
    near = found.copy()
    np.maximum(near[:, 1:], found[:, :-1], out=near[:, 1:])
    np.maximum(near[:, :-1], found[:, 1:], out=near[:, :-1])
    near *= SLACK
    np.maximum(found, near, out=found)
    np.maximum(found[:, :, 1:], near[:, :, :-1], out=found[:, :, 1:])
    np.maximum(found[:, :, :-1], near[:, :, 1:], out=found[:, :, :-1])
    pooled = _NEIGHBOURHOODS @ found.reshape(len(found), -1)
    return pooled.reshape(len(found), -1, found.shape[-1]).max(axis=1)


def _neighbourhoods() -> Array:
    places = np.indices(GRID).reshape(2, -1).T
    weights = np.exp(-np.square(places[:, None] - places).sum(axis=2) / (2 * COUPLING**2))
    # Smaller weights would make denormal products, which are slow.
    weights[weights < 1e-4] = 0
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


_NEIGHBOURHOODS = _neighbourhoods()
