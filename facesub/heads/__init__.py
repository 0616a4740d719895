"""3D heads on one face template: morphable models, cameras, shadows and shading."""

from facesub.heads.builtin import builtin_heads
from facesub.heads.camera import (
    FRAME_MM,
    FRONTAL,
    camera_matrix,
    direction,
    pose_of,
    project,
    rotation,
    view_direction,
)
from facesub.heads.model import LUMINANCE, Head, HeadModel
from facesub.heads.raster import rasterise_head
from facesub.heads.rendering import render
from facesub.heads.rigs import DOME, DOME_REFERENCE_VIEW, YALE, Rig
from facesub.heads.shading import LAMBERTIAN, PHONG, SKIN, Reflectance, harmonics, shade
from facesub.heads.surface import Surface, normals
from facesub.heads.template import COLUMNS, LANDMARKS, MIRROR, POINTS, ROWS, TRIANGLES
from facesub.heads.truth import true_head

__all__ = [
    "COLUMNS",
    "DOME",
    "DOME_REFERENCE_VIEW",
    "FRAME_MM",
    "FRONTAL",
    "LAMBERTIAN",
    "LANDMARKS",
    "LUMINANCE",
    "MIRROR",
    "PHONG",
    "POINTS",
    "ROWS",
    "SKIN",
    "TRIANGLES",
    "YALE",
    "Head",
    "HeadModel",
    "Reflectance",
    "Rig",
    "Surface",
    "builtin_heads",
    "camera_matrix",
    "direction",
    "harmonics",
    "normals",
    "pose_of",
    "project",
    "rasterise_head",
    "render",
    "rotation",
    "shade",
    "true_head",
    "view_direction",
]
