"""From crops to codes: the part of the model that is the same for everyone in a gallery."""

import functools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from facesub.errors import DataError
from facesub.patches import features
from facesub.patches.alignment import align, template_of
from facesub.patches.noise import encode
from facesub.patches.recipe import Recipe
from facesub.records import Array, Floats, Halves
from facesub.registration.gauss_newton import Template
from facesub.registration.warps import Shape

COARSE_SHARE = 1 / 3


@dataclass(frozen=True)
class View:
    """One way of looking at a crop."""

    level: features.Level
    aligned: bool


def views_of(shape: Shape, recipe: Recipe) -> list[View]:
    """The finest level in each framing, then the coarse level if there is another."""
    levels = features.levels(shape)
    finest = levels[-1 if recipe.fine_level else 0]
    framings = [True] * recipe.aligned + [False] * recipe.as_cropped
    views = [View(finest, aligned) for aligned in framings]
    if recipe.coarse_level and finest != levels[0]:
        views.append(View(levels[0], recipe.aligned))
    return views


def framed(images: Array, views: list[View], template: Template) -> list[Array]:
    """(n, h, w) crops as each view frames them."""
    aligned = align(images, template) if any(view.aligned for view in views) else images
    return [aligned if view.aligned else images for view in views]


@dataclass(frozen=True)
class Encoder:
    recipe: Recipe
    height: int
    width: int
    outlines: Annotated[Floats, "24 32 32"]
    """The subspace to which every face is aligned."""
    whitening: Annotated[Halves, "views 42 128 48"]

    def __post_init__(self) -> None:
        shape = self.height, self.width
        if shape != features.working_shape(shape) or len(self.whitening) != len(self.views):
            raise DataError("the gallery's noise model does not fit its size")

    @functools.cached_property
    def views(self) -> list[View]:
        return views_of((self.height, self.width), self.recipe)

    @functools.cached_property
    def _template(self) -> Template:
        return template_of(self.outlines, (self.height, self.width))

    @functools.cached_property
    def _whitening(self) -> Array:
        return self.whitening.astype(np.float32)

    def framings(self, images: Array) -> list[Array]:
        """(n, h, w) crops of any size, as each view frames them."""
        resized = features.resized(images, (self.height, self.width))
        return framed(resized, self.views, self._template)

    def codes(self, framing: Array, view: int, reach: int = 0) -> Array:
        """(patches, shifts, n, dimensions)."""
        patches = features.cut(framing, self.views[view].level, reach)
        codes = encode(patches, self._whitening[view])
        return codes.reshape(len(codes), -1, len(framing), codes.shape[-1])

    def probe_codes(self, images: Array) -> list[Array]:
        """Each view's codes of (n, h, w) crops, at every shift."""
        reach = features.REACH * self.recipe.shifts
        return [self.codes(own, view, reach) for view, own in enumerate(self.framings(images))]

    @property
    def fine(self) -> bool:
        return self.views[0].level.fine

    @property
    def finest(self) -> list[int]:
        """The views of the finest level, one for each framing."""
        return [index for index, view in enumerate(self.views) if view.level == self.views[0].level]

    def combined(self, by_view: Array) -> Array:
        """(n, people) from (views, n, people). Each pair takes the framing that suits it better."""
        best = by_view[self.finest].max(axis=0)
        if len(self.finest) == len(self.views):
            return best
        return best + COARSE_SHARE * (by_view[-1] - best)
