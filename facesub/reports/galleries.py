"""Pictures of a gallery, and of what it makes of probes, as in the papers' figures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from facesub import storage
from facesub.bilinear.fitted import FittedHeads
from facesub.bilinear.packing import unpacked
from facesub.errors import blaming
from facesub.faces import Dataset
from facesub.heads import pose_of
from facesub.recognition.gallery import Gallery, Learning
from facesub.recognition.matching import match
from facesub.recognition.scores import Scores
from facesub.records import Array, concatenate, take
from facesub.reports import plots
from facesub.reports.figures import Tile, brightened, coloured, sheet, signed, spread
from facesub.reports.page import Picture
from facesub.reports.views import COLUMNS, clay, meshed, painted
from facesub.warped.fitting import normalise, predict

_TURN_DEGREES = 30


def portrait(gallery: Gallery, entry: int) -> Array:
    return coloured(gallery.portraits[entry] / 255, gallery.chroma[entry])


def gallery_pictures(gallery: Gallery, people: int) -> Iterator[Picture]:
    """The first entry of each of the first people."""
    names, owners = gallery.people()
    shown = take(gallery, np.unique(owners, return_index=True)[1][:people])
    title = f"Gallery of {len(names)}, by the {gallery.method} method"
    rows = [
        [Tile(portrait(shown, entry), "enrolled" * (entry == 0))] for entry in range(len(shown))
    ]
    for entry, basis in enumerate([] if shown.bases is None else shown.bases):
        rows[entry] += _numbered(basis, "basis" * (entry == 0))
    yield Picture("Bases", sheet(title, rows, list(shown.subjects)))
    if shown.heads is not None and shown.heads.observed.any():
        yield _fits(shown, shown.heads)
    if gallery.eigenfaces is not None:
        tiles = [Tile(signed(gallery.eigenfaces.mean), "mean")]
        tiles += _numbered(gallery.eigenfaces.components, "eigenface")
        yield Picture("Eigenfaces", sheet("Eigenfaces", [tiles]))
    if shown.learning is not None:
        yield _learning_curves(shown.subjects, shown.learning)


def _numbered(images: Array, name: str) -> list[Tile]:
    return [
        Tile(signed(image), name and f"{name} {index + 1}")
        for index, image in enumerate(images[: COLUMNS - 1])
        if image.any()
    ]


def _fits(gallery: Gallery, heads: FittedHeads) -> Picture:
    """Lee et al., Figures 4 and 5: each fitted head over its photograph, and on its own."""
    captions = ("photograph", "fit over it", "shape", "texture", "turned left", "turned right")
    entries = np.flatnonzero(heads.observed)
    rows = []
    for entry in entries:
        head = unpacked(heads, entry, gallery.portraits[entry], gallery.chroma[entry])
        pose, seen = heads.pose[entry], portrait(gallery, entry)
        turned = (painted(head, pose_of(yaw, 0)) for yaw in (-_TURN_DEGREES, _TURN_DEGREES))
        own = clay(head.shape, pose), painted(head, pose), *turned
        images = zip((seen, meshed(seen, head.shape, pose), *own), captions, strict=True)
        rows.append([Tile(image, "" if rows else caption) for image, caption in images])
    return Picture("Fits", sheet("Fitted heads", rows, list(gallery.subjects[entries])))


def _learning_curves(subjects: Array, learning: Learning) -> Picture:
    costs = (row[: rounds + 1] for row, rounds in zip(learning.costs, learning.rounds, strict=True))
    curves = {
        name: (np.arange(len(cost)), cost) for name, cost in zip(subjects, costs, strict=True)
    }
    return Picture("Learning", plots.lines("Learning curves", "round", "MAP cost", curves))


def probe_picture(gallery: Gallery, dataset: Path) -> Picture:
    """Some probes, each with its best match and, if the method predicts pixels, the prediction."""
    rows = spread(np.arange(storage.count_rows(dataset, Dataset)), COLUMNS)
    probes = concatenate([storage.load(dataset, Dataset, slice(row, row + 1)) for row in rows])
    with blaming(dataset):
        scores = match(gallery, probes, 1)
    columns = [_explained(gallery, take(probes, [i]), take(scores, [i])) for i in range(len(rows))]
    names = ["probe", "best match", "reconstruction", "residual"][: max(map(len, columns))]
    lines = [[tiles[i] if i < len(tiles) else None for tiles in columns] for i in range(len(names))]
    return Picture("Probes", sheet(f"Probes, by the {gallery.method} method", lines, names))


def _explained(gallery: Gallery, probe: Dataset, scores: Scores) -> list[Tile]:
    tiles = [Tile(brightened(probe.images[0]), probe.labels.subject[0])]
    if scores.labels.problem[0]:
        return tiles
    name = scores.people[scores.candidates[0, 0]]
    entries = np.flatnonzero(gallery.subjects == name)
    tiles.append(Tile(portrait(gallery, entries[0]), name if scores.accepted[0, 0] else f"{name}?"))
    if gallery.bases is None or scores.lights is None:
        return tiles
    seen = normalise(probe.images)[0]
    warps = np.eye(3, dtype=np.float32)[None] if scores.warps is None else scores.warps
    predictions = (predict(gallery.bases[entry], warps, scores.lights)[0] for entry in entries)
    best = min(predictions, key=lambda image: np.square(seen - image).sum())
    error = np.square(seen - best).mean()
    return [*tiles, Tile(best / seen.max()), Tile(0.5 + (seen - best) / seen.max(), f"{error:.3f}")]
