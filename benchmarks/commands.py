"""Every command as a whole process, on rendered people: one worker beside two, and its growth."""

import argparse
import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

from benchmarks.processes import FACESUB, Cost, best, facesub

SCALES = (1, 10, 100)


def by_images(scale: int) -> Iterator[str]:
    """Ten people, and 100 probes times the scale."""
    yield f"render --people 10 --random {10 * scale} --take 1 --size 40x40 -o probes.h5"
    yield "export probes.h5 -o crops"
    yield "crop crops --align none -o probes.h5"
    yield "select probes.h5 --subject person01..person05 -o some.h5"
    yield "split probes.h5 --protocol random --draw 6 --train train.h5 --test test.h5"
    yield "learn-warped probes.h5 -o gallery.h5"
    yield "recognize gallery.h5 probes.h5 -o scores.h5"
    yield "evaluate scores.h5"
    yield "report scores.h5 -o report.html"
    yield "info probes.h5"
    yield "show probes.h5 -o sheet.png"


def by_people(scale: int) -> Iterator[str]:
    """Three people times the scale, and a hundred probes."""
    yield f"render --people {3 * scale} --random 6 --size 40x40 -o train.h5"
    yield f"render --people {3 * scale} --size 40x40 -o single.h5"
    yield "learn-baseline train.h5 --method linear -o linear.h5"
    yield "learn-warped train.h5 --published -o warped.h5"
    yield "fit-single single.h5 --published -o bilinear.h5"
    yield "relight bilinear.h5 person01 --light 60,20 -o relit.png"
    yield "learn-warped train.h5 -o gallery.h5"
    yield "recognize gallery.h5 ../probes.h5"
    yield "recognize warped.h5 ../probes.h5"
    yield "remove gallery.h5 person01 -o fewer.h5"
    yield "merge fewer.h5 ../newcomer.h5 -o gallery.h5"


def by_pixels(scale: int) -> Iterator[str]:
    """Five people, in crops of 32x32 times the scale."""
    size = "{0}x{0}".format(round(32 * scale**0.5))
    yield f"render --people 5 --random 6 --size {size} -o train.h5"
    yield f"render --people 5 --size {size} -o single.h5"
    yield "learn-warped train.h5 -o gallery.h5"
    yield "recognize gallery.h5 train.h5"
    yield "learn-warped train.h5 --published -o warped.h5"
    yield "recognize warped.h5 train.h5"
    yield "fit-single single.h5 --published -o bilinear.h5"


def by_stage(scale: int) -> Iterator[str]:
    """A light stage of two people times the scale, under Yale's 64 lights."""
    yield f"render --people {2 * scale} --rig yale --pose P00 -o stage.h5"
    yield "build-bim stage.h5 -o bim.h5"
    yield "build-heads stage.h5 -o heads.h5"


def growth(chain: Callable[[int], Iterator[str]], scales: tuple[int, ...]) -> None:
    columns: list[list[Cost]] = []
    for scale in scales:
        folder = Path(f"{chain.__name__}-{scale}")
        folder.mkdir()
        with chdir(folder):
            columns.append([facesub(*shlex.split(command)) for command in chain(scale)])
    print(f"\n{chain.__doc__}\n\n| s (peak MB) |", *(f"x{scale} |" for scale in scales))
    print("|---|" + "--:|" * len(scales))
    for command, *costs in zip(chain(1), *columns, strict=True):
        name, *words = command.split()
        detail = [word for word in words[:2] if word in ("--published", "warped.h5")]
        if name != "render" or command == next(chain(1)):
            cells = (f"{cost.seconds:.2f} ({cost.megabytes:.0f}) |" for cost in costs)
            print(f"| `{name}`{', published' * len(detail)} |", *cells, flush=True)


def two_workers() -> None:
    """Long work, on the files that the largest scales left."""
    facesub("render", "--people", 50, "--random", 10, "--photographs", "photographs", jobs=2)
    Path("photographs/truth.csv").unlink()
    print("\n| work | one worker, s | two, s | speed-up |\n|---|--:|--:|--:|")
    for work, command in {
        "`render` 10,000 crops": "render --people 1000 --random 10 --size 40x40",
        "`crop` 500 photographs": "crop photographs",
        "`fit-single`, 300 people": "fit-single by_people-100/single.h5 --published",
        "`learn-warped`, 300 people": "learn-warped by_people-100/train.h5 --published",
        "`recognize` 10,000 probes": "recognize by_people-10/gallery.h5 by_images-100/probes.h5",
    }.items():
        runs = ((*FACESUB, *command.split(), "-o", "x.h5", "--jobs", jobs) for jobs in (1, 2))
        one, two = (cost.seconds for cost in best(2, *runs))
        print(f"| {work} | {one:.1f} | {two:.1f} | {one / two:.2f} |", flush=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        small = "--size", "40x40"
        facesub("render", "--people", 2, "--random", 50, "--take", 1, *small, "-o", "probes.h5")
        facesub("render", "--people", 1, "--first", 1000, *small, "-o", "face.h5")
        facesub("learn-warped", "face.h5", "-o", "newcomer.h5")
        for chain in (by_images, by_people, by_pixels):
            growth(chain, SCALES)
        growth(by_stage, SCALES[:2])
        two_workers()


if __name__ == "__main__":
    main()
