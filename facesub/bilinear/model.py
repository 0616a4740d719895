"""The bilinear illumination model, or BIM (Lee et al., section 3.1)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from facesub.bilinear.stage import Stage
from facesub.bilinear.tensor import decompose
from facesub.errors import DataError
from facesub.records import Array, Bools, Floats

MODES, BASES = 20, 30
SLACK_MM = 0.4
"""In Eq. 6, a way of varying that moves the face by this much, RMS, is trusted by half."""


@dataclass(frozen=True)
class Bim:
    """Shape coefficients alpha give both a shape and the illumination bases of that shape."""

    KIND: ClassVar[str] = "BIM"

    people: Annotated[Floats, "people modes"]
    """U1: each measured person's alpha."""
    lights: Annotated[Floats, "lights bases"]
    """U2: each measured light's coefficients."""
    directions: Annotated[Floats, "lights 3"]
    shape_core: Annotated[Floats, "modes 10192 3"]
    """Z_s, in millimetres."""
    light_core: Annotated[Floats, "modes bases 10192"]
    """Z_w."""
    albedos: Annotated[Floats, "people 10192"]
    """Each person's diffuse texture t, which the tensor leaves out."""
    seen: Annotated[Bools, "10192"]
    """The points that were measured. The others were completed from each person's shape."""

    def __post_init__(self) -> None:
        if not (self.people.size and self.lights.size and self.seen.any()):
            raise DataError("the BIM is empty")

    def shape(self, alpha: Array) -> Array:
        """Eq. 3: (..., points, 3) from (..., modes)."""
        return np.tensordot(np.asarray(alpha, np.float32), self.shape_core, 1)

    def bases(self, alpha: Array) -> Array:
        """Eq. 4: R, (..., bases, points). Its first rows are the best smaller set of bases."""
        return np.tensordot(np.asarray(alpha, np.float32), self.light_core, 1)

    def coefficients(self, shapes: Array, slack: float = SLACK_MM) -> Array:
        """Eq. 6: the alpha (..., modes) nearest to (..., points, 3) shapes from any head model.

        Only measured points count. The solution is drawn toward the average person by the spread
        of the rows of U1 (Eq. 5), or a foreign shape would be matched by wild extrapolation.
        """
        core = self.shape_core[:, self.seen].reshape(len(self.shape_core), -1).astype(np.float64)
        mean, spread = self.people.mean(axis=0), np.atleast_2d(np.cov(self.people.T, bias=True))
        offsets = shapes[..., self.seen, :].reshape(*shapes.shape[:-2], -1) - mean @ core
        noise = slack**2 * core.shape[1] * np.eye(len(core))
        return mean + offsets @ core.T @ spread @ np.linalg.inv(core @ core.T @ spread + noise)


def build_bim(stage: Stage, modes: int | None = None, bases: int | None = None) -> Bim:
    """Decompose a stage's tensor, keeping `modes` for shape and `bases` for illumination.

    The defaults are the paper's, or as many as the stage has people and lights.
    """
    people, lights, points = stage.illumination.shape
    modes, bases = modes or min(MODES, people), bases or min(BASES, lights)
    if modes > people:
        raise DataError(f"{people} people are too few for {modes} shape modes")
    if bases > lights:
        raise DataError(f"{lights} lights are too few for {bases} illumination bases")
    parts = decompose(stage.shapes.reshape(people, -1), stage.illumination, modes, bases)
    return Bim(
        people=parts.people.astype(np.float32),
        lights=parts.lights.astype(np.float32),
        directions=stage.directions.astype(np.float32),
        shape_core=parts.shape_core.reshape(modes, points, 3).astype(np.float32),
        light_core=parts.light_core,
        albedos=stage.albedos,
        seen=stage.seen,
    )
