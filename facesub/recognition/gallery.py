"""A gallery: all that recognition needs to know about the enrolled people."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from facesub.bilinear.fitted import FittedHeads
from facesub.errors import DataError
from facesub.faces import CONSTANT_IMAGE, Crop, Dataset
from facesub.patches.model import Model
from facesub.patches.photographs import Photographs
from facesub.recognition.scores import NO_MATCH
from facesub.records import Array, Bools, Bytes, Floats, Ints, Texts
from facesub.warped.settings import Settings


@dataclass(frozen=True)
class Learning:
    """How each warped subspace was reached."""

    costs: Annotated[Floats, "n steps"]
    """The MAP cost per pixel and image at the start and after each round; the last one repeats."""
    rounds: Annotated[Ints, "n"]
    stop_reasons: Annotated[Texts, "n"]


@dataclass(frozen=True)
class Eigenfaces:
    """Principal components of all enrolled images."""

    mean: Annotated[Floats, "height width"]
    components: Annotated[Floats, "components height width"]


@dataclass(frozen=True)
class Gallery:
    """Each row is an entry, and a person has one or more.

    The fields from `threshold` on have no rows. `keeping` makes them again when people come or go.
    """

    KIND: ClassVar[str] = "gallery"

    method: str
    crop: Crop
    subjects: Annotated[Texts, "n"]
    portraits: Annotated[Bytes, "n height width"]
    """One enrolled crop, scaled so that its brightest pixel is 255. Only pictures use it."""
    chroma: Annotated[Bytes, "n 32 32 2"]
    """The portrait's Cr and Cb."""
    bases: Annotated[Floats, "n bases height width"] | None = None
    """Each entry's subspace, as orthonormal images. Images of zeros pad a smaller subspace."""
    masks: Annotated[Bools, "n height width"] | None = None
    """The pixels that each subspace describes, if not all. Its bases are zero elsewhere."""
    learning: Learning | None = None
    heads: FittedHeads | None = None

    threshold: float = NO_MATCH
    """A match is accepted from this score up."""
    eigenfaces: Eigenfaces | None = None
    warping: Settings | None = None
    precision: Annotated[Floats, "height width"] | None = None
    """Each pixel's inverse noise variance, relative to `warping.noise`, if they differ."""
    enrolled: Photographs | None = None
    background: Photographs | None = None
    patches: Model | None = None
    """The default method's model, which is learned from `enrolled` and `background` alone."""

    def __post_init__(self) -> None:
        if not len(self):
            raise DataError("the gallery has nobody in it")
        if self.portraits.shape[1:] != (self.crop.height, self.crop.width):
            raise DataError("the gallery's images are not of its stated crop size")
        if self.patches is not None and len(self.patches.subspaces) != len(self):
            raise DataError("the gallery's model is not of as many people as it names")

    @classmethod
    def of(cls, method: str, faces: Dataset, rows: Any, **fields: Any) -> "Gallery":
        """A gallery with one entry for each of `rows`, which gives its subject and portrait."""
        images = faces.images[rows]
        brightest = images.max(axis=(1, 2), keepdims=True)
        portraits = np.rint(255 * images.clip(0) / np.maximum(brightest, 1e-12)).astype(np.uint8)
        subjects = faces.labels.subject[rows]
        return cls(method, faces.crop, subjects, portraits, faces.chroma[rows], **fields)

    def __len__(self) -> int:
        return len(self.subjects)

    def people(self) -> tuple[Array, Array]:
        """The people in order of first appearance, and each entry's index among them."""
        index = {subject: i for i, subject in enumerate(dict.fromkeys(self.subjects))}
        owners = np.array([index[subject] for subject in self.subjects], np.int32)
        return np.array(list(index), dtype=object), owners

    def subspaces(self) -> Array:
        """`bases`, for a method that needs them."""
        if self.bases is None:
            raise DataError("the gallery's bases are missing")
        return self.bases

    def photographs(self) -> tuple[Photographs, Photographs]:
        """`enrolled` and `background`, for the default method."""
        if self.enrolled is None or self.background is None:
            raise DataError("the gallery's photographs are missing")
        if list(dict.fromkeys(self.enrolled.subjects)) != list(self.subjects):
            raise DataError("the gallery's photographs are not of the people that it names")
        return self.enrolled, self.background


def is_constant(images: Array) -> Array:
    return np.ptp(images, axis=(1, 2)) == 0


def enrollable(faces: Dataset) -> Dataset:
    """The images that gave a crop. Each must show something, and have a subject."""
    faces = faces.usable()
    if not len(faces):
        raise DataError("has no usable image")
    for source in faces.labels.source[is_constant(faces.images)]:
        raise DataError(f"{source}: {CONSTANT_IMAGE}")
    for source in faces.labels.source[faces.labels.subject == ""]:
        raise DataError(f"{source}: has no subject; put it in a person's folder, or in a manifest")
    return faces


def portrait_rows(faces: Dataset) -> list[int]:
    """Each person's most typical image, which tends to be frontal and evenly lit."""
    chosen = []
    for rows in faces.rows_by_person().values():
        vectors = faces.images[rows].reshape(len(rows), -1)
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        chosen.append(int(rows[np.argmax(vectors @ vectors.mean(axis=0))]))
    return chosen
