"""Manifests: tables that list images with their labels, as people and spreadsheets save them."""

import csv
import dataclasses
import io
import itertools
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from facesub.datasets.photo import Photo, as_label
from facesub.errors import DataError, blaming
from facesub.heads.camera import direction

LABELS = ("subject", "pose", "light", "subset")
DIRECTION = ("light_x", "light_y", "light_z")
ANGLES = ("azimuth", "elevation")
BOX = ("left", "top", "width", "height")
EYES = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y")
SYNONYMS = {
    **dict.fromkeys(("file", "filename", "file_name", "file_path", "image", "image_path"), "path"),
    **dict.fromkeys(("person", "label", "name"), "subject"),
    **dict(zip("xywh", BOX, strict=True)),
}

DELIMITERS = ",;\t"
TITLE_LINES = 20
MAX_COORDINATE = 1e5
_FILE = re.compile(r"\.[A-Za-z]\w*$|^\S*[/\\]")
# Our own CSV files, like many, put an apostrophe before what a spreadsheet would compute.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[-+=@])")
_SWALLOWED_ROW = re.compile(rf"\n.*[{DELIMITERS}]")
_OPEN_QUOTE = "a quotation mark is not closed"

Row = tuple[int, list[str]]
"""A line number and its cells."""


def read_manifest(path: Path, identify: Callable[[str], Photo | None]) -> list[Photo]:
    """The listed images. `identify` knows the databases, and supplies what the table leaves out."""
    with blaming(path):
        columns, rows = _table(_text(path))
        photos = []
        for line, cells in rows:
            with blaming(f"line {line}"):
                if any(cells[len(columns) :]):
                    raise DataError(f"has {len(cells)} cells, but there are {len(columns)} columns")
                row = dict(zip(columns, cells, strict=False))
                if not row.get("path"):
                    raise DataError("has no path")
                if any(_SWALLOWED_ROW.search(row.get(name, "")) for name in ("path", *LABELS)):
                    raise DataError(_OPEN_QUOTE)
                file = str(path.parent / row["path"].replace("\\", "/"))
                photo = identify(file) or Photo(file)
                place = f"{path}, line {line}"
                photos.append(dataclasses.replace(photo, listed_at=place, **_facts(row)))
        return photos


def _text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line}: not UTF-8 text; save a manifest as CSV UTF-8") from error
    if "\0" in text:
        raise DataError("not UTF-8 text; save a manifest as CSV UTF-8")
    return text


def _table(text: str) -> tuple[list[str], Iterator[Row]]:
    """Column names and data rows. The header row shows which delimiter the file uses."""
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter)
        for _, (line, cells) in zip(range(TITLE_LINES), rows, strict=False):
            columns = _column_names(cells)
            if "path" in columns and "subject" in columns:
                if twice := [name for name in columns if name and columns.count(name) > 1]:
                    raise DataError(f"line {line}: there are two columns named {twice[0]}")
                return columns, rows
    for delimiter in ";\t,":
        # A title has one cell. A row of several that names no file is a header we do not know.
        rows = itertools.dropwhile(_is_title, _rows(text, delimiter))
        line, cells = next(rows, (1, [""]))
        if _FILE.search(cells[0]) and len(cells) > 1 and not any(cells[2:]):
            return ["path", "subject"], itertools.chain([(line, cells)], rows)
    raise DataError("line 1: a manifest needs the columns path and subject, or path;label lines")


def _is_title(row: Row) -> bool:
    first, *others = row[1]
    return not any(others) and not _FILE.search(first)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    # Only a quote that is never closed can carry a row on into this last, blank line.
    lines = [*io.StringIO(text), "\n"]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and reader.line_num == len(lines):
                raise DataError(f"line {line}: {_OPEN_QUOTE}")
            if any(cells := [_FORMULA_GUARD.sub("", cell).strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"line {line}: {error}") from error


def _column_names(headings: list[str]) -> list[str]:
    """A synonym counts only where the table has no column of the proper name."""
    names = [re.sub(r"[\s_-]+", "_", heading.lower()) for heading in headings]
    for synonym, proper in SYNONYMS.items():
        if synonym in names and proper not in names:
            names[names.index(synonym)] = proper
    return names


def _facts(row: dict[str, str]) -> dict[str, Any]:
    facts: dict[str, Any] = {name: as_label(row[name]) for name in LABELS if row.get(name)}
    if angles := _numbers(row, ANGLES):
        facts["direction"] = tuple(direction(*angles).tolist())
    if (vector := _numbers(row, DIRECTION)) and (length := math.hypot(*vector)):
        facts["direction"] = tuple(part / length for part in vector)
    if (row.get("left") or row.get("top")) and (box := _numbers(row, BOX)):
        if min(box[2:]) < 1:
            raise DataError("the box's width and height must be at least one pixel")
        facts.update(box=box, eyes=None, cropped_database=False)
    if eyes := _numbers(row, EYES):
        if math.dist(eyes[:2], eyes[2:]) < 1:
            raise DataError("the eyes must be at least one pixel apart")
        # Some annotate the person's left eye and some the image's. The face is upright in both.
        first, second = sorted([eyes[:2], eyes[2:]])
        facts.update(box=None, eyes=first + second, cropped_database=False)
    return facts


def _numbers(row: dict[str, str], names: tuple[str, ...]) -> tuple[float, ...] | None:
    """The named cells, which must be all filled or all empty."""
    if not any(row.get(name) for name in names):
        return None
    return tuple(_number(name, row.get(name, "")) for name in names)


def _number(name: str, cell: str) -> float:
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) <= MAX_COORDINATE:
        raise DataError(f"{name} must be a number up to {MAX_COORDINATE:,.0f}, not {cell!r}")
    return value
