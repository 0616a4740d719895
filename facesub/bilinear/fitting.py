"""Fitting a head to one photograph, from coarse to fine (Lee et al., section 4.1)."""

from dataclasses import dataclass

import cv2
import numpy as np

from facesub.bilinear.levels import Level
from facesub.bilinear.objective import POSE_SPREAD, Evaluation, Objective, split
from facesub.bilinear.optimisers import Optimiser, levenberg_marquardt
from facesub.bilinear.visibility import objective_at
from facesub.errors import DataError
from facesub.heads import COLUMNS, POINTS, ROWS, pose_of
from facesub.records import Array

START_YAWS = (0, -25, 25)
FIRST_MODES = 10
"""Shape and texture modes that are free while the starting poses compete."""
FULL_DETAIL_PIXELS = 56
"""A narrower crop has no use for every point of the template."""
MIN_LIKENESS = 0.45
MAX_DEVIATIONS = 5
"""Of any pose parameter from its prior."""
FEATURE_POINTS = (1.5, 6)
"""The blurs between which lie a face's features, and neither its pores nor its broad shading."""


@dataclass(frozen=True)
class Fit:
    pose: Array
    """gamma, (6,), as `facesub.heads.camera` defines it."""
    shape: Array
    """(points, 3) millimetres."""
    texture: Array
    """(points,): the synthesised diffuse texture t_s."""
    bases: Array
    """(bases, points): this shape's texture-free illumination bases R."""
    light: Array
    """(bases,): the photograph is about `texture * (light @ bases)`."""
    visible: Array
    """(points,) mask of the points that the photograph shows."""
    likeness: float
    """The correlation between the features of the photograph and of the fitted head."""


def fit_head(image: Array, levels: list[Level], optimiser: Optimiser = levenberg_marquardt) -> Fit:
    """Find the pose, shape and texture whose illumination subspace is nearest to a crop (Eq. 9).

    `levels` come from `pyramid`. A fit that ends on no plausible face raises DataError.
    """
    if not np.ptp(image) > 0:
        raise DataError("has one constant value, so no head can be fitted to it")
    whole, modes = levels[0], len(levels[0].shapes) - 1
    parameters = starting_point(image, levels)
    for level in reversed(levels if min(image.shape) >= FULL_DETAIL_PIXELS else levels[1:]):
        objective = objective_at(image, whole, level, parameters, modes)
        parameters = optimiser(objective, parameters).parameters

    objective = objective_at(image, whole, whole, parameters, modes)
    final = objective.evaluate(parameters)
    likeness = _likeness(objective, final)
    if not (likeness > MIN_LIKENESS and np.abs(parameters[:6]).max() < MAX_DEVIATIONS):
        raise DataError("the fit diverged: no head explains this image; is it a face crop?")
    pose, alpha, beta = split(parameters, modes)
    return Fit(
        pose=pose,
        shape=whole.shape(alpha),
        texture=whole.texture(beta),
        bases=whole.bases.at(alpha),
        light=final.brightness * final.light,
        visible=np.isin(np.arange(POINTS), objective.points),
        likeness=likeness,
    )


def starting_point(image: Array, levels: list[Level]) -> Array:
    """The best of a few quick coarse fits from different poses, which replace marked landmarks."""
    whole, coarse = levels[0], levels[-1]
    counts = len(whole.shapes) - 1, len(whole.textures) - 1
    shape_modes, texture_modes = (min(FIRST_MODES, count) for count in counts)
    rivals = []
    for yaw in START_YAWS:
        start = np.append(pose_of(yaw) / POSE_SPREAD, np.zeros(shape_modes + texture_modes))
        end = levenberg_marquardt(objective_at(image, whole, coarse, start, shape_modes), start)
        # Each pose brings other points into view, so the rivals are judged afresh.
        objective = objective_at(image, whole, coarse, end.parameters, shape_modes)
        rivals.append(objective.evaluate(end.parameters))
    best = min(rivals, key=lambda rival: rival.cost).parameters
    parameters = np.zeros(6 + sum(counts))
    parameters[: 6 + shape_modes] = best[: 6 + shape_modes]
    parameters[6 + counts[0] :][:texture_modes] = best[6 + shape_modes :]
    return parameters


def _likeness(objective: Objective, at: Evaluation) -> float:
    """Eq. 9 cannot tell a face from a blank wall, which some light explains nearly as well."""
    planes = np.zeros((POINTS, 3), np.float32)
    seen = at.samples[0]
    planes[objective.points] = np.column_stack([seen, seen - at.residual, objective.weights])
    fine, coarse = (
        cv2.GaussianBlur(planes.reshape(ROWS, COLUMNS, 3), (0, 0), blur).reshape(-1, 3)[
            objective.points
        ]
        for blur in FEATURE_POINTS
    )
    real, fitted = (fine[:, :2] - coarse[:, :2] * fine[:, 2:] / coarse[:, 2:]).T
    return float(real @ fitted / (np.linalg.norm(real) * np.linalg.norm(fitted) + 1e-12))
