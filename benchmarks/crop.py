"""`crop` and `--help` as whole processes, beside the least that could do their work."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# One thread, and compiled modules, as an installed package has.
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "PYTHONDONTWRITEBYTECODE": "",
}
FACESUB = (sys.executable, "-m", "facesub")
SAMPLES = Path(__file__).parents[1] / "sample_data"
STREAMED = (10_000, 100_000)

LOOP = """
import sys, cv2, pathlib
paths = sorted(pathlib.Path(sys.argv[1]).glob("*/*_P00A*.pgm"))
images = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths)
crops = [cv2.resize(image, (84, 96), interpolation=cv2.INTER_AREA) for image in images]
"""
SAVING = """
import h5py, numpy, os
with h5py.File(sys.argv[2], "w") as file:
    file["images"] = numpy.divide(crops, 255, dtype="float32")
os.fsync(os.open(sys.argv[2], os.O_RDWR))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost(*command: object, stdin: Path | None = None) -> Cost:
    with (stdin or Path(os.devnull)).open() as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | ENVIRONMENT,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def best(repeats: int, *commands: tuple[object, ...]) -> list[Cost]:
    """The commands take turns, so that a busy spell slows them alike."""
    rounds = [[cost(*command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def row(work: str, ours: float, peer: float) -> None:
    print(f"| {work} | {ours:.3g} | {peer:.3g} | {ours / peer:.2f} |", flush=True)


def time_help() -> None:
    ours, peer = best(15, (*FACESUB, "--help"), (sys.executable, "-c", "import click"))
    row("`--help`, s (peer: `import click`)", ours.seconds, peer.seconds)


def time_yale(yale: Path, output: Path) -> None:
    ours, bare, saving = best(
        5,
        (*FACESUB, "crop", yale, "--jobs", 1, "-o", output),
        (sys.executable, "-c", LOOP, yale),
        (sys.executable, "-c", LOOP + SAVING, yale, output),
    )
    row("`crop` of CroppedYale, s (peer: an OpenCV loop)", ours.seconds, bare.seconds)
    row("The same, CPU s", ours.cpu_seconds, bare.cpu_seconds)
    row("The same, s (peer: that loop, saving its crops)", ours.seconds, saving.seconds)


def time_two_workers(output: Path) -> None:
    crop = (*FACESUB, "crop", *[SAMPLES / "enrol"] * 16, "-o", output, "--jobs")
    two, one = best(1, (*crop, 2), (*crop, 1))
    row("Find 400 faces with two workers, s (peer: one)", two.seconds, one.seconds)


def time_streaming(output: Path) -> None:
    image, paths = output.with_name("crop.pgm"), output.with_name("paths.txt")
    image.write_bytes(b"P5 32 32 255\n" + bytes(range(256)) * 4)
    costs = []
    for count in STREAMED:
        paths.write_text(f"{image}\n" * count)
        costs.append(cost(*FACESUB, "crop", "-", "--align=none", "-j1", "-o", output, stdin=paths))
    few, many = costs
    row("`crop` of 100,000 32x32 images, s (peer: 10,000)", many.seconds, few.seconds)
    row("The same, peak MB", many.megabytes, few.megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with CroppedYale")
    data = parser.parse_args().data
    print("| work | ours | peer | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "faces.h5")
        if data is not None:
            time_yale(data / "CroppedYale", output)
        time_two_workers(output)
        time_streaming(output)
    time_help()


if __name__ == "__main__":
    main()
