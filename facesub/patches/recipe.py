"""The parts of the default method. A gallery stores the ones that made it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Every part is on by default. The ablation turns them off one at a time."""

    aligned: bool = True
    """Compare faces after registration."""
    as_cropped: bool = True
    """Also compare them as they came, since harsh light can mislead the registration."""
    shifts: bool = True
    fine_level: bool = True
    coarse_level: bool = True
    mirrored: bool = True
    turned: bool = True
    noise_model: bool = True
    light_model: bool = True
