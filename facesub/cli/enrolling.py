"""What the commands that make a gallery have in common."""

from pathlib import Path

from facesub import storage
from facesub.cli.output import note
from facesub.errors import DataError
from facesub.faces import Dataset
from facesub.recognition.gallery import Gallery


def load_faces(path: Path) -> Dataset:
    """A dataset to learn from. Says which images gave no crop, and so will be left out."""
    faces = storage.load(path, Dataset)
    for source, problem in zip(faces.labels.source, faces.labels.problem, strict=True):
        if problem:
            note(f"{source}: left out: {problem}")
    return faces


def load_background(path: Path, faces: Dataset) -> Dataset:
    background = load_faces(path)
    theirs, ours = (f"{them.crop.width}x{them.crop.height}" for them in (background, faces))
    if theirs != ours:
        raise DataError(f"{path}: its crops are {theirs}, but those to enrol are {ours}")
    return background


def save_gallery(path: Path, gallery: Gallery, provenance: storage.Provenance) -> None:
    storage.save(path, gallery, provenance)
    count = len(set(gallery.subjects))
    note(f"{path}: enrolled {count} {'person' if count == 1 else 'people'}")
