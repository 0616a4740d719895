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


def ridge_basis(codes: Array, rank: int) -> Array:
    """(rank, patches, dimensions) B from one person's (patches, images, dimensions) codes C.

    At full rank, |B x|^2 = |x|^2 - min_s (|x - C's|^2 + RIDGE |s|^2) in each patch. The first
    vector points the way that the codes do.
    """
    powers, axes = np.linalg.eigh(codes.mT @ codes)
    powers, axes = powers[:, ::-1].clip(0), axes[:, :, ::-1]
    signs = np.where(codes.sum(axis=1, keepdims=True) @ axes < 0, -1, 1)
    basis = axes * signs * np.sqrt(powers / (powers + RIDGE))[:, None]
    return np.moveaxis(basis, 2, 0)[: min(rank, codes.shape[1])]


def explained(codes: Array, bases: Array) -> Array:
    """(patches, n, people): the share of each probe's patch that each subspace explains.

    `codes` are (patches, shifts, n, dimensions), and `bases` (rank, people, patches, dimensions).
    """
    rank, people, patches, dimensions = bases.shape
    columns = bases.reshape(-1, patches, dimensions)
    shifts, count = codes.shape[1:3]
    shares = np.empty((patches, shifts * count, people), np.float32)
    for patch, out in enumerate(shares):
        parts = codes[patch].reshape(-1, dimensions) @ columns[:, patch].T
        parts = parts.reshape(-1, rank, people)
        np.einsum("srp,srp->sp", parts, parts, out=out)
    side = math.isqrt(shifts)
    return _at_best_shifts(shares.reshape(patches, side, side, -1)).reshape(-1, count, people)


def _at_best_shifts(shares: Array) -> Array:
    """(patches, pairs) from (patches, y shifts, x shifts, pairs), which is overwritten.

    A patch that chose its shift alone would find some match on anyone. So it takes the shift that
    suits its neighbourhood best, give or take a pixel: a piecewise warp, for a face is not flat.
    """
    near = shares.copy()
    np.maximum(near[:, 1:], shares[:, :-1], out=near[:, 1:])
    np.maximum(near[:, :-1], shares[:, 1:], out=near[:, :-1])
    near *= SLACK
    np.maximum(shares, near, out=shares)
    np.maximum(shares[:, :, 1:], near[:, :, :-1], out=shares[:, :, 1:])
    np.maximum(shares[:, :, :-1], near[:, :, 1:], out=shares[:, :, :-1])
    pooled = _NEIGHBOURHOODS @ shares.reshape(len(shares), -1)
    return pooled.reshape(len(shares), -1, shares.shape[-1]).max(axis=1)


def _neighbourhoods() -> Array:
    places = np.indices(GRID).reshape(2, -1).T
    weights = np.exp(-np.square(places[:, None] - places).sum(axis=2) / (2 * COUPLING**2))
    # Smaller weights would make denormal products, which are slow.
    weights[weights < 1e-4] = 0
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


_NEIGHBOURHOODS = _neighbourhoods()
