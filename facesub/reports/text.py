"""Users' text, made safe to show."""

import re

# Control characters, line and direction overrides, and the undecodable bytes of a file name.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def abridged(names: list[str], most: int) -> str:
    """The first few names, with dots if there are more."""
    return ", ".join(names[:most] + ["..."] * (len(names) > most))


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, so that a label or file name cannot steer the terminal."""
    return _STEERING.sub(
        lambda found: found[0] if found[0] in keep else found[0].encode("unicode_escape").decode(),
        text,
    )
