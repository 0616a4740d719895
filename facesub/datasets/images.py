"""Image files to upright pixels, and parts of those to crops."""

import contextlib
import io
import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from facesub.errors import DataError
from facesub.faces import CHROMA_SIDE, grey_chroma
from facesub.records import Array

if TYPE_CHECKING:
    from PIL import Image

MAX_PIXELS = 64_000_000
MAX_FILE_BYTES = 400_000_000

_SUFFIX = re.compile(
    r"\.(avif|bmp|gif|hei[cf]|jfif|jp2|jpe?g|jpe|p[bgnp]m|png|tiff?|webp)", re.IGNORECASE
)
# Pillow knows more, but some of those run outside programs or mistake notes for images.
_FORMATS = ("PPM", "JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "JPEG2000", "AVIF", "HEIF")
_HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")


@dataclass(frozen=True)
class Picture:
    """An image in its file's own number type, so that only the face is ever held as floats."""

    pixels: Array
    """(height, width) grey or (height, width, 3) RGB."""
    white: float

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def resized(self, size: tuple[int, int]) -> "Picture":
        shrinks = size[0] <= self.size[0] and size[1] <= self.size[1]
        method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
        pixels = cv2.resize(self.pixels.astype(np.float32), size, interpolation=method)
        return Picture(pixels if shrinks else pixels.clip(0, self.white), self.white)

    def thinned(self, step: int) -> "Picture":
        """The means of `step` x `step` blocks, without whatever is left over at the far edges."""
        width, height = (max(1, side // step) for side in self.size)
        blocks = self.pixels[: height * step, : width * step]
        return Picture(
            cv2.resize(blocks, (width, height), interpolation=cv2.INTER_AREA), self.white
        )

    def cut(self, frame: Array, size: tuple[int, int]) -> "Picture":
        """The part under `frame`, a (2, 3) map from the unit square to (x, y) in the image.

        It is sampled at least as finely as the image and then averaged, so nothing aliases.
        Beyond the image its edges repeat.
        """
        corners = frame @ np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
        low = np.clip(np.floor(corners.min(1)) - 2, 0, np.subtract(self.size, 1)).astype(int)
        high = np.clip(np.ceil(corners.max(1)) + 3, low + 1, self.size).astype(int)
        region = self.pixels[low[1] : high[1], low[0] : high[0]].astype(np.float32)
        spans = np.linalg.norm(frame[:, :2], axis=0)
        step = max(1, int(min(spans / size) / 3))
        region = Picture(region, self.white).thinned(step).pixels
        frame = np.column_stack([frame[:, :2], frame[:, 2] - low - (step - 1) / 2]) / step
        sides = spans / step
        fine = [
            side * math.ceil(span / side - 1e-6) for side, span in zip(size, sides, strict=True)
        ]
        steps = frame[:, :2] / fine
        warp = np.column_stack([steps, frame[:, 2] + steps.sum(1) / 2])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpAffine(region, warp, fine, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return Picture(pixels.clip(0, self.white), self.white).resized(size)

    def luminance(self) -> Array:
        """(height, width) float32 from 0 to 1."""
        values = np.divide(self.pixels, self.white, dtype=np.float32)
        return values if values.ndim == 2 else cv2.cvtColor(values, cv2.COLOR_RGB2GRAY)

    def chroma(self) -> Array:
        """(32, 32, 2) uint8: Cr and Cb."""
        if self.pixels.ndim == 2:
            return grey_chroma(1)[0]
        small = self.resized((CHROMA_SIDE, CHROMA_SIDE)).pixels * (255 / self.white)
        return cv2.cvtColor(small.round().astype(np.uint8), cv2.COLOR_RGB2YCrCb)[..., 1:]


def read_file(path: str) -> bytes:
    try:
        file = Path(path)
        if not file.is_file():
            raise DataError("not a file" if file.exists() else "no such file")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise DataError(f"larger than the limit of {MAX_FILE_BYTES:,} bytes for an image")
        return file.read_bytes()
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}") from error


def is_image(path: Path) -> bool:
    """Whether a file is meant as an image: by its suffix, or failing that by its first bytes."""
    if _SUFFIX.fullmatch(path.suffix):
        return True
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(12)[4:] in _HEIF_BRANDS or bool(_open(file))
    return False


def decode(content: bytes) -> Picture:
    from PIL import Image, UnidentifiedImageError

    too_large = f"larger than the limit of {MAX_PIXELS:,} pixels"
    if content[4:12] in _HEIF_BRANDS:
        _load_heif_plugin()
    try:
        with warnings.catch_warnings(action="ignore"):
            image = _open(io.BytesIO(content))
            if image.width * image.height > MAX_PIXELS:
                raise DataError(too_large)
            return _upright_picture(image)
    except Image.DecompressionBombError as error:
        raise DataError(too_large) from error
    except UnidentifiedImageError as error:
        raise DataError("not an image in a known format" if content else "empty file") from error
    except (DataError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise a dozen types on damaged files.
        raise DataError(f"damaged or truncated image ({error})") from error


def _open(file: Any) -> "Image.Image":
    from PIL import Image, UnidentifiedImageError

    Image.preinit()
    try:
        return Image.open(file, formats=_FORMATS[:5])
    except UnidentifiedImageError:
        Image.init()
        return Image.open(file, formats=[name for name in _FORMATS if name in Image.OPEN])


def _load_heif_plugin() -> None:
    try:
        import pillow_heif
    except ImportError as error:
        raise DataError("a HEIC image; to read those, `pip install pillow-heif`") from error
    pillow_heif.register_heif_opener()


def _upright_picture(image: "Image.Image") -> Picture:
    from PIL import ImageOps

    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):
        return Picture(np.asarray(image).clip(0, 65535).astype(np.uint16), 65535)
    if image.mode == "F":
        pixels = np.asarray(image)
        if not np.isfinite(pixels).all():
            raise DataError("holds NaN or infinite values")
        return Picture(pixels.clip(0), max(1.0, float(pixels.max())))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return Picture(np.asarray(image if image.mode == mode else image.convert(mode)), 255)
