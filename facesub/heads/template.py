"""The face template: one grid of points that every head shares, from ear to ear, brow to throat.

Point `row * COLUMNS + column` is the same spot on every face. Rows run down the face and columns
to the image's right, so any per-point array reshapes to a (ROWS, COLUMNS) picture of the face.
"""

import functools

import numpy as np

from facesub.records import Array


def _graded(knots: dict[int, float]) -> Array:
    return np.interp(np.arange(max(knots) + 1), list(knots), list(knots.values()))


# The grid is finest at the eyes, nostrils and lips. Both tables map an index to millimetres.
_HALF = _graded({0: 0, 16: 19, 24: 31.5, 32: 45, 38: 62, 42: 84, 45: 115})
ACROSS = np.concatenate([-_HALF[:0:-1], _HALF])
"""Each column's x on the average face, until the columns wrap round the cheeks."""
HEIGHT = _graded(
    {0: 95, 9: 64, 20: 44, 30: 33, 39: 23, 54: 1.5, 70: -14.5, 80: -27, 88: -36, 96: -46}
    | {104: -66, 111: -87}
)
"""Each row's y on the average face."""

ROWS, COLUMNS = len(HEIGHT), len(ACROSS)
POINTS = ROWS * COLUMNS
MIRROR = np.arange(POINTS).reshape(ROWS, COLUMNS)[:, ::-1].ravel()
"""Each point's twin on the other side of the face."""


def _point(across: float, height: float) -> int:
    return int(np.abs(HEIGHT - height).argmin() * COLUMNS + np.abs(ACROSS - across).argmin())


_MIDLINE = {
    "nose_root": 35,
    "nose_tip": 1.5,
    "nose_base": -14.5,
    "upper_lip": -27,
    "mouth": -36,
    "lower_lip": -46,
    "chin": -78,
}
_PAIRED = {
    "eye": (31.5, 33),
    "eye_inner": (19, 30),
    "eye_outer": (45, 32),
    "nose_wing": (17.8, -7),
    "mouth_corner": (25.2, -37),
}
LANDMARKS = {name: _point(0, height) for name, height in _MIDLINE.items()} | {
    f"{side}_{name}": _point(sign * across, height)
    for name, (across, height) in _PAIRED.items()
    for side, sign in (("left", -1), ("right", 1))
}
"""Point numbers by name. Left and right are the image's."""


@functools.cache
def grid_triangles(rows: int, columns: int) -> Array:
    """(triangles, 3) corners, anticlockwise from the front, and symmetric about the midline."""
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    on_left = np.arange(columns - 1) < (columns - 1) // 2
    corners = np.where(on_left, [[a, b, c], [a, c, d]], [[a, b, d], [b, c, d]])
    return corners.transpose(2, 3, 0, 1).reshape(-1, 3)


TRIANGLES = grid_triangles(ROWS, COLUMNS)
