"""What a user names on the command line, to a list of labelled photographs."""

import os
import re
import sys
from collections.abc import Container, Iterator
from pathlib import Path

from facesub.datasets import pie, yale
from facesub.datasets.images import is_image
from facesub.datasets.manifest import read_manifest
from facesub.datasets.matfile import mat_photos
from facesub.datasets.photo import Photo, as_label
from facesub.errors import DataError
from facesub.faces import natural_order

STANDARD_INPUT = Path("-")


class Finder:
    """Lists photographs, and remembers what it has learned about each folder.

    A subfolder of a source names its person, and an image beside such subfolders is nobody's. Any
    other is named after the folder that holds it, unless `people` is given and has nobody of that
    name: `new/` is not a person.
    """

    def __init__(self, people: Container[str] | None = None) -> None:
        self._people = people
        self._yale_b = yale.YaleB()
        self._pie_folders: dict[str, tuple[str, bool] | None] = {}

    def photos(self, source: Path, alone: bool = True) -> list[Photo]:
        """The photographs of one source. Beside others, as from `new/*`, it may be mere notes."""
        if source == STANDARD_INPUT:
            lines = re.split("[\r\n\0]", os.fsdecode(sys.stdin.buffer.read()))
            return [photo for line in lines if line for photo in self._images(Path(line))]
        if not os.path.lexists(source):
            raise DataError(f"{source}: no such file or folder")
        suffix = "" if source.is_dir() else source.suffix.lower()
        if suffix == ".mat":
            return mat_photos(source)
        if suffix in (".csv", ".tsv") or (
            alone and not source.is_dir() and not is_image(str(source))
        ):
            return read_manifest(source, self._from_database)
        return list(self._images(source))

    def _images(self, path: Path) -> Iterator[Photo]:
        if not path.is_dir():
            yield from self._image(str(path), self._named_after(path.parent))
            return
        entries = _entries(path)
        sorted_away = [
            photo
            for entry in entries
            if entry.is_dir()
            for file in _files_under(path / entry.name, {path.resolve()})
            for photo in self._image(file, entry.name)
        ]
        yield from sorted_away
        own_name = "" if sorted_away else self._named_after(path)
        for entry in entries:
            if not entry.is_dir():
                yield from self._image(str(path / entry.name), own_name)

    def _image(self, path: str, subject: str) -> Iterator[Photo]:
        name = os.path.basename(path)
        if name.startswith("._") or yale.is_clutter(name):
            return
        if photo := self._from_database(path):
            yield photo
        elif is_image(path) or not os.path.lexists(path):
            yield Photo(path, subject)

    def _named_after(self, folder: Path) -> str:
        name = _name_of(folder)
        return name if self._people is None or as_label(name) in self._people else ""

    def _from_database(self, path: str) -> Photo | None:
        folder, name = os.path.split(path)
        return (
            self._yale_b.photo(path, folder, name)
            or yale.yalefaces_photo(path, name)
            or self._from_pie(path, folder, name)
        )

    def _from_pie(self, path: str, folder: str, name: str) -> Photo | None:
        if folder not in self._pie_folders:
            person = _name_of(home := Path(folder))
            is_pie = pie.is_extract(home, person)
            self._pie_folders[folder] = (person, pie.is_complete(home)) if is_pie else None
        known = self._pie_folders[folder]
        return pie.pie_photo(path, name, *known) if known else None


def _name_of(folder: Path) -> str:
    return folder.resolve().name if folder.name in ("", "..") else folder.name


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, without hidden files and the folders that archivers and NASes add."""
    try:
        with os.scandir(folder) as entries:
            shown = [e for e in entries if not e.name.startswith((".", "__MACOSX", "@eaDir"))]
    except OSError as error:
        raise DataError(f"{folder}: cannot be read: {error.strerror}") from error
    return sorted(shown, key=lambda entry: natural_order(entry.name))


def _files_under(folder: Path, ancestors: set[Path]) -> Iterator[str]:
    """Links are followed, but not round a loop."""
    if (real := folder.resolve()) in ancestors:
        return
    for entry in _entries(folder):
        if entry.is_dir():
            yield from _files_under(folder / entry.name, ancestors | {real})
        else:
            yield entry.path
