"""Enrol people by the default method."""

import dataclasses

import numpy as np

from facesub.errors import DataError, Note
from facesub.faces import Dataset
from facesub.parallel import SERIAL, Workers
from facesub.patches.learning import SHARED_PHOTOGRAPHS, learn
from facesub.patches.lighting import describe_light
from facesub.patches.photographs import Photographs
from facesub.patches.recipe import Recipe
from facesub.patches.scoring import threshold
from facesub.recognition.gallery import Gallery, enrollable, portrait_rows
from facesub.records import Array, take

METHOD = "patches"
MOST_PHOTOGRAPHS = 16
"""Of one person. More add little, since a subspace has at most 12 dimensions."""
WHOLE_RECIPE = Recipe()


def enrol(
    faces: Dataset,
    background: Dataset | None,
    note: Note,
    workers: Workers = SERIAL,
    recipe: Recipe = WHOLE_RECIPE,
) -> Gallery:
    """One entry for each person, however many photographs they have."""
    faces = enrollable(faces)
    kept = [rows[_most_varied(faces.images[rows])] for rows in faces.rows_by_person().values()]
    rows = np.concatenate(kept)
    enrolled = Photographs.of(faces.labels.subject[rows], faces.images[rows])
    others = enrolled[:0]
    if background is not None:
        background = enrollable(background)
        others = Photographs.of(background.labels.subject, background.images)
    entries = Gallery.of(METHOD, faces, portrait_rows(faces))
    return learned(entries, enrolled, others, recipe, note, workers)


def other_people(background: Dataset, faces: Dataset, note: Note) -> Dataset:
    """The background, without anyone who is also among the faces to enrol."""
    theirs, ours = (f"{them.crop.width}x{them.crop.height}" for them in (background, faces))
    if theirs != ours:
        raise DataError(f"its crops are {theirs}, but those to enrol are {ours}")
    enrolled = set(faces.labels.subject)
    others = np.array([subject not in enrolled for subject in background.labels.subject])
    if not others.any():
        raise DataError("a background is of other people, but all its names are being enrolled")
    if not others.all():
        note(f"left out {(~others).sum()} images of people who are being enrolled")
    return take(background, others)


def learned(
    entries: Gallery,
    enrolled: Photographs,
    background: Photographs,
    recipe: Recipe,
    note: Note,
    workers: Workers,
) -> Gallery:
    """The gallery of these entries, with its model learned from these photographs alone."""
    background = background.without(set(entries.subjects)).sample(SHARED_PHOTOGRAPHS)
    model = learn(enrolled, background, recipe, note, workers)
    return dataclasses.replace(
        entries,
        enrolled=enrolled,
        background=background,
        patches=model,
        threshold=threshold(len(entries), model.tail),
    )


def _most_varied(images: Array) -> Array:
    """Which of a person's images to keep: each next one is the least like those before it."""
    if len(images) <= MOST_PHOTOGRAPHS:
        return np.arange(len(images))
    lights = describe_light(images)
    chosen = [int(np.square(lights - lights.mean(axis=0)).sum(axis=1).argmin())]
    distances = np.full(len(images), np.inf)
    while len(chosen) < MOST_PHOTOGRAPHS:
        distances = np.minimum(distances, np.square(lights - lights[chosen[-1]]).sum(axis=1))
        chosen.append(int(distances.argmax()))
    return np.unique(chosen)
