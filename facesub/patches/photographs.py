"""The photographs that a gallery keeps, so that its model can be learned again without anyone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from facesub.faces import rows_by_subject
from facesub.patches.features import resized, working_shape
from facesub.records import Array, Bytes, Texts


@dataclass(frozen=True)
class Photographs:
    subjects: Annotated[Texts, "photographs"]
    roots: Annotated[Bytes, "photographs height width"]
    """255 times the square root of luminance, so that a byte keeps the detail in shadows."""

    @classmethod
    def of(cls, subjects: Array, images: Array) -> "Photographs":
        images = resized(images, working_shape(images.shape[1:]))
        return cls(subjects, np.rint(255 * np.sqrt(images.clip(0, 1))).astype(np.uint8))

    @classmethod
    def joined(cls, parts: Sequence["Photographs"]) -> "Photographs":
        subjects, roots = [part.subjects for part in parts], [part.roots for part in parts]
        return cls(np.concatenate(subjects), np.concatenate(roots))

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, rows: Array | slice | list[int]) -> "Photographs":
        return Photographs(self.subjects[rows], self.roots[rows])

    @property
    def images(self) -> Array:
        return np.square(self.roots / np.float32(255))

    def without(self, people: set[str]) -> "Photographs":
        return self[np.array([subject not in people for subject in self.subjects], bool)]

    def distinct(self) -> "Photographs":
        """Without repeats, which come of merging galleries that had one background."""
        keys = zip(self.subjects, map(np.ndarray.tobytes, self.roots), strict=True)
        return self[np.array(list({key: row for row, key in enumerate(keys)}.values()), int)]

    def sample(self, most: int) -> "Photographs":
        """Up to `most`, from many people, and several of each so that they show the noise."""
        if len(self) <= most:
            return self
        random = np.random.default_rng(0)
        people = rows_by_subject(self.subjects).values()
        turns = np.empty(len(self))
        for rows, place in zip(people, random.random(len(people)), strict=True):
            turns[rows] = random.permutation(len(rows)) // 4 + place
        return self[np.sort(np.argsort(turns, kind="stable")[:most])]
