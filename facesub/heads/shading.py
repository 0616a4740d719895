"""How bright each point of a head is under distant lights."""

from dataclasses import dataclass

import cv2
import numpy as np

from facesub.heads.surface import Surface
from facesub.records import Array

TOWARD_CAMERA = np.array([0.0, 0.0, 1.0])
SCATTER_POINTS = 7


@dataclass(frozen=True)
class Reflectance:
    specular: float = 0.0
    """Peak of the Phong highlight, where a white matt surface gives 1. Zero is Lambertian."""
    shininess: float = 10.0
    """Phong's exponent."""
    ambient: float = 0.0
    """Light that reaches every point alike, as a share of the lamp's."""
    scatter: float = 0.0
    """The share of diffuse light that comes by way of the skin nearby, and so enters shadows."""
    cast_shadows: bool = True


LAMBERTIAN = Reflectance()
PHONG = Reflectance(specular=0.1)
SKIN = Reflectance(specular=0.12, shininess=5, ambient=0.025, scatter=0.25)
"""Tuned to the average of people 21 to 39 of the Extended Yale B under its 64 lights."""


def shade(
    surface: Surface,
    albedo: Array,
    lights: Array,
    reflectance: Reflectance = LAMBERTIAN,
    view: Array = TOWARD_CAMERA,
) -> Array:
    """Linear radiance (lights, ..., points) from a (points,) or (channels, points) albedo.

    `lights` (lights, 3) and `view` (3,) are unit vectors away from the head, in its own axes.
    """
    lights, view = np.asarray(lights, np.float32), np.asarray(view, np.float32)
    cosine = lights @ surface.normals.T
    lit = surface.unshadowed(lights) if reflectance.cast_shadows else np.float32(1)
    per_channel = (len(lights), *[1] * (albedo.ndim - 1), -1)
    diffuse = cosine.clip(0) * lit
    if reflectance.scatter:
        for grid in diffuse.reshape(len(lights), -1, surface.columns):
            grid += reflectance.scatter * (cv2.GaussianBlur(grid, (0, 0), SCATTER_POINTS) - grid)
    radiance = albedo * (diffuse + reflectance.ambient).reshape(per_channel)
    if reflectance.specular:
        mirrored = 2 * cosine * (surface.normals @ view) - (lights @ view)[:, None]
        # The floor keeps the power clear of denormal numbers, which are slow.
        lobe = mirrored.clip(1e-9 ** (1 / reflectance.shininess)) ** reflectance.shininess
        # The highlight fades toward the attached shadow instead of ending in a step.
        highlight = reflectance.specular * lobe * lit * (5 * cosine).clip(0, 1)
        radiance += highlight.reshape(per_channel)
    return radiance


def harmonics(normals: Array) -> Array:
    """(9, points) irradiance under the first nine spherical harmonics of light (Basri and Jacobs).

    Times the albedo, these are the nine harmonic images.
    """
    x, y, z = normals.T
    linear, quadratic = np.sqrt(np.pi / 3), np.sqrt(15 * np.pi) / 8
    return np.array(
        [
            np.full_like(x, np.sqrt(np.pi) / 2),
            *(linear * axis for axis in (x, y, z)),
            *(quadratic * product for product in (x * y, x * z, y * z, (x * x - y * y) / 2)),
            quadratic * (3 * z * z - 1) / np.sqrt(12),
        ],
        normals.dtype,
    )
