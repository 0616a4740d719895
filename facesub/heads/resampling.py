"""Finding the template's points on a mesh of any topology.

The built-in model is fitted to the mesh, which settles where each feature is. What the model
cannot express is then made up by moving its points onto the mesh's surface.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from facesub.errors import DataError
from facesub.heads.alignment import IN_FRAME, Similarity, similarity_motions
from facesub.heads.builtin import builtin_heads
from facesub.heads.camera import pose_of, rotation
from facesub.heads.raster import rasterise
from facesub.heads.surface import normals
from facesub.heads.template import COLUMNS, LANDMARKS, ROWS
from facesub.records import Array

# Only skin that one of these views sees counts, which leaves out gums and the backs of eyeballs.
VIEWS = ((0, 0), (55, 0), (-55, 0), (0, -45))
VIEW_MM = 280
SAMPLE_MM = 0.6
# One round of the fit each: the distance in millimetres beyond which a match is not believed.
REACHES = (20, 15, 10, 8, 6, 5, 4, 3, 3, 2, 2, 2, 2, 2)
FITTED_POINTS = np.s_[::3]
SURFACE_ERROR_MM = 2.5
LANDMARK_ERROR_MM = 0.25
WORST_MISFIT_MM = 1.5
# The fit can shrink onto any smooth patch, but its normals then stray: by 26 degrees or more on
# average, where real faces give about 10.
WORST_TILT_DEGREES = 18


@dataclass(frozen=True)
class Mesh:
    vertices: Array
    """(vertices, 3) in any unit. Without landmarks, y must be up and the nose point along z."""
    triangles: Array
    landmarks: Mapping[str, int] = field(default_factory=dict)
    """Vertex numbers under the template's names. Fewer than four are ignored."""

    def __post_init__(self) -> None:
        vertices, triangles = self.vertices, self.triangles
        if vertices.shape[1:] != (3,) or triangles.shape[1:] != (3,) or not len(triangles):
            raise DataError("not a mesh of triangles in three dimensions")
        used = np.array([triangles.min(), triangles.max(), *self.landmarks.values()])
        if triangles.dtype.kind not in "iu" or used.min() < 0 or used.max() >= len(vertices):
            raise DataError("the mesh refers to vertices that it does not have")
        if not np.isfinite(vertices).all():
            raise DataError("the mesh holds NaN or infinite values")
        if not np.ptp(vertices, axis=0).all():
            raise DataError("the mesh is flat")


@dataclass(frozen=True)
class Resampling:
    shape: Array
    """(points, 3) the mesh on the template, in millimetres."""
    placement: Similarity
    """From the mesh's coordinates to the template's."""
    corners: Array
    weights: Array
    """(3, points) each: the mesh's vertices round each point, and their barycentric weights."""

    def sample(self, values: Array) -> Array:
        """(..., vertices, channels) values of the mesh as (..., points, channels)."""
        return np.einsum("...cpk,cp->...pk", values[..., self.corners, :], self.weights)


def resample(mesh: Mesh) -> Resampling:
    """Where the mesh ends short of the template, the fitted built-in head continues it."""
    known = mesh.landmarks if len(set(mesh.landmarks.values())) >= 4 else {}
    points = np.array([LANDMARKS[name] for name in known], int)
    marks = mesh.vertices[list(known.values())]
    mean = builtin_heads().shape.mean
    rough = Similarity.between(marks, mean[points]) if known else _placed_by_nose(mesh, mean)
    placed = rough(mesh.vertices)
    corners, weights = _outer_skin(placed, mesh.triangles)
    skin = KDTree(np.einsum("csk,cs->sk", placed[corners], weights), balanced_tree=False)

    fitted = _fitted(skin, points, rough(marks))
    shape = _onto_skin(fitted, skin)
    nearest = skin.query(shape)[1]
    exact = Similarity.between(shape[IN_FRAME], mean[IN_FRAME])
    misfit = np.percentile(skin.query(fitted[IN_FRAME])[0], 80)
    cosines = (normals(exact(shape)) * normals(mean)).sum(axis=1)[IN_FRAME].clip(-1, 1)
    if misfit > WORST_MISFIT_MM or np.degrees(np.arccos(cosines)).mean() > WORST_TILT_DEGREES:
        raise DataError("the mesh does not look like a face with y up and its nose along z")
    placement = Similarity(rough.linear @ exact.linear, exact(rough.shift))
    return Resampling(exact(shape), placement, corners[:, nearest], weights[:, nearest])


