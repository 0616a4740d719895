"""The one real scanned head among the test data, on the template."""

import numpy as np
import trimesh
from PIL import Image

from facesub.heads.building import scanned_head
from facesub.heads.resampling import Mesh


def load_scan(data):
    folder = data / "head-scan"
    mesh = trimesh.load_mesh(folder / "LeePerrySmith.glb", process=False)
    colour_map = np.asarray(Image.open(folder / "Map-COL.jpg").convert("RGB"))
    return scanned_head(Mesh(mesh.vertices, mesh.faces), mesh.visual.uv, colour_map)
