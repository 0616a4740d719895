"""`crop` and `--help` as whole processes, beside the least that could do their work."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import FACESUB, best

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with CroppedYale")
    data = parser.parse_args().data
    print("| work | ours | peer | ours / peer |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "faces.h5")
        if data is not None:
            time_yale(data / "CroppedYale", output)
    time_help()


if __name__ == "__main__":
    main()
