"""Finds what a wheel brings along. A Debian package and a checkout have none of it."""

import ctypes
from pathlib import Path

FOLDER = Path(__file__).parent / "lib"
OWN_PLUGINS = sorted(FOLDER.glob("gstreamer-1.0/*.so"))
# Only in a wheel that has its own GStreamer.
STOCK_PLUGINS = sorted(FOLDER.glob("stock/*.so"))


def is_on_the_system(library: Path) -> bool:
    try:
        ctypes.CDLL(library.name)
    except OSError:
        return False
    return True


# GPU drivers load these by name, so a process can have only one of each: the system's, if it has.
for missing in [path for path in sorted(FOLDER.glob("driver/*")) if not is_on_the_system(path)]:
    ctypes.CDLL(str(missing))
