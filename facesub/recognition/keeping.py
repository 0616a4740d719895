"""People joining and leaving a gallery. What the entries share is learned again from those left."""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np

from facesub.errors import DataError, Note
from facesub.faces import Crop
from facesub.parallel import SERIAL, Workers
from facesub.patches.photographs import Photographs
from facesub.recognition.baselines import with_eigenfaces
from facesub.recognition.enrolment import learned
from facesub.recognition.gallery import Gallery
from facesub.recognition.single import with_room_for_heads
from facesub.records import concatenate, take


def merge(galleries: Sequence[Gallery], note: Note, workers: Workers = SERIAL) -> Gallery:
    """One gallery of everyone."""
    if not galleries:
        raise DataError("there is no gallery to merge")
    for count, gallery in enumerate(galleries):
        check_joins(gallery, galleries[:count])
    parts = with_room_for_heads([_entries(gallery) for gallery in galleries])
    if parts[0].bases is not None:
        most = max(part.subspaces().shape[1] for part in parts)
        parts = [_with_bases_padded(part, most) for part in parts]
    return _completed(concatenate(parts), galleries, set(), note, workers)


def remove(
    gallery: Gallery, people: Collection[str], note: Note, workers: Workers = SERIAL
) -> Gallery:
    """The gallery as if these people had been neither enrolled nor in its background."""
    leaving = set(people)
    background = () if gallery.background is None else gallery.background.subjects
    staying = rows_without(gallery.subjects, leaving, also_known=background)
    return _completed(take(_entries(gallery), staying), [gallery], leaving, note, workers)


def rows_without(
    subjects: Collection[str], leaving: set[str], also_known: Collection[str] = ()
) -> np.ndarray:
    """A mask of the rows that stay. A name that is not there is refused: it may be mistyped."""
    for name in sorted(leaving.difference(subjects, also_known)):
        raise DataError(f"has nobody named {name}")
    staying = np.array([subject not in leaving for subject in subjects])
    if not staying.any():
        raise DataError("nobody would be left; delete the file instead")
    return staying


def check_joins(gallery: Gallery, earlier: Sequence[Gallery]) -> None:
    """Refuse a gallery whose scores would not be comparable with the earlier ones'."""
    if not earlier:
        return
    first = earlier[0]
    if gallery.method != first.method:
        raise DataError(f"its method is {gallery.method}, but the first file's is {first.method}")
    check_crops(gallery.crop, first.crop)
    recipes = [one.patches and one.patches.encoder.recipe for one in (gallery, first)]
    if gallery.warping != first.warping or recipes[0] != recipes[1]:
        raise DataError("was learned with other settings than the first file")
    if not np.array_equal(np.asarray(gallery.precision), np.asarray(first.precision)):
        raise DataError("was not learned with the same --background as the first file")
    for other in earlier:
        check_names(gallery.subjects, other.subjects, "`remove` one of the two first")


def check_crops(crop: Crop, first: Crop) -> None:
    if crop != first:
        ours, theirs = (f"{c.width}x{c.height} with --align {c.align}" for c in (crop, first))
        raise DataError(f"its crops are {ours}, but the first file's are {theirs}")


def check_names(subjects: Collection[str], taken: Collection[str], advice: str) -> None:
    for name in sorted(set(subjects).intersection(taken) - {""}):
        raise DataError(f"{name} is in an earlier file too; {advice}")


def _entries(gallery: Gallery) -> Gallery:
    return dataclasses.replace(
        gallery, eigenfaces=None, enrolled=None, background=None, patches=None
    )


def _with_bases_padded(gallery: Gallery, count: int) -> Gallery:
    bases = gallery.subspaces()
    padding = [(0, 0), (0, count - bases.shape[1]), (0, 0), (0, 0)]
    return dataclasses.replace(gallery, bases=np.pad(bases, padding))


def _completed(
    entries: Gallery, sources: Sequence[Gallery], leaving: set[str], note: Note, workers: Workers
) -> Gallery:
    model = sources[0].patches
    if model is None:
        return with_eigenfaces(entries)
    enrolled, background = (
        Photographs.joined(parts).without(leaving)
        for parts in zip(*(source.photographs() for source in sources), strict=True)
    )
    return learned(entries, enrolled, background.distinct(), model.encoder.recipe, note, workers)
