"""The one real scanned head among the test data, on the template."""

import numpy as np
import trimesh
from PIL import Image
from scipy.ndimage import map_coordinates

from facesub.heads.model import GAMMA, Head
from facesub.heads.resampling import Mesh, resample


def load_scan(data):
    folder = data / "head-scan"
    mesh = trimesh.load_mesh(folder / "LeePerrySmith.glb", process=False)
    colour_map = np.asarray(Image.open(folder / "Map-COL.jpg").convert("RGB"))
    resampling = resample(Mesh(mesh.vertices, mesh.faces))
    # This file's texture coordinates run from the colour map's top left.
    places = (resampling.sample(mesh.visual.uv)[:, ::-1] * colour_map.shape[:2] - 0.5).T
    planes = (colour_map.transpose(2, 0, 1) / 255) ** GAMMA
    texture = [map_coordinates(plane, places, order=1, mode="nearest") for plane in planes]
    return Head(resampling.shape.astype(np.float32), np.column_stack(texture).astype(np.float32))
