"""Images of a head: the camera, the shading and the raster put together."""

import numpy as np

from facesub.heads.camera import rotation, view_direction
from facesub.heads.raster import rasterise_head
from facesub.heads.shading import LAMBERTIAN, Reflectance, shade
from facesub.heads.surface import Surface
from facesub.records import Array


def render(
    surface: Surface,
    albedo: Array,
    pose: Array,
    lights: Array,
    size: tuple[int, int],
    reflectance: Reflectance = LAMBERTIAN,
) -> Array:
    """Linear (lights, ..., height, width) crops for a (points,) or (channels, points) albedo.

    `lights` are (lights, 3) unit vectors in the camera's axes, as a dataset's labels hold them.
    """
    own_lights = np.asarray(lights) @ rotation(pose)
    radiance = shade(surface, albedo, own_lights, reflectance, view_direction(pose))
    return rasterise_head(surface.points, pose, size).draw(radiance)
