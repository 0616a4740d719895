"""The published method's parameters. Imports no NumPy, so that `--help` can show the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The symbols are Hamm and Lee's. Intensities are relative to an image's root mean square."""

    bases: int = 5
    """d, the dimension of a person's subspace."""
    noise: float = 0.1
    """Standard deviation of a pixel's noise: the scale of Psi."""
    warp_prior: float = 5.0
    """lambda, the price of moving one pixel by half the crop's side."""
    basis_prior: float = 0.2
    """eta, the weight of the Gaussian-process prior on each basis image."""
    radius: float = 1.0
    """r, the length of that prior's RBF covariance, in pixels."""
    levels: int = 2
    """Depth of the registration pyramid."""
    max_rounds: int = 30
    tolerance: float = 1e-3
    """Learning has converged when a round lowers the cost by less than this fraction."""
