"""Explain images by a known basis: x = W_g B s + noise (Hamm and Lee, section 2)."""

from dataclasses import dataclass

import numpy as np

from facesub.records import Array
from facesub.registration import warps as warping
from facesub.registration.gauss_newton import Template, register
from facesub.warped.settings import Settings


@dataclass(frozen=True)
class Fit:
    """Each image's warp and light, and what they leave unexplained of the whole image."""

    warps: Array
    """(n, 3, 3), between frames."""
    lights: Array
    """(n, d)."""
    errors: Array
    """(n,): the prediction error |x - x^|^2 / |x|^2 of section 4.4."""
    distances: Array
    """(n,): the same with each pixel weighted by its precision, which is Eq. 4 up to scale."""

    def costs(self, settings: Settings) -> Array:
        """(n,): each image's two terms of Eq. 8, per pixel."""
        displacements = warping.squared_displacement(warping.to_parameters(self.warps))
        return self.distances / settings.noise**2 + settings.warp_prior * displacements


def normalise(images: Array) -> Array:
    """Give (n, h, w) images, none all black, the same sum of squares (section 4.1): 1 a pixel."""
    energies = np.square(images, dtype=np.float64).mean(axis=(1, 2), keepdims=True)
    return (images / np.sqrt(energies)).astype(np.float32)


def fit(
    images: Array,
    basis: Array,
    settings: Settings,
    precision: Array | None = None,
    start: Array | None = None,
) -> Fit:
    """Jointly estimate the warp and light of (n, h, w) normalised images (section 2.3).

    `basis` is (d, h, w), `precision` the (h, w) diagonal of Psi^-1 with a mean of 1, and `start`
    (n, 3, 3) warps from an earlier fit, which are refined without the coarse levels.
    """
    template = Template.of(basis, settings.levels if start is None else 1, precision)
    stiffness = settings.warp_prior * settings.noise**2
    return fit_lights(images, basis, register(images, template, stiffness, start).warps, precision)


def fit_lights(images: Array, basis: Array, warps: Array, precision: Array | None = None) -> Fit:
    """Solve Eq. 7 for the lights under known warps.

    The residual is taken in the image's own frame, over all its pixels. No warp can hide a pixel
    or shrink its share of the cost, so there is nothing to gain by sliding off the face.
    """
    seen = warping.push_forward(basis, warps, images.shape[1:])
    pixels = images.reshape(*seen.shape[:2], 1)
    weighted = seen if precision is None else seen * precision.reshape(-1, 1)
    # The ridge only matters when a warp leaves some basis image out of sight.
    grams = weighted.mT @ seen + 1e-7 * np.eye(len(basis))
    lights = np.linalg.solve(grams, weighted.mT @ pixels).astype(np.float32)
    squares = np.square(pixels - seen @ lights)[..., 0]
    errors = squares.mean(axis=1)
    distances = errors if precision is None else squares @ precision.ravel() / precision.size
    return Fit(warps, lights[..., 0], errors, distances)


def predict(basis: Array, warps: Array, lights: Array) -> Array:
    """(n, h, w): the images W_g B s of Eq. 3."""
    seen = warping.push_forward(basis, warps, basis.shape[1:])
    return (seen @ lights[..., None]).reshape(-1, *basis.shape[1:])
