"""How each method compares (n, height, width) probes with a gallery's entries."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facesub.errors import DataError
from facesub.patches.search import search
from facesub.recognition.baselines import features
from facesub.recognition.gallery import Gallery
from facesub.recognition.scores import NO_MATCH
from facesub.records import Array
from facesub.warped.fitting import fit, normalise


@dataclass(frozen=True)
class Comparison:
    """Every probe against every entry. The fields mean what they do in `Scores`."""

    scores: Array
    """(n, entries); higher is better."""
    residuals: Array | None = None
    """(n, entries)."""
    warps: Array | None = None
    """(n, entries, 3, 3)."""
    lights: Array | None = None
    """(n, entries, bases)."""


def by_correlation(gallery: Gallery, images: Array) -> Comparison:
    probes = _vectors(features(gallery.method, images))
    return Comparison(probes @ _vectors(gallery.subspaces()[:, 0]).T)


def by_eigenfaces(gallery: Gallery, images: Array) -> Comparison:
    """Minus the squared distance between projections."""
    if gallery.eigenfaces is None:
        raise DataError("the gallery's eigenfaces are missing")
    mean, components = gallery.eigenfaces.mean, _vectors(gallery.eigenfaces.components)
    probes = _vectors(features(gallery.method, images) - mean) @ components.T
    entries = _vectors(gallery.subspaces()[:, 0] - mean) @ components.T
    lengths = np.vecdot(probes, probes)[:, None] + np.vecdot(entries, entries)
    return Comparison(2 * probes @ entries.T - lengths)


def by_subspace(gallery: Gallery, images: Array) -> Comparison:
    """Minus the share of a probe's energy, inside each mask, that lies off the subspace.

    This is Eq. 7 of Lee et al., squared and scaled, and Hamm and Lee's linear subspace.
    """
    bases = _vectors(gallery.subspaces())
    probes = _vectors(normalise(images))
    lights = (probes @ bases.reshape(-1, bases.shape[-1]).T).reshape(-1, *bases.shape[:2])
    explained = np.vecdot(lights, lights)
    whole = np.vecdot(probes, probes)[:, None]
    inside = whole if gallery.masks is None else probes**2 @ _vectors(gallery.masks).T
    scores = explained / inside.clip(1e-12) - 1
    return Comparison(scores.clip(max=0), (1 - explained / whole).clip(0), lights=lights)


def by_warped_subspace(gallery: Gallery, images: Array) -> Comparison:
    """Minus Eq. 4 of Hamm and Lee, at each person's best warp and light."""
    if gallery.warping is None:
        raise DataError("the gallery's warping settings are missing")
    probes = normalise(images)
    fits = (fit(probes, basis, gallery.warping, gallery.precision) for basis in gallery.subspaces())
    columns = [(-found.distances, found.errors, found.warps, found.lights) for found in fits]
    return Comparison(*(np.stack(field, axis=1) for field in zip(*columns, strict=True)))


def by_patches(gallery: Gallery, images: Array) -> Comparison:
    """How far each person stands out from the others, in standard deviations."""
    if gallery.patches is None:
        raise DataError("the gallery's model is missing")
    return Comparison(np.nan_to_num(search(gallery.patches, images), nan=NO_MATCH))


COMPARISONS: dict[str, Callable[[Gallery, Array], Comparison]] = {
    "patches": by_patches,
    "correlation": by_correlation,
    "tan-triggs": by_correlation,
    "eigenfaces": by_eigenfaces,
    "eigenfaces-3": by_eigenfaces,
    "linear": by_subspace,
    "bilinear": by_subspace,
    "warped": by_warped_subspace,
}


def _vectors(images: Array) -> Array:
    return images.reshape(*images.shape[:-2], -1)
