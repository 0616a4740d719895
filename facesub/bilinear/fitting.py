"""Fitting a head to one photograph, from coarse to fine (Lee et al., section 4.1)."""

from dataclasses import dataclass

import numpy as np

from facesub.bilinear.levels import Level
from facesub.bilinear.objective import POSE_SPREAD, Objective, Photograph, split
from facesub.bilinear.optimisers import Optimiser, levenberg_marquardt
from facesub.errors import DataError
from facesub.heads import Surface, pose_of, project
from facesub.heads.template import ACROSS, HEIGHT
from facesub.records import Array

OVAL_MM = (58, 70)
"""Half the width and height of the face. Points beyond count less: they may show hair."""
OUTLIER = 2
"""A residual of this many times the upper quartile halves a point's weight."""
ROBUST_STRIDE = 2
"""On coarser levels a large residual means misalignment, and must keep its pull."""
START_YAWS = (0, -25, 25)
FIRST_MODES = 10
"""Shape and texture modes that are free while the starting poses compete."""
FULL_DETAIL_PIXELS = 56
"""A narrower crop has no use for every point of the template."""
MIN_SHARE_SEEN = 0.2
MAX_DISTANCE = 0.25
MAX_DEVIATIONS = 5


@dataclass(frozen=True)
class Fit:
    pose: Array
    """gamma, (6,), as `facesub.heads.camera` defines it."""
    shape_coefficients: Array
    """alpha of Eq. 8, in standard deviations."""
    texture_coefficients: Array
    """beta, likewise."""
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
    distance: float
    """Eq. 9 squared, relative to the samples' squared norm."""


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
    if not (final.distance < MAX_DISTANCE and np.abs(parameters[:6]).max() < MAX_DEVIATIONS):
        raise DataError("the fit diverged: no head explains this image; is it a face crop?")
    pose, alpha, beta = split(parameters, modes)
    positions = project(final.shape.T, pose, objective.photograph.size)[:, :2].T
    brightness = np.linalg.norm(objective.photograph.sample(positions)[0] * objective.weights)
    return Fit(
        pose=pose,
        shape_coefficients=alpha,
        texture_coefficients=beta,
        shape=whole.shape(alpha),
        texture=whole.texture(beta),
        bases=whole.bases.at(alpha),
        light=brightness * final.light,
        visible=np.isin(np.arange(whole.textures.shape[1]), objective.points),
        distance=final.distance,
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


def objective_at(
    image: Array, whole: Level, level: Level, parameters: Array, shape_modes: int
) -> Objective:
    """The cost over those points of `level` that are in view with these parameters."""
    pose, alpha, _ = split(parameters, shape_modes)
    shape, photograph = whole.shape(alpha), Photograph.at(image, level.stride)
    positions = project(shape, pose, photograph.size)[:, :2]
    inside = ((positions >= 0) & (positions <= np.subtract(photograph.size, 1))).all(axis=1)
    seen = level.thinned(inside & Surface(shape).visible(pose))
    if seen.mean() < MIN_SHARE_SEEN:
        raise DataError("the fit diverged: the head left the image; is it a face crop?")
    points = np.flatnonzero(seen)
    rim = np.hypot(ACROSS / OVAL_MM[0], HEIGHT[:, None] / OVAL_MM[1]).ravel()
    weights = level.thinned(1 / np.sqrt(1 + rim**8))[points].astype(np.float32)
    plain = Objective(level, photograph, points, weights, shape_modes)
    if level.stride > ROBUST_STRIDE:
        return plain
    errors = plain.evaluate(parameters).residual / weights
    scale = OUTLIER * np.quantile(np.abs(errors), 0.75) + 1e-9
    return Objective(level, photograph, points, weights / np.hypot(1, errors / scale), shape_modes)
