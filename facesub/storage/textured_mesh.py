"""Writing a head as a mesh that Blender and MeshLab open."""

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from facesub.heads import COLUMNS, ROWS, TRIANGLES, Head


def write_mesh(path: Path, head: Head) -> None:
    """One file, with y up and the nose along +z.

    A .glb is in metres and holds a texture image. An .obj or .ply is in millimetres and has a
    colour at each vertex, which is the same detail.
    """
    colours = np.rint(255 * head.texture).astype(np.uint8)
    if path.suffix == ".glb":
        mesh = trimesh.Trimesh(head.shape / 1000, TRIANGLES, visual=_mapped(colours), process=False)
        mesh.export(path, include_normals=True)
    else:
        trimesh.Trimesh(head.shape, TRIANGLES, vertex_colors=colours, process=False).export(path)


def _mapped(colours: np.ndarray) -> trimesh.visual.TextureVisuals:
    """The template is a grid, so each point has a pixel of its own."""
    rows, columns = np.indices((ROWS, COLUMNS)).reshape(2, -1) + 0.5
    skin = trimesh.visual.material.PBRMaterial(
        baseColorTexture=Image.fromarray(colours.reshape(ROWS, COLUMNS, 3)),
        metallicFactor=0.0,
        roughnessFactor=0.7,
    )
    return trimesh.visual.TextureVisuals(
        np.column_stack([columns / COLUMNS, 1 - rows / ROWS]), skin
    )
