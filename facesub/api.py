"""facesub from Python. Each function calls the code behind the command of its name.

Bad data raises `DataError`. What a command would note on standard error is a warning here.
"""

import itertools
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from facesub import storage
from facesub.datasets.batches import Batch, StoredBatch, open_photos, open_probes
from facesub.datasets.cropping import SMALLEST_SIDE
from facesub.datasets.photo import as_label
from facesub.datasets.suffixes import misnaming
from facesub.errors import DataError
from facesub.faces import Crop, Dataset, Labels, grey_chroma
from facesub.recognition import baselines, enrolment, keeping, matching, published, single
from facesub.recognition.gallery import Gallery
from facesub.recognition.scores import MAX_CANDIDATES, Scores
from facesub.records import Array, Record, concatenate, take
from facesub.warped.settings import Settings

Source = str | os.PathLike[str]

_KINDS: dict[str, Any] = {kind.KIND: kind for kind in (Dataset, Gallery, Scores)}


def load(path: Source) -> Any:
    """The dataset, gallery or scores in a file."""
    kind = storage.kind_of(Path(path))
    if kind not in _KINDS:
        raise DataError(f"{path}: is a {kind} file, and not a dataset, a gallery or scores")
    return storage.load(Path(path), _KINDS[kind])


def save(path: Source, record: Dataset | Gallery | Scores) -> None:
    """Write a file that the commands read. An older one is replaced only by a whole new one."""
    _checked(record, *_KINDS.values())
    if slip := misnaming(os.fspath(path), "HDF5"):
        raise DataError(slip)
    storage.save(Path(path), record, storage.Provenance.of("api"))


def crop(
    *sources: Source | Iterable[Source],
    align: str | None = None,
    size: tuple[int, int] | None = None,
) -> Dataset:
    """The faces in folders, manifests or images. `size` is a width and a height."""
    if align not in (None, "detect", "none"):
        raise DataError(f"align is detect or none, and not {align}")
    if size is not None:
        if np.shape(size) != (2,) or np.asarray(size).dtype.kind != "i":
            raise DataError(f"size is a width and a height, such as (40, 40), and not {size!r}")
        if min(size) < SMALLEST_SIDE:
            raise DataError(f"a crop has at least {SMALLEST_SIDE} pixels a side")
    if not (paths := [Path(source) for source in _flat(sources)]):
        raise DataError("give at least one source")
    return concatenate(list(_cropped(open_photos(paths, align, size))))


def dataset(images: Array | Sequence[Array], subjects: Sequence[object] | None = None) -> Dataset:
    """A dataset of (n, height, width) grey face crops: 8- or 16-bit, or floats from 0 to 1."""
    if len({np.shape(image) for image in images}) > 1:
        raise DataError("the images differ in size")
    given = np.asarray(images)
    white = np.iinfo(given.dtype).max if given.dtype in (np.uint8, np.uint16) else 1
    if given.ndim != 3 or min(given.shape[1:]) < SMALLEST_SIDE or not len(given):
        raise DataError(f"images have the shape (n, height, width), from 8x8, not {given.shape}")
    if not ((given >= 0) & (given <= white)).all():
        raise DataError("images are uint8, uint16, or numbers from 0 to 1")
    count, height, width = given.shape
    if subjects is not None and len(subjects) != count:
        raise DataError(f"there are {count} images, but {len(subjects)} subjects")
    labels = Labels.of(
        range(count), subject=_labels([None] * count if subjects is None else subjects)
    )
    luminance = np.divide(given, white, dtype=np.float32, order="C")
    return Dataset(Crop(width, height), labels, luminance, grey_chroma(count))


def learn(faces: Dataset, method: str = "patches", background: Dataset | None = None) -> Gallery:
    """Enrol people, by the default method, `warped`, `bilinear` or a baseline's name."""
    _checked(faces, Dataset)
    if not isinstance(method, str):
        raise TypeError("method is a name; give other people's faces as `background=`")
    if background is not None:
        if method not in (enrolment.METHOD, "warped"):
            raise DataError(f"{method} has no use for a background")
        background = enrolment.other_people(_checked(background, Dataset), faces, warnings.warn)
    if method == enrolment.METHOD:
        return enrolment.enrol(faces, background, warnings.warn)
    if method == "warped":
        settings = Settings()
        population = published.learn_population(background, settings) if background else None
        return published.learn_published(faces, settings, population)
    if method == "bilinear":
        return single.fit_published(faces, single.Fitter.builtin(), warnings.warn)
    if method not in matching.COMPARISONS:
        raise DataError(f"there is no method {method}, only {', '.join(matching.COMPARISONS)}")
    return baselines.learn_baseline(faces, method, Settings.bases)


def recognize(
    gallery: Gallery,
    *probes: Dataset | Source | Iterable[Dataset | Source],
    far: float | None = None,
    top: int = MAX_CANDIDATES,
) -> Scores:
    """The `top` candidates for each face in datasets, or in anything that `crop` takes."""
    _checked(gallery, Gallery)
    if far is not None:
        gallery = matching.at_false_alarm_rate(gallery, far)
    if top < 1:
        raise DataError(f"top is at least 1, and not {top}")
    batches = _probe_batches(gallery, _flat(probes))
    if not (found := [matching.match(gallery, faces, top) for faces in _cropped(batches)]):
        raise DataError("there are no probes")
    return concatenate(found)


def merge(*galleries: Gallery | Iterable[Gallery]) -> Gallery:
    """One gallery of everyone in several."""
    return keeping.merge(
        [_checked(gallery, Gallery) for gallery in _flat(galleries)], warnings.warn
    )


def remove(gallery: Gallery, *people: object) -> Gallery:
    """The gallery with nothing of these people in it."""
    return keeping.remove(_checked(gallery, Gallery), _labels(_flat(people)), warnings.warn)


def _checked(value: Any, *kinds: type[Record]) -> Record:
    if not isinstance(value, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"expected a {wanted}, not {type(value).__name__}; `load` reads files")
    return value


def _labels(names: Iterable[object]) -> list[str]:
    return ["" if name is None else as_label(str(name)) for name in names]


def _flat(arguments: Iterable[Any]) -> Iterator[Any]:
    """Each argument, or its items if it is a list, as from `glob`."""
    for given in arguments:
        if isinstance(given, np.ndarray) and given.ndim > 1:
            raise TypeError("expected no array of pixels; `dataset` makes a dataset of one")
        yield from given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _probe_batches(gallery: Gallery, probes: Iterable[Any]) -> Iterator[Batch]:
    rows = matching.batch_size(gallery.crop)
    for in_memory, run in itertools.groupby(probes, lambda probe: isinstance(probe, Dataset)):
        if in_memory:
            for faces in run:
                for start in range(0, len(faces), rows):
                    yield StoredBatch(take(faces, slice(start, start + rows)))
        else:
            paths = [Path(source) for source in run]
            yield from open_probes(paths, gallery.crop, set(gallery.subjects), rows=rows)


def _cropped(batches: Iterable[Batch]) -> Iterable[Dataset]:
    for batch in batches:
        faces, notes = batch.load()
        for message in notes:
            warnings.warn(message, stacklevel=3)
        yield faces
