"""How good a prior the built-in heads are, beside ICT-FaceKit's, and how fast they are drawn."""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import cv2
import numpy as np

from facesub import heads
from facesub.bilinear.stereo import photometric_stereo
from facesub.faces import Modes
from facesub.heads.alignment import IN_FRAME, aligned
from facesub.heads.building import model_on_template
from facesub.heads.shots import Plan
from facesub.heads.studio import Studio, rendered_batches
from facesub.records import Array
from facesub.storage.head_meshes import read_packed

SIZE = (84, 96)
DEVELOPMENT_PEOPLE = [f"yaleB{number}" for number in range(21, 40)]
# Yale's subsets 1 to 4.
LIGHTS = {name: light for name, light in heads.YALE.lights.items() if light[2] > 0.2}
DIRECTIONS = np.array(list(LIGHTS.values()))


def row(work: str, ours: float, peer: float | None = None) -> None:
    beside = "- | -" if peer is None else f"{peer:.3g} | {ours / peer:.2f}"
    print(f"| {work} | {ours:.3g} | {beside} |")


def shape_residual(model: Modes, count: int, shapes: Array) -> float:
    """RMS millimetres from the shapes' points in the frame to the best fit by `count` modes."""
    gaps = np.array([(aligned(shape, model.mean) - model.mean)[IN_FRAME] for shape in shapes])
    gaps = gaps.reshape(len(shapes), -1).T
    if count:
        basis = model.modes[:count, IN_FRAME].reshape(count, -1).T
        gaps = gaps - basis @ np.linalg.lstsq(basis, gaps)[0]
    return float(np.sqrt(3 * np.mean(gaps**2)))


def normal_error(shape: Array, measured: Array) -> float:
    """Mean degrees between a shape's normals and a (height, width, 3) map of them."""
    drawn = heads.rasterise_head(shape, heads.FRONTAL, SIZE).draw(heads.normals(shape).T)
    drawn = drawn.transpose(1, 2, 0)
    sine = np.linalg.norm(np.cross(drawn, measured), axis=-1)
    return float(np.degrees(np.arctan2(sine, (drawn * measured).sum(axis=-1))).mean())


def shading_error(shape: Array, reflectance: heads.Reflectance, captures: Array) -> float:
    """Relative residual of captures against one shape's shading, with free albedos and lamps."""
    grey = np.full(heads.POINTS, 0.35, np.float32)
    shading = heads.render(heads.Surface(shape), grey, heads.FRONTAL, DIRECTIONS, SIZE, reflectance)
    errors = []
    for images in captures:
        predicted = shading
        for axis in (0, (1, 2)) * 3:
            match = (predicted * images).sum(axis, keepdims=True)
            predicted = predicted * match / ((predicted**2).sum(axis, keepdims=True) + 1e-9)
        errors.append(np.linalg.norm(images - predicted) / np.linalg.norm(images))
    return float(np.mean(errors))


def read_capture(folder: Path) -> Array:
    paths = (folder / f"{folder.name}_P00{light}.pgm" for light in LIGHTS)
    images = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) / np.float32(255) for path in paths)
    return np.array([cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA) for image in images])


def compare(data: Path) -> None:
    ours = heads.builtin_heads().shape
    ict = model_on_template(read_packed(data / "ict-facekit" / "ict_face_eyes_f16.npz"))
    people = np.array([ict.person(number).shape for number in range(50)])
    for count in (0, 20, 50):
        residuals = (shape_residual(model, count, people) for model in (ours, ict.shape))
        row(f"50 ICT heads fitted with {count} modes, RMS mm (peer: ICT's own)", *residuals)
    row("50 ICT heads fitted with all modes, RMS mm", shape_residual(ours, len(ours), people))

    captures = np.array([read_capture(data / "CroppedYale" / name) for name in DEVELOPMENT_PEOPLE])
    measured = np.mean([photometric_stereo(images, DIRECTIONS).normals for images in captures], 0)
    means = (ours.mean, ict.shape.mean)
    errors = (normal_error(mean, measured) for mean in means)
    row("Mean head's normals against Yale's mean, degrees (peer: ICT)", *errors)
    for name, reflectance in (("Lambertian", heads.LAMBERTIAN), ("skin", heads.SKIN)):
        errors = (shading_error(mean, reflectance, captures) for mean in means)
        row(f"Mean head's {name} shading against Yale, relative error (peer: ICT)", *errors)


def milliseconds(work: Callable[[], object], repeats: int = 1) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return 1000 * (time.process_time() - start) / repeats


def time_rendering() -> None:
    row("Build the built-in model, CPU ms", milliseconds(heads.builtin_heads))

    def draw(lights: Array) -> None:
        head = heads.builtin_heads().person(1)
        heads.render(
            heads.Surface(head.shape), head.albedo, heads.FRONTAL, lights, SIZE, heads.SKIN
        )

    row("A new person's first 84x96 image, CPU ms", milliseconds(lambda: draw(DIRECTIONS[:1]), 50))
    studio = Studio(Plan(range(20), heads.Rig({}, {}), rounds=10), (40, 40))
    probes = milliseconds(lambda: list(rendered_batches(studio))) / len(studio.plan)
    row("A 40x40 probe in a random pose and light, CPU ms", probes)
    dome = heads.DOME.directions
    row("An image under the dome's 146 lights, CPU ms", milliseconds(lambda: draw(dome), 5) / 146)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with ict-facekit and CroppedYale")
    data = parser.parse_args().data
    print("| work | ours | peer | ratio |\n|---|--:|--:|--:|")
    time_rendering()
    if data is not None:
        compare(data)


if __name__ == "__main__":
    main()
