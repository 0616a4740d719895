"""Ctrl-C and SIGTERM unwind a command, so that its drafts are removed and its workers ended."""

import signal
import sys
from types import FrameType


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _keep_interrupts


def _keep_interrupts(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that strikes in a finaliser, and h5py is often in one."""
    if unraisable.exc_type is KeyboardInterrupt:
        sys.setprofile(_interrupt_next_call)
    else:
        sys.__unraisablehook__(unraisable)


def _interrupt_next_call(frame: FrameType, event: str, argument: object) -> None:
    """A profile function is removed once it raises."""
    if event == "call":
        raise KeyboardInterrupt
