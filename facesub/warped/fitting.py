"""Explain images by a known basis: x = W_g B s + noise (Hamm and Lee, section 2)."""

from dataclasses import dataclass

import numpy as np

from facesub.records import Array
from facesub.registration import warps as warping
from facesub.registration.gauss_newton import LEAST_STIFFNESS, REACH, Level, Template, register
from facesub.registration.pyramid import usual_levels
from facesub.warped.settings import Settings

EXACT_STEPS = 2
"""Steps on the exact cost, after registration. More lower the error by under 2%."""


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


def fit(images: Array, basis: Array, settings: Settings, precision: Array | None = None) -> Fit:
    """Jointly estimate the warp and light of (n, h, w) normalised images (section 2.3).

    `basis` is (d, h, w), and `precision` the (h, w) diagonal of Psi^-1 with a mean of 1.
    """
    template = Template.of(basis, settings.levels or usual_levels(basis.shape[1:]), precision)
    warps = register(images, template, settings.stiffness, max_steps=7, tolerance=0.1).warps
    return _descend(images, basis, settings, precision, warps, template.levels[-1])


def refine(
    images: Array, basis: Array, settings: Settings, precision: Array | None, warps: Array
) -> Fit:
    """Improve on (n, 3, 3) warps that are nearly right. No image's cost rises."""
    (level,) = Template.of(basis, 1, precision).levels
    return _descend(images, basis, settings, precision, warps, level)


def fit_lights(images: Array, basis: Array, warps: Array, precision: Array | None = None) -> Fit:
    """Solve Eq. 7 for the lights under known warps."""
    return _explain(images, basis, warps, precision)[0]


def predict(basis: Array, warps: Array, lights: Array) -> Array:
    """(n, h, w): the images W_g B s of Eq. 3."""
    seen = warping.push_forward(basis, warps, basis.shape[1:])
    return (lights[:, None] @ seen).reshape(-1, *basis.shape[1:])


def _explain(
    images: Array, basis: Array, warps: Array, precision: Array | None
) -> tuple[Fit, Array]:
    """Eq. 7's lights, and the (n, h, w) images that they predict.

    The residual is taken in the image's own frame, over all its pixels. No warp can hide a pixel
    or shrink its share of the cost, so there is nothing to gain by sliding off the face.
    """
    seen = warping.push_forward(basis, warps, images.shape[1:])
    count = seen.shape[-1]
    pixels = images.reshape(len(images), count)
    weighted = seen if precision is None else seen * precision.ravel()
    # The ridge only matters when a warp leaves some basis image out of sight.
    grams = np.vecdot(weighted[:, :, None], seen[:, None]) + 1e-7 * np.eye(len(basis))
    lights = np.linalg.solve(grams, weighted @ pixels[..., None]).mT.astype(np.float32)
    predictions = (lights @ seen)[:, 0]
    squares = np.square(pixels - predictions)
    errors = squares.mean(axis=1)
    distances = errors if precision is None else squares @ precision.ravel() / count
    return Fit(warps, lights[:, 0], errors, distances), predictions.reshape(images.shape)


def _descend(
    images: Array,
    basis: Array,
    settings: Settings,
    precision: Array | None,
    warps: Array,
    level: Level,
) -> Fit:
    """Gauss-Newton steps (Eq. 6) down the gradient of Eq. 8 itself, keeping each image's best.

    `register` measures the residual in the basis's frame, which is quicker but not quite Eq. 8.
    Its Hessians are near enough to serve here too.
    """
    stiffness = max(settings.stiffness, LEAST_STIFFNESS) * warping.DISPLACEMENT_FORM
    best, predictions = _explain(images, basis, warps, precision)
    latest = best
    for _ in range(EXACT_STEPS):
        residuals = images - predictions
        gradients = warping.along_motions(
            predictions, residuals if precision is None else residuals * precision
        )
        gradients = gradients + warping.to_parameters(latest.warps) @ stiffness
        steps = np.linalg.solve(level.hessians(latest.lights) + stiffness, gradients[..., None])
        moved = warping.to_parameters(warping.from_parameters(-steps[..., 0]) @ latest.warps)
        in_reach = warping.squared_displacement(moved) < REACH**2
        warps = np.where(in_reach[:, None, None], warping.from_parameters(moved), latest.warps)
        latest, predictions = _explain(images, basis, warps, precision)
        best = _cheaper(best, latest, settings)
    return best


def _cheaper(first: Fit, second: Fit, settings: Settings) -> Fit:
    """For each image, the fit with the lower cost."""
    better = second.costs(settings) < first.costs(settings)
    pairs = zip(vars(first).values(), vars(second).values(), strict=True)
    return Fit(*(np.where(better, new.T, old.T).T for old, new in pairs))
