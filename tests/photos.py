"""Rendered photographs, and the many forms in which people keep theirs."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

SAMPLES = Path(__file__).parents[1] / "sample_data"
EXIF_ORIENTATION = 274
# What a camera held this way stores, for a viewer to undo.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def sample(person=1, number=0, folder="enrol"):
    with Image.open(SAMPLES / folder / f"person{person:02}" / f"{number:03}.jpg") as image:
        return image.convert("RGB")


def _pillow(form, mode="RGB", **options):
    return lambda image, path: image.convert(mode).save(path, form, **options)


def _deep(suffix, mode):
    def write(image, path):
        pixels = np.asarray(image.convert(mode)).astype(np.uint16) * 257
        path.write_bytes(cv2.imencode(suffix, pixels[..., ::-1] if mode == "RGB" else pixels)[1])

    return write


def _pgm(white, magic="P5"):
    def write(image, path):
        levels = np.rint(np.asarray(image.convert("L")) * (white / 255)).astype(int)
        binary = levels.astype(">u2" if white > 255 else "u1").tobytes()
        body = binary if magic == "P5" else " ".join(map(str, levels.ravel())).encode()
        path.write_bytes(
            f"{magic}\n# note\n{image.width} {image.height}\n{white}\n".encode() + body
        )

    return write


def _turned(orientation, form="JPEG"):
    def write(image, path):
        exif = Image.Exif()
        exif[EXIF_ORIENTATION] = orientation
        image.transpose(STORED_AS[orientation]).save(path, form, exif=exif, quality=97)

    return write


FORMS = {
    "plain.png": _pillow("PNG"),
    "grey.PNG": _pillow("PNG", "L"),
    "alpha.png": _pillow("PNG", "RGBA"),
    "grey alpha.png": _pillow("PNG", "LA"),
    "palette.png": lambda image, path: image.quantize().save(path, "PNG"),
    "16 bit.png": _deep(".png", "L"),
    "16 bit colour.png": _deep(".png", "RGB"),
    "plain.TIF": _pillow("TIFF"),
    "cmyk.tiff": _pillow("TIFF", "CMYK"),
    "16 bit.tiff": _deep(".tiff", "L"),
    "16 bit colour.tiff": _deep(".tiff", "RGB"),
    **{f"white at {white}.pgm": _pgm(white) for white in (100, 255, 1023, 65535)},
    "text.pgm": _pgm(4095, "P2"),
    "plain.ppm": _pillow("PPM"),
    "plain.bmp": _pillow("BMP"),
    "plain.webp": _pillow("WEBP", quality=97),
    "Zoë 顔 🙂.JPG": _pillow("JPEG", quality=97),
    "progressive.jpeg": _pillow("JPEG", quality=97, progressive=True),
    "cmyk.jpg": _pillow("JPEG", "CMYK", quality=97),
    **{f"exif {orientation}.jpg": _turned(orientation) for orientation in STORED_AS},
    "exif.png": _turned(6, "PNG"),
    "a gif": _pillow("GIF", "L"),
    "really a png.jpg": _pillow("PNG"),
}


def litter(folder):
    """What operating systems and people leave among photographs."""
    (folder / ".DS_Store").write_bytes(b"\0\0\0\1Bud1" + bytes(99))
    (folder / "._plain.png").write_bytes(b"\0\5\26\7" + bytes(99))
    (folder / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99))
    (folder / "notes.txt").write_text("P1 is the first person.\n")
    (folder / "README").write_text("BMW drivers\n")


def png_declaring(width, height):
    """A small file whose header claims this size."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99)))


def noise(path, size=(12, 12), seed=0):
    """A ready crop that shows nobody."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 256, size[::-1], np.uint8)
    Image.fromarray(pixels).save(path)
    return pixels
