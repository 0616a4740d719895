"""Placing the standard frame on a face that was roughly found.

The cascade's box follows the bright side of a face. Here the average built-in head, under many
lights, gives a small subspace of contrast-normalised images. Registering the photograph to that
subspace explains the light instead of being moved by it.
"""

import dataclasses
import functools

import cv2
import numpy as np

from facesub import heads
from facesub.datasets.frames import composed, frame_of_box
from facesub.datasets.images import Picture
from facesub.heads.builtin import mean_shape, texture_variations
from facesub.records import Array
from facesub.registration import warps
from facesub.registration.gauss_newton import Template, register, similarity

WIDTH, HEIGHT = 28, 32
ZOOM = 2 / 3
"""The share of a patch's side that the frame spans. The rest is room to move."""
PATCH_SIZE = (42, 48)
Band = tuple[float, float]
BANDS: tuple[Band, ...] = ((0.7, 3), (0.5, 1.4))
"""Sigmas of two blurs. The wide band pulls from afar; the fine one tells faces from blotches."""
BASES = 8
STIFFNESS = 2.0
AZIMUTHS, ELEVATIONS = (-115, -80, -50, -25, 0, 25, 50, 80, 115), (-35, -10, 15, 45)
SCANNED_WIDTHS = np.geomspace(0.15, 0.9, 13)
"""The frames that `likeliest` tries, as shares of the image's shorter side."""

_FACE = np.s_[8:-8, 7:-7]
_TO_CENTRED = np.array([[2, 0, -1], [0, 2, -1], [0, 0, 1]])
_FROM_CENTRED = np.linalg.inv(_TO_CENTRED)
_WIDEN = np.diag([1 / ZOOM, 1 / ZOOM, 1])

_SIMILARITY = similarity((HEIGHT, WIDTH))
# Coarse levels would lock on to hair and outline, so the one fine level starts from several places.
_MOVES = np.diag([0, 0.15, 0.12, 0.2])
_STARTS = warps.from_parameters(np.vstack([_MOVES, -_MOVES[1:]]) @ _SIMILARITY)


def refined(picture: Picture, frame: Array) -> tuple[Array, float]:
    """A better frame, and the share of the face's contrast that the model explains there."""
    patch_frame = composed(frame, _FROM_CENTRED @ _WIDEN @ _TO_CENTRED)
    patch = picture.cut(patch_frame, PATCH_SIZE).luminance()
    starts = np.linalg.inv(_WIDEN) @ _STARTS
    for band in BANDS:
        basis, template = _model(band)
        patches = np.tile(_contrast(patch, band), (len(starts), 1, 1))
        fits = register(patches, template, STIFFNESS, starts, ZOOM, max_steps=8, tolerance=0.03)
        starts = fits.warps

    residuals = fits.aligned - np.tensordot(fits.lights, basis, 1)
    unexplained, total = np.tensordot(np.square([residuals, fits.aligned]), _weights(), 2)
    # A subspace also holds the negative of a face, which no light gives.
    likeness = np.where(fits.lights[:, 0] > 0, 1 - unexplained / (total + 1e-9), 0)
    strain = warps.squared_displacement(warps.to_parameters(_WIDEN @ fits.warps))
    best = np.argmax(likeness - STIFFNESS * strain)
    if likeness[best] == 0:
        return frame, 0.0
    warp = _FROM_CENTRED @ fits.warps[best] @ _TO_CENTRED
    return composed(patch_frame, warp), float(likeness[best])


def likeliest(grey: Array) -> list[Array]:
    """The frame at each size that the model explains best, likeliest first.

    This finds faces under light so hard that the cascade sees none.
    """
    basis, weights = _model(BANDS[0])[0], _weights().astype(np.float32)
    norms = np.sqrt(np.tensordot(basis**2, weights, 2))
    found = []
    for width in SCANNED_WIDTHS * min(grey.shape):
        size = tuple(round(side * WIDTH / width) for side in grey.shape[::-1])
        if width < WIDTH or size[0] < WIDTH or size[1] < HEIGHT:
            continue
        contrast = _contrast(Picture(grey, 1).resized(size).pixels, BANDS[0])
        # The basis is orthogonal under the weights, so its images' shares simply add up.
        parts = np.array([_correlated(contrast, image * weights) for image in basis])
        explained = np.tensordot(norms**-2, parts**2, 1) * (parts[0] > 0)
        _, share, _, (x, y) = cv2.minMaxLoc(explained / (_correlated(contrast**2, weights) + 1))
        found.append((share, frame_of_box(np.multiply((x, y, WIDTH, HEIGHT), width / WIDTH))))
    return [frame for _, frame in sorted(found, key=lambda pair: -pair[0])]


def _correlated(image: Array, kernel: Array) -> Array:
    return cv2.matchTemplate(image, kernel, cv2.TM_CCORR)


def _contrast(patch: Array, band: Band) -> Array:
    """A band of the log image, evened out so that shadowed features count as much as lit ones."""
    log = np.log(patch / (patch[_FACE].mean() + 1e-9) + 0.15)
    detail = cv2.GaussianBlur(log, (0, 0), band[0]) - cv2.GaussianBlur(log, (0, 0), band[1])
    energy = detail * detail
    return detail / np.sqrt(cv2.GaussianBlur(energy, (0, 0), 3) + 0.3 * energy[_FACE].mean() + 1e-6)


@functools.cache
def _weights() -> Array:
    """(HEIGHT, WIDTH): nothing for the outline, and little for the mouth, which moves."""
    x, y = warps.pixel_centres((HEIGHT, WIDTH)).T
    inside = (4 * (1 - x**2 - 0.55 * (y + 0.2).clip(0) ** 2)).clip(0, 1)
    return (inside * np.interp(y, (0.15, 0.45), (1, 0.5))).reshape(HEIGHT, WIDTH)


@functools.cache
def _model(band: Band) -> tuple[Array, Template]:
    """The (BASES, HEIGHT, WIDTH) basis, whose first image is a positive face, and its template."""
    images = np.array([_contrast(patch, band)[_FACE] for patch in _average_head_patches()])
    weighted = (images * np.sqrt(_weights())).reshape(len(images), -1)
    mixes = np.linalg.eigh(weighted @ weighted.T).eigenvectors.T[::-1][:BASES]
    mixes[0] *= np.sign(mixes[0].sum())
    basis = np.tensordot(mixes, images, 1).astype(np.float32)
    return basis, Template.of(basis, 1, _weights(), _SIMILARITY)


@functools.cache
def _average_head_patches() -> Array:
    head = heads.Head(mean_shape(), texture_variations()[0])
    lights = heads.direction(*np.meshgrid(AZIMUTHS, ELEVATIONS)).reshape(-1, 3)
    pose = np.array([0, 0, 0, 0, 0, np.log(ZOOM)])
    skin = dataclasses.replace(heads.PHONG, ambient=0.15)
    patches = heads.render(heads.Surface(head.shape), head.albedo, pose, lights, PATCH_SIZE, skin)
    # The skin continues outward, so that the edge of the template is no feature.
    covered = heads.rasterise_head(head.shape, pose, PATCH_SIZE).coverage
    spread = (1 - covered) / (cv2.GaussianBlur(covered, (0, 0), 3) + 1e-3)
    return np.array([patch + spread * cv2.GaussianBlur(patch, (0, 0), 3) for patch in patches])
