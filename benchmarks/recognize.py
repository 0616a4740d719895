"""`recognize` with the default method, as a whole process, beside dlib and a bare import."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import FACESUB, best, dlib_embedding, facesub

SAMPLES = Path(__file__).parents[1] / "sample_data"
IMPORTS = (sys.executable, "-c", "import numpy, cv2, h5py")


def enrolled(folder: Path, data: Path | None, database: str, protocol: str) -> tuple[Path, Path]:
    """A protocol's gallery and probes. Without the database, rendered people stand in."""
    crops, train, test, gallery = (folder / f"{protocol}-{name}.h5" for name in "abcd")
    if data is not None:
        facesub("crop", data / database, "-o", crops)
        facesub("split", crops, "--protocol", protocol, "--train", train, "--test", test)
    else:
        people, each, size = (34, 10, "32x32") if database == "PIE" else (38, 1, "84x96")
        render = "render", "--people", people, "--size", size, "--random"
        facesub(*render, each, "-o", train)
        facesub(*render, 64, "--take", 1, "-o", test)
    facesub("learn-warped", train, "-o", gallery)
    return gallery, test


def row(work: str, ours: float, peer: float | None) -> None:
    beside = "| |" if peer is None else f"{peer:.3g} | {ours / peer:.2f} |"
    print(f"| {work} | {ours:.3g} | {beside}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with CroppedYale and PIE")
    data = parser.parse_args().data
    print("| work | ours | peer | ours / peer |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for database, protocol in (("PIE", "pie-34"), ("CroppedYale", "yale-38")):
            gallery, probes = enrolled(folder, data, database, protocol)
            ours = facesub("recognize", gallery, probes, "-o", folder / "scores.h5")
            peer = dlib_embedding(probes, folder)
            work = f"The probes of `{protocol}`{'' if data else ', rendered'}"
            row(f"{work}, s (peer: dlib)", ours.seconds, peer and peer.seconds)
            row("The same, peak MB", ours.megabytes, peer and peer.megabytes)

        facesub("export", probes, "-o", folder / "crops")
        facesub("render", "--people", 38, "--photographs", folder / "photographs")
        facesub("crop", folder / "photographs/truth.csv", "-o", folder / "faces.h5")
        facesub("learn-warped", folder / "faces.h5", "-o", folder / "found.h5")
        crop, photograph, imports = best(
            10,
            (*FACESUB, "recognize", gallery, min(folder.glob("crops/*/*.png"))),
            (*FACESUB, "recognize", folder / "found.h5", SAMPLES / "new/person01/000.jpg"),
            IMPORTS,
        )
        row(
            "One crop, 38 people, s (peer: `import numpy, cv2, h5py`)",
            crop.seconds,
            imports.seconds,
        )
        row("The same, finding the face in a photograph", photograph.seconds, imports.seconds)


if __name__ == "__main__":
    main()
