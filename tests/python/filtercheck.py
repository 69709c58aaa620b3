"""Runs filters and compares their results. The cases of one call share a process, to save time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from launcher import launch
from rawvideo import Frame


@dataclass
class Case:
    """Inputs and `expected` are frames or arrays; a list of frames is a clip at 10 a second.

    `tolerance` is the largest difference from the unrounded reference: in code values for video,
    where 0.5 is rounding alone, and relative for arrays.
    """

    settings: str
    inputs: list
    expected: object
    tolerance: float = 0
    part_size: int = 0


def as_clip(item):
    return item if isinstance(item, list) else [item]


def source(item, name, part_size=0):
    if isinstance(item, np.ndarray):
        np.save(f"{name}.npy", item)
        return f"filesrc location={name}.npy ! arrayparse part-size={part_size}"
    frames = as_clip(item)
    Path(name).write_bytes(b"".join(frame.to_bytes() for frame in frames))
    height, width = frames[0].shape
    format = frames[0].format.lower().replace("_", "-")
    return (
        f"filesrc location={name} ! rawvideoparse format={format} width={width} height={height} "
        f"framerate=10/1 ! capssetter caps={frames[0].caps()}"
    )


def branch(case, name):
    sink = "filesink" if isinstance(as_clip(case.expected)[0], Frame) else "arrayenc ! filesink"
    sources = [source(item, f"{name}-in{i}", case.part_size) for i, item in enumerate(case.inputs)]
    if len(sources) == 1:
        return f"{sources[0]} ! vulkancompute {case.settings} ! {sink} location={name}"
    links = " ".join(f"{text} ! {name}.sink_{i}" for i, text in enumerate(sources))
    return f"vulkancomputemulti name={name} {case.settings} ! {sink} location={name} {links}"


def compare_video(case, data):
    frames = as_clip(case.expected)
    size = len(data) // len(frames)
    for number, expected in enumerate(frames):
        actual = expected.like(data[number * size : (number + 1) * size])
        for i, (got, wanted) in enumerate(zip(actual.components, expected.components, strict=True)):
            worst = np.abs(got - wanted.clip(0, expected.top)).max()
            assert worst <= case.tolerance + 1e-6, f"component {i} is off by {worst:.3f}"
            assert (got % 1 == 0).all(), "the unused bits are not 0"


def compare_arrays(case, actual):
    expected = case.expected
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), repr(actual)
    if case.tolerance:
        np.testing.assert_allclose(actual, expected, case.tolerance, case.tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)


def describe(item):
    first = as_clip(item)[0]
    return first.caps() if isinstance(first, Frame) else f"{first.dtype}{list(first.shape)}"


def check(cases):
    cases = list(cases)
    assert cases
    result = launch(" ".join(branch(case, f"case{i}") for i, case in enumerate(cases)))
    # The validation layer prints its messages too.
    printed = (result.stdout + result.stderr).decode()
    assert result.returncode == 0 and not printed, printed[:3000]

    failures = []
    for i, case in enumerate(cases):
        try:
            if isinstance(case.expected, np.ndarray):
                compare_arrays(case, np.load(f"case{i}"))
            else:
                compare_video(case, Path(f"case{i}").read_bytes())
        except AssertionError as error:
            failures.append(f"{case.settings} on {describe(case.inputs[0])}: {error}")
    assert not failures, "\n".join(failures)
