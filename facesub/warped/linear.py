"""The subspace that best spans images as they stand (Hamm and Lee, section 4.4)."""

import numpy as np

from facesub.records import Array


def principal_images(images: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` orthonormal images that best span (n, h, w) `images`: their singular vectors.

    Also returns the fraction of the images' energy along each. Directions that hold nothing but
    rounding error are left out, and each image's strongest pixel is positive.
    """
    rows = images.reshape(len(images), -1).astype(np.float64)
    few = len(rows) < rows.shape[1]
    # The smaller Gram matrix gives the same vectors as an SVD, several times sooner.
    energies, vectors = np.linalg.eigh(rows @ rows.T if few else rows.T @ rows)
    kept = np.flatnonzero(energies > 1e-10 * energies[-1])[::-1][:count]
    vectors = vectors[:, kept].T
    if few:
        vectors = vectors @ rows / np.sqrt(energies[kept, None])
    peaks = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    basis = (vectors * np.sign(peaks)).reshape(len(kept), *images.shape[1:])
    return basis.astype(np.float32), energies[kept] / energies.sum()
