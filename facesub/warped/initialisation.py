"""Where learning starts (step 1 of Hamm and Lee's algorithm)."""

from facesub.records import Array
from facesub.registration.gauss_newton import Template, register
from facesub.registration.warps import identity
from facesub.warped.linear import principal_images
from facesub.warped.settings import Settings


def first_guess(images: Array, settings: Settings) -> tuple[Array, Array]:
    """A (d, h, w) basis and (n, 3, 3) warps for normalised images."""
    aligned, warps = images, identity(len(images))
    for rank in (3, 3, 3, 4, 4):
        basis, _ = principal_images(aligned, min(rank, settings.bases))
        template = Template.of(basis, settings.levels)
        found = register(images, template, settings.warp_prior * settings.noise**2, warps)
        aligned, warps = found.aligned, found.warps
    return principal_images(aligned, settings.bases)[0], warps
