"""Whole processes: their time and peak memory."""

import os
import subprocess
import sys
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


def facesub(*arguments: object, jobs: int = 1) -> Cost:
    return cost("env", f"FACESUB_JOBS={jobs}", *FACESUB, *arguments)


def dlib_embedding(probes: Path, folder: Path) -> Cost | None:
    """What dlib's ResNet takes over a dataset, if `make` has built the peers' environment."""
    python = Path(os.environ.get("PEERS_ENV", "out/peers-env"), "bin/python")
    if not python.exists():
        return None
    return cost(python, "-m", "benchmarks.peers.resnet", "embed", probes, "-o", folder / "dlib.npz")
