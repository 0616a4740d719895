"""Photometric stereo: one person's normals, albedo and depth from images under known lights."""

from dataclasses import dataclass

import cv2
import numpy as np

from facesub.records import Array

ROUNDS = 8
SATURATED = 0.97
"""A pixel this bright says only that the truth is no darker."""
OUTLIER = 0.1
"""A residual of this share of the albedo halves a sample's weight."""
GRAZING = 0.1
"""Below this cosine a point counts as facing away from the light."""
STEEPEST = 0.25
"""The least z of a normal when it is turned into a slope."""
LARGEST_STEP = 1.0
"""Pixels by which an image may move in one round."""


@dataclass(frozen=True)
class Relief:
    albedo: Array
    """(height, width), on the scale of an image under a light of median strength."""
    normals: Array
    """(height, width, 3) unit vectors."""
    images: Array
    """(lights, height, width): the images with the head held still and the lamps made equal."""
    shifts: Array
    """(lights, 2): where the head was in each image, in pixels."""
    misfit: float
    """The norm of what the Lambertian model leaves unexplained, over the norm of the images."""


def photometric_stereo(images: Array, directions: Array) -> Relief:
    """Fit image = gain * albedo * max(0, normal . direction), shifted, to (lights, h, w) images.

    Reweighted least squares sets aside shadows, highlights and saturated pixels, and alternates
    with each image's gain and shift.
    """
    count, height, width = images.shape
    directions = directions.astype(np.float32)
    gains, shifts = np.ones((count, 1), np.float32), np.zeros((count, 2), np.float32)
    samples = images.reshape(count, -1)
    lit = samples > 0.2 * np.quantile(samples, 0.75, axis=0)
    weights = (lit & (samples < SATURATED)).astype(np.float32)
    for _ in range(ROUNDS):
        scaled_normals = _solve_normals(samples, gains * directions, weights)
        albedo = np.maximum(np.linalg.norm(scaled_normals, axis=1), 1e-4)
        shading = np.maximum(directions @ scaled_normals.T, 0)
        gains, steps = _gains_and_steps(samples, shading.reshape(images.shape), weights)
        shifts += steps
        shifts -= np.median(shifts, axis=0)
        samples = np.stack([*map(_shifted, images, shifts)]).reshape(count, -1)
        errors = (samples / gains - shading) / (OUTLIER * albedo)
        weights = ((shading > GRAZING * albedo) & (samples < SATURATED)) / (1 + errors**2)
        strength = np.median(gains)
        gains /= strength
    shading *= strength
    equalised = samples / gains
    equalised = np.where(samples < SATURATED, equalised, np.maximum(equalised, shading))
    return Relief(
        albedo=(strength * albedo).reshape(height, width),
        normals=(scaled_normals / albedo[:, None]).reshape(height, width, 3),
        images=equalised.reshape(images.shape),
        shifts=shifts,
        misfit=float(np.linalg.norm(samples - gains * shading) / (np.linalg.norm(samples) + 1e-9)),
    )


def _solve_normals(samples: Array, lights: Array, weights: Array) -> Array:
    """(pixels, 3): albedo times normal."""
    # The floor leaves a pixel that is always dark or saturated with plain least squares.
    weights = weights + np.float32(1e-3)
    outer = (lights[:, :, None] * lights[:, None, :]).reshape(-1, 9)
    normal_matrices = (weights.T @ outer).reshape(-1, 3, 3)
    return np.linalg.solve(normal_matrices, ((weights * samples).T @ lights)[..., None])[..., 0]


def _gains_and_steps(samples: Array, shading: Array, weights: Array) -> tuple[Array, Array]:
    """Regress each image on its prediction and that prediction's two derivatives."""
    down, across = np.gradient(shading, axis=(1, 2))
    design = np.stack([shading, -across, -down], axis=1).reshape(len(samples), 3, -1)
    weighted = design * weights[:, None]
    # An image with hardly a lit pixel keeps a gain of one and stays where it is.
    prior = np.float32(1e-4 * samples.shape[1] * np.square(shading).mean())
    matrices = weighted @ design.transpose(0, 2, 1) + prior * np.eye(3, dtype=np.float32)
    moments = weighted @ samples[..., None]
    moments[:, 0] += prior
    solution = np.linalg.solve(matrices, moments)[..., 0]
    gains = np.maximum(solution[:, :1], 1e-2)
    return gains, np.clip(solution[:, 1:] / gains, -LARGEST_STEP, LARGEST_STEP)


def _shifted(image: Array, shift: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = np.column_stack([np.eye(2), shift])
    return cv2.warpAffine(image, matrix, image.shape[::-1], None, flags, cv2.BORDER_REPLICATE)


def integrate(normals: Array) -> Array:
    """The depth, in pixels toward the camera and of zero mean, whose slopes best fit `normals`.

    This is Poisson's equation with free edges, which the cosine transform makes diagonal.
    """
    from scipy.fft import dctn, idctn

    facing = np.maximum(normals[..., 2], STEEPEST)
    across, down = -normals[..., 0] / facing, normals[..., 1] / facing
    across = np.pad((across[:, 1:] + across[:, :-1]) / 2, ((0, 0), (1, 1)))
    down = np.pad((down[1:] + down[:-1]) / 2, ((1, 1), (0, 0)))
    divergence = np.diff(across, axis=1) + np.diff(down, axis=0)
    rows, columns = (2 * np.cos(np.pi * np.arange(n) / n) - 2 for n in divergence.shape)
    laplacian = rows[:, None] + columns
    laplacian[0, 0] = np.inf
    return idctn(dctn(divergence) / laplacian)