def _placed_by_nose(mesh: Mesh, mean: Array) -> Similarity:
    """Put the mesh's foremost point on the nose's tip, at the scale that fits best."""
    vertices = mesh.vertices
    # A bust's chest may reach farther forward than its nose.
    upper = vertices[vertices[:, 1] >= vertices[:, 1].min() + 0.3 * np.ptp(vertices[:, 1])]
    tip, target = upper[upper[:, 2].argmax()], mean[LANDMARKS["nose_tip"]]
    tree, face = KDTree(vertices), mean[IN_FRAME][::10] - target
    scales = np.geomspace(120, 900, 40) / np.ptp(vertices, axis=0).max()
    scale = min(scales, key=lambda scale: scale * tree.query(tip + face / scale)[0].mean())
    return Similarity(scale * np.eye(3), target - scale * tip)


def _outer_skin(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """(3, samples) corners and weights of dense samples of the surface that shows from outside."""
    side = round(VIEW_MM / SAMPLE_MM)
    # Files disagree on which way round a triangle's corners go.
    two_sided = np.concatenate([triangles, triangles[:, ::-1]])
    corners, weights = [], []
    for view in VIEWS:
        turned = (vertices - (0, 0, -40)) @ rotation(pose_of(*view)).T
        raster = rasterise(turned * (1, -1, 1) / SAMPLE_MM + side / 2, two_sided, (side, side))
        hit = raster.weights.any(axis=0)
        corners.append(raster.corners[:, hit])
        weights.append(raster.weights[:, hit])
    if not any(part.size for part in corners):
        raise DataError("the mesh has no surface")
    return np.hstack(corners), np.hstack(weights)


def _fitted(skin: KDTree, points: Array, marks: Array) -> Array:
    """The likeliest built-in shape near the skin and with `points` near `marks`."""
    model = builtin_heads().shape
    basis = np.concatenate([model.modes, similarity_motions(model.mean)])
    prior = np.diag(np.arange(len(basis)) < len(model)).astype(float)
    at_marks = basis[:, points].reshape(len(basis), -1) / LANDMARK_ERROR_MM
    to_marks = (marks - model.mean[points]).ravel() / LANDMARK_ERROR_MM
    some = np.ascontiguousarray(basis[:, FITTED_POINTS])
    shape = model.mean
    for reach in REACHES:
        outward = normals(shape)[FITTED_POINTS]
        distance, nearest = skin.query(shape[FITTED_POINTS], eps=0.2)
        trust = 1 / (1 + (distance / reach) ** 2) / (SURFACE_ERROR_MM * reach / REACHES[-1])
        rows = np.einsum("kpc,pc->kp", some, outward) * trust
        gaps = ((skin.data[nearest] - model.mean[FITTED_POINTS]) * outward).sum(axis=1) * trust
        coefficients = np.linalg.lstsq(
            rows @ rows.T + at_marks @ at_marks.T + prior, rows @ gaps + at_marks @ to_marks
        )[0]
        shape = model.mean + np.tensordot(coefficients.astype(np.float32), basis, 1)
    return shape


def _onto_skin(shape: Array, skin: KDTree) -> Array:
    """Move points along their normals onto the skin, smoothly at first and then in detail."""
    for blur, reach in ((4, 8), (2, 4), (1, 2), (0.5, 1.5)):
        outward = normals(shape)
        offset = skin.data[skin.query(shape)[1]] - shape
        gap = (offset * outward).sum(axis=1)
        # Over a hole, or past the mesh's edge, the nearest skin lies to one side.
        aside = np.linalg.norm(offset - gap[:, None] * outward, axis=1)
        trust = np.exp(-((aside / reach) ** 2) - (gap / (3 * reach)) ** 2)
        moves, support = (
            gaussian_filter(values.reshape(ROWS, COLUMNS, -1), (blur, blur, 0))
            for values in ((trust * gap)[:, None] * outward, trust)
        )
        shape = shape + (moves / (support + 0.05)).reshape(-1, 3)
    return shape
