"""Arrays that are larger than a binding on lavapipe, with no property about buffers."""

import gzip
from pathlib import Path

import numpy as np
import tap
from launcher import launch

COUNT = 35_000_001
JOBS = {
    "sum": "reduce",
    "min": "reduce params=op=min",
    "max": "reduce params=op=max",
    "histogram": "histogram params=bins=10,low=-1000,high=1000",
}


def test_sum_extremes_and_histogram():
    array = np.resize(np.random.default_rng(3).integers(-900, 900, 5003, "i4"), COUNT)
    array[[17, -2]] = 999, -999
    array.tofile("raw")
    np.save("a.npy", array)
    Path("a.gz").write_bytes(gzip.compress(array.data, 1))
    expected = {name: [getattr(array, name)()] for name in ("sum", "min", "max")}
    expected["histogram"] = np.histogram(array, 10, (-1000, 1000))[0]
    branches = " ".join(
        f"t. ! queue ! vulkancompute builtin={job} ! arrayenc ! filesink location={name}"
        for name, job in JOBS.items()
    )
    for source in (
        "raw ! arrayparse type=int32",
        "a.gz ! gpudecompress ! arrayparse type=int32",
        "a.npy ! arrayparse",
    ):
        result = launch(f"filesrc location={source} ! tee name=t {branches}")
        assert result.returncode == 0, result.stderr.decode()
        for name, values in expected.items():
            assert np.array_equal(np.load(name), values), (source, name)


def test_what_needs_the_whole_is_refused():
    np.lib.format.open_memmap("a.npy", "w+", "f4", (COUNT,))
    Path("k.comp").write_text(
        "buffer A { float a[]; }; void main() { a[gl_GlobalInvocationID.x] -= a[0]; }"
    )
    for settings, remedy in ("builtin=sort", "rows-per-buffer"), ("location=k.comp", "//gst:halo"):
        result = launch(
            f"filesrc location=a.npy ! arrayparse ! vulkancompute {settings} ! fakesink"
        )
        assert result.returncode and remedy in result.stderr.decode(), result.stderr


if __name__ == "__main__":
    tap.main()
