"""Hamm and Lee's noise covariance Psi, here a full matrix that is learned for each patch.

Noise is whatever changes between photographs of one person: shadow edges, highlights, expression.
"""

from dataclasses import dataclass

import numpy as np

from facesub.records import Array

DIMENSIONS = 48
PRIOR_PHOTOGRAPHS = 30
"""The rendered people count as much as this many real photographs."""
SHRINKAGE = 0.2
"""The share of the noise that is taken to be white."""


@dataclass(frozen=True)
class Scatter:
    """Sums of outer products of patches, each (patches, samples, samples)."""

    total: Array
    within: Array
    """About each person's own mean."""
    count: int

    @classmethod
    def of(cls, patches: Array, owners: Array) -> "Scatter":
        """From (patches, n, samples), and whose each of the n images is."""
        members = (owners == np.unique(owners)[:, None]).astype(np.float32)
        sums = members @ patches / np.sqrt(members.sum(axis=1))[:, None]
        total = patches.mT @ patches
        return cls(total, total - sums.mT @ sums, len(owners))


def learn_whitening(real: Scatter, rendered: Scatter, shrinkage: float = SHRINKAGE) -> Array:
    """(patches, samples, dimensions): makes the noise white, and keeps where faces vary most."""
    prior = PRIOR_PHOTOGRAPHS / rendered.count
    noise, total = real.within + prior * rendered.within, real.total + prior * rendered.total
    identity = np.eye(noise.shape[-1], dtype=np.float32)
    noise /= np.trace(noise, axis1=1, axis2=2)[:, None, None] / len(identity)
    whitening = np.linalg.inv(np.linalg.cholesky(noise + shrinkage * (identity - noise))).mT
    axes = np.linalg.eigh(whitening.mT @ total @ whitening)[1]
    return whitening @ axes[:, :, -DIMENSIONS:]


def encode(patches: Array, whitening: Array) -> Array:
    """(patches, n, dimensions) codes: the whitened patches, at unit length."""
    codes = patches @ whitening
    codes *= (np.einsum("pnd,pnd->pn", codes, codes) + 1e-6)[..., None] ** -0.5
    return codes
