"""Head models on the template, from models on other meshes and from measured heads."""

from dataclasses import dataclass

import numpy as np

from facesub.errors import DataError
from facesub.faces import Modes
from facesub.heads.alignment import Similarity, aligned, without_pose
from facesub.heads.builtin import builtin_heads
from facesub.heads.model import GAMMA, LUMINANCE, HeadModel, principal_modes
from facesub.heads.resampling import Mesh, resample
from facesub.heads.template import MIRROR
from facesub.records import Array


@dataclass(frozen=True)
class MeshModel:
    """A linear model on its own mesh. Variations are (k, vertices, 3), for standard normal z."""

    mean: Mesh
    shape_variations: Array
    colours: Array | None = None
    """(vertices, 3) from 0 to 1, with a display's gamma."""
    colour_variations: Array | None = None

    def __post_init__(self) -> None:
        colours = None if self.colours is None else self.colours[None]
        for values in (self.shape_variations, colours, self.colour_variations):
            if values is None:
                continue
            if not len(values) or values.shape[1:] != self.mean.vertices.shape:
                raise DataError("its modes or colours do not fit its mesh")
            if not np.isfinite(values).all():
                raise DataError("its modes or colours hold NaN or infinite values")


def registered_model(shapes: Array, triangles: Array, colours: Array | None) -> MeshModel:
    """The statistics of (people, vertices, 3) meshes of one topology, each in any position."""
    moved = np.array([Similarity.between(shape, shapes[0])(shape) for shape in shapes])
    mean, variations = _spread(moved)
    return MeshModel(
        Mesh(mean, triangles), variations, *(() if colours is None else _spread(colours))
    )


def model_on_template(source: MeshModel, most: int | None = None) -> HeadModel:
    """The source with at most `most` modes, and with the built-in texture if it has none."""
    resampling = resample(source.mean)
    variations = resampling.sample(source.shape_variations) @ resampling.placement.linear
    shape = _shape_modes(resampling.shape, variations, most)
    if source.colours is None or source.colour_variations is None:
        return HeadModel(shape, builtin_heads().texture)
    colours = resampling.sample(source.colours).clip(0, 1)
    changes = resampling.sample(source.colour_variations) * GAMMA * colours ** (GAMMA - 1)
    return HeadModel(shape, _texture_modes(colours**GAMMA, changes, most))


def model_of_heads(shapes: Array, albedos: Array, most: int | None = None) -> HeadModel:
    """A model of (people, points, 3) shapes and (people, points) grey albedos on the template.

    Each head also counts in mirror image, since a stage holds few people. The albedos take the
    colour and the average brightness of the built-in heads.
    """
    if len(shapes) < 2:
        raise DataError("a head model needs at least two people")
    shapes = np.concatenate([shapes, shapes[:, MIRROR] * np.array([-1, 1, 1], np.float32)])
    albedos = np.concatenate([albedos, albedos[:, MIRROR]])
    prior = builtin_heads()
    moved = np.array([aligned(shape, prior.shape.mean) for shape in shapes])
    grey = prior.texture.mean @ LUMINANCE
    tint = prior.texture.mean / grey[:, None] * (grey.mean() / albedos.mean())
    return HeadModel(
        _shape_modes(*_spread(moved), most),
        _texture_modes(*_spread(albedos[..., None] * tint), most),
    )


def _spread(samples: Array) -> tuple[Array, Array]:
    """The samples' mean, and variations that have their covariance."""
    mean = samples.mean(axis=0)
    return mean, (samples - mean) / (len(samples) - 1) ** 0.5


def _shape_modes(mean: Array, variations: Array, most: int | None) -> Modes:
    modes = principal_modes(mean, without_pose(variations, mean), most)
    if not len(modes) or np.abs(modes.modes).max() < 0.01:
        raise DataError("all its heads have the same shape")
    return modes


def _texture_modes(mean: Array, variations: Array, most: int | None) -> Modes:
    """Meshes that were all given one colouring carry no albedo model."""
    modes = principal_modes(mean, variations, most)
    return modes if len(modes) else builtin_heads().texture
