"""What the commands that make a gallery have in common."""

from pathlib import Path

from facesub import storage
from facesub.cli.output import note
from facesub.errors import DataError, blaming
from facesub.faces import Dataset
from facesub.recognition.gallery import Gallery, enrollable
from facesub.records import take


def load_faces(path: Path) -> Dataset:
    """A dataset to learn from. Says which images gave no crop, and so will be left out."""
    faces = storage.load(path, Dataset)
    for source, problem in zip(faces.labels.source, faces.labels.problem, strict=True):
        if problem:
            note(f"{source}: left out: {problem}")
    with blaming(path):
        return enrollable(faces)


def load_background(path: Path | None, faces: Dataset) -> Dataset | None:
    """Other people's faces. Anyone who is also in `faces` is left out."""
    if path is None:
        return None
    background = load_faces(path)
    theirs, ours = (f"{them.crop.width}x{them.crop.height}" for them in (background, faces))
    if theirs != ours:
        raise DataError(f"{path}: its crops are {theirs}, but those to enrol are {ours}")
    enrolled = set(faces.labels.subject)
    others = [subject not in enrolled for subject in background.labels.subject]
    if not any(others):
        raise DataError(f"{path}: a background is of other people, but all its names are to enrol")
    if not all(others):
        note(f"{path}: left out {others.count(False)} images of people who are being enrolled")
    return take(background, others)


def save_gallery(path: Path, gallery: Gallery, provenance: storage.Provenance) -> None:
    storage.save(path, gallery, provenance)
    count = len(set(gallery.subjects))
    note(f"{path}: enrolled {count} {'person' if count == 1 else 'people'}")
