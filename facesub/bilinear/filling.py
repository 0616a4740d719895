"""Push-pull interpolation, which fills holes with ever coarser averages of what is known."""

import cv2
import numpy as np

from facesub.records import Array


def push_pull(images: Array, known: Array) -> Array:
    """(..., height, width) images, filled smoothly where (height, width) `known` is below one."""
    height, width = known.shape
    known = known.astype(np.float32)
    flat = np.asarray(images, np.float32).reshape(-1, height, width)
    return np.array([_filled(image * known, known) for image in flat]).reshape(images.shape)


def _filled(weighted: Array, known: Array) -> Array:
    if known.size == 1 or known.min() > 0.999:
        return weighted / np.maximum(known, 1e-12)
    coarse, coarse_known = cv2.pyrDown(weighted), cv2.pyrDown(known)
    # A coarse pixel stands for four fine ones, so one of them is enough to know it.
    boost = 1 / np.maximum(coarse_known, 0.25)
    coarse = _filled(coarse * boost, coarse_known * boost)
    return weighted + (1 - known) * cv2.pyrUp(coarse, dstsize=known.shape[::-1])
