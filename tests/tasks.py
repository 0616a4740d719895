"""Work for the executor's tests, where any worker process can import it."""

import os
import signal
import time

import cv2
import threadpoolctl

from facesub.errors import DataError

ARRIVALS = []


class Parcel:
    """Counts how often it has been unpickled in this process."""

    def __init__(self, name):
        self.name = name

    def __setstate__(self, state):
        self.name = state["name"]
        ARRIVALS.append(self.name)


def arrivals(parcel, _):
    time.sleep(0.02)
    return os.getpid(), ARRIVALS.count(parcel.name)


def scaled(factor, item):
    time.sleep(0.01 * (item % 3))
    return factor * item


def threads(*_):
    return {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}


def refusing(bad, item):
    if item == bad:
        raise DataError(f"item {item} is bad")
    return item


def dying_once(marker, item):
    if item == 5 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return item


def dying_while_answering(_, item):
    """Half of a message, and then death."""
    from multiprocessing.connection import Connection

    def half(self, message):
        os.write(self.fileno(), (10**6).to_bytes(4, "big") + bytes(100))
        os.kill(os.getpid(), signal.SIGKILL)

    Connection.send = half
    return item
