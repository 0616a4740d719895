"""Poses, and the weak-perspective camera that puts a head in the standard face frame.

Heads are in millimetres, with the origin near the nostrils. A pose is six numbers:

- yaw, pitch and roll in degrees, applied in that order. Positive angles turn the nose to the
  image's right, tip it down, and roll the head anticlockwise;
- a shift to the right and a shift up, in millimetres of the frame;
- the logarithm of the magnification, which stands for the distance to the camera.
"""

import numpy as np
import numpy.typing as npt

from facesub.records import Array

FRAME_MM = (110.5, 126.0)
"""Width and height of the frame. It puts the average eyes and mouth where CroppedYale has them."""

FRONTAL = np.zeros(6)


def pose_of(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Array:
    return np.array([yaw, pitch, roll, 0, 0, 0], float)


def rotation(pose: Array) -> Array:
    """The (3, 3) matrix R from head to camera axes. `directions @ R` goes back to the head's."""
    (cy, cp, cr), (sy, sp, sr) = np.cos(np.radians(pose[:3])), np.sin(np.radians(pose[:3]))
    yaw = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    pitch = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    roll = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return roll @ pitch @ yaw


def view_direction(pose: Array) -> Array:
    """The unit vector toward the camera, in the head's axes."""
    return rotation(pose)[2]


def camera_matrix(pose: Array, size: tuple[int, int]) -> Array:
    """The (3, 4) affine map from a head to pixel x, pixel y and nearness in millimetres.

    `size` is the crop's width and height. Every size spans the same frame.
    """
    matrix = np.column_stack([np.exp(pose[5]) * rotation(pose), [pose[3], pose[4], 0]])
    matrix[:2] *= (np.divide(size, FRAME_MM) * (1, -1))[:, None]
    matrix[:2, 3] += (np.array(size) - 1) / 2
    return matrix


def project(points: Array, pose: Array, size: tuple[int, int]) -> Array:
    """(..., 3) points of a head as (..., 3) pixel x, pixel y and nearness."""
    matrix = camera_matrix(pose, size).astype(np.result_type(points, np.float32))
    return points @ matrix[:, :3].T + matrix[:, 3]


def direction(azimuth: npt.ArrayLike, elevation: npt.ArrayLike) -> Array:
    """(..., 3) unit vectors from degrees. As in Yale B, positive azimuth is the image's left."""
    a, e = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([-np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)], axis=-1)
