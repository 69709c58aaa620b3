"""The examples and the command of docs/arrays.md, as a user runs them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import tap

EXAMPLES = Path(__file__).parent.parent / "examples"
KERNEL = EXAMPLES / "times-ten.wgsl"
TENS = np.arange(10, 101, 10)


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0 and not result.stderr, result
    return result.stdout


def test_c_example():
    lines = run(os.environ["RUN_KERNEL"], KERNEL).splitlines()
    np.testing.assert_array_equal(np.loadtxt(lines), [TENS, 2 * TENS])


def test_c_example_reports_a_missing_shader():
    result = subprocess.run(
        [os.environ["RUN_KERNEL"], "none.wgsl"], capture_output=True, timeout=120
    )
    assert result.returncode == 1 and b"none.wgsl" in result.stderr, result


def test_one_pipeline_takes_file_after_file():
    np.save("in0.npy", np.arange(1, 11, dtype="f4"))
    np.save("in1.npy", np.arange(2, 21, 2, dtype="f4"))
    text = run(
        *[
            "gst-launch-1.0",
            "-q",
            "multifilesrc",
            "location=in%d.npy",
            "!",
            "arrayparse",
            "!",
            "vulkancompute",
        ],
        f"location={KERNEL}",
        *["!", "arrayenc", "format=text", "!", "fdsink"],
    )
    assert text.split() == [str(n) for n in [*TENS, *2 * TENS]], text


def test_a_long_raw_file_becomes_one_npy():
    values = np.random.default_rng(5).random(5_000_001, "f4")
    values.tofile("in")
    run(
        *[
            "gst-launch-1.0",
            "-q",
            "filesrc",
            "location=in",
            "!",
            "arrayparse",
            "type=float32",
            "!",
            "vulkancompute",
        ],
        f"location={KERNEL}",
        *["!", "arrayenc", "!", "filesink", "location=out.npy"],
    )
    np.testing.assert_array_equal(np.load("out.npy"), values * np.float32(10))


if __name__ == "__main__":
    tap.main()
