"""The common 32x32 extract of CMU PIE: `<person>/<n>.jpg`, with no labels but the order.

Cameras, flashes and subsets are model-labelled: inferred from that order, and checked only by
left-right brightness, which splits the flashes 7, 6 and 8 as in Hamm and Lee.
"""

import contextlib
import re
from pathlib import Path

from facesub.datasets.images import decode, read_file
from facesub.datasets.photo import Photo
from facesub.errors import DataError

CAMERAS = ("05", "07", "09", "27", "29")
FLASH_SUBSETS = "333211112112233332123"
"""The subsets of flashes 02 to 22."""
FILES = 170

_FILE = re.compile(r"([0-9]{1,3})\.jpg", re.IGNORECASE)


def is_extract(folder: Path, person: str) -> bool:
    """Whether this is one person's folder. Numbered files alone could be anybody's."""
    if re.fullmatch("[0-9]{1,2}", person):
        for file in folder.glob("[0-9]*.jpg"):
            with contextlib.suppress(DataError):
                return decode(read_file(str(file))).size == (32, 32)
    return False


def is_complete(folder: Path) -> bool:
    """Person 38 has six files fewer, and their numbers do not mean what the others' do."""
    return (folder / f"{FILES}.jpg").exists() and not (folder / f"{FILES + 1}.jpg").exists()


def pie_photo(path: str, name: str, subject: str, complete: bool) -> Photo | None:
    if not (match := _FILE.fullmatch(name)):
        return None
    pose, light, subset = _conditions(int(match[1])) if complete else ("", "", "")
    return Photo(path, subject, pose, light, subset, cropped_database=True)


def _conditions(number: int) -> tuple[str, str, str]:
    if number <= 15:
        return "", "room", ("blink", "neutral", "smile")[(number - 1) // len(CAMERAS)]
    if number <= 120:
        camera, flash = divmod(number - 16, len(FLASH_SUBSETS))
        return CAMERAS[camera], f"{flash + 2:02}", FLASH_SUBSETS[flash]
    return "", "room", "room-and-flash" if number <= 164 else "talking"
