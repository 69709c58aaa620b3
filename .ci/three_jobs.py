"""Uses an installed gpubridge beside PyGObject: three_jobs.py TIMES-TEN.WGSL CLIP"""

import gzip
import sys
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init([])
import gpubridge  # noqa: E402

values = np.arange(100_000, dtype="f4")
Path("values.gz").write_bytes(gzip.compress(values.tobytes()))
result = gpubridge.Kernel(sys.argv[1])(gpubridge.load("values.gz", "f4"))
assert np.array_equal(result, values * 10)

plain, inverted = (
    np.concatenate(list(gpubridge.Video(sys.argv[2], (64, 36), filters=filters)))
    for filters in (None, "invert")
)
assert plain.shape == (30, 3, 36, 64) and plain.std() > 0.05
assert np.abs(plain + inverted - 1).mean() < 0.01
assert "rtsp" in gpubridge.formats()["protocols"] and Gst.ElementFactory.make("videotestsrc")
