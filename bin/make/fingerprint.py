"""Print a digest of the names, sizes and times of the files under a path."""

import hashlib
import os
import sys
from pathlib import Path

top = Path(sys.argv[1]).resolve()
paths = [
    Path(folder, name) for folder, _, names in os.walk(top, followlinks=True) for name in names
]
states = [
    (str(path), path.stat().st_size, path.stat().st_mtime_ns)
    for path in sorted([top, *paths])
    if path.is_file()
]
print(hashlib.sha256(ascii(states).encode()).hexdigest())
