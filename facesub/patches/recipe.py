"""The parts of the default method. A gallery stores the ones that made it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Every part is on by default. The ablation turns them off one at a time."""

    aligned: bool = True
    as_cropped: bool = True
    shifts: bool = True
    mirrored: bool = True
    turned: bool = True
    noise_model: bool = True
    light_model: bool = True
