"""Datasets of noise with chosen labels, for tests that never look at a face."""

import numpy as np

from facesub import storage
from facesub.faces import Crop, Dataset, Labels, grey_chroma


def faces_of(subjects, seed=0, **labels):
    count = len(subjects)
    images = np.random.default_rng(seed).random((count, 10, 8), np.float32)
    known = Labels.of([f"{row}.png" for row in range(count)], subject=subjects, **labels)
    return Dataset(Crop(8, 10), known, images, grey_chroma(count))


def saved(path, record):
    storage.save(path, record, storage.Provenance.of("crop"))
    return path
