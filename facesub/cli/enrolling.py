"""What the commands that make a gallery have in common."""

from pathlib import Path

from facesub import storage
from facesub.cli.output import note
from facesub.errors import blaming
from facesub.faces import Dataset
from facesub.recognition.enrolment import other_people
from facesub.recognition.gallery import Gallery, enrollable


def load_faces(path: Path) -> Dataset:
    """A dataset to learn from. Says which images gave no crop, and so will be left out."""
    faces = storage.load(path, Dataset)
    for source, problem in zip(faces.labels.source, faces.labels.problem, strict=True):
        if problem:
            note(f"{source}: left out: {problem}")
    with blaming(path):
        return enrollable(faces)


def load_background(path: Path | None, faces: Dataset) -> Dataset | None:
    if path is None:
        return None
    background = load_faces(path)
    with blaming(path):
        return other_people(background, faces, lambda message: note(f"{path}: {message}"))


def save_gallery(path: Path, gallery: Gallery, provenance: storage.Provenance) -> None:
    storage.save(path, gallery, provenance)
    count = len(set(gallery.subjects))
    note(f"{path}: enrolled {count} {'person' if count == 1 else 'people'}")
