"""reduce, scan, compact, sort and histogram against NumPy, over shapes, types and cuts."""

import os

import numpy as np
import tap
from arrayfilters import TYPES, values
from filtercheck import Case, check
from launcher import launch

rng = np.random.default_rng(int(os.environ.get("GPUBRIDGE_TEST_SEED", "1")))
# The software doubles of the GPU profiles take long to compile.
N_CASES = 2 if os.environ.get("FAKE_CUDA_PROFILE") else 5


def draw(n_dims=None, most=20_000):
    """An array, with ties, and a part size that gives it up to about 20 parts."""
    n_dims = n_dims or rng.integers(1, 5)
    shape = rng.integers(1, most ** (1 / n_dims) * 1.5, n_dims)
    dtype = TYPES[rng.integers(len(TYPES))]
    array = rng.choice(values(dtype, 300), shape)
    return array, int(rng.choice([0, array.nbytes // 2, array.nbytes // 20]))


def wide(array):
    return array.astype(f"{array.dtype.kind}8")


def test_reduce():
    def case(op, axis):
        array, cut = draw()
        axis = None if axis is None else min(axis, array.ndim - 1)
        given = array.astype("f8") if op == "mean" else wide(array) if op == "sum" else array
        expected = np.atleast_1d(getattr(given, op)(axis))
        settings = f"builtin=reduce params=op={op},axis={'all' if axis is None else axis}"
        return Case(settings, [array], expected, 1e-9 * (expected.dtype == "f8"), cut)

    ops = ["mean", "argmax", "min", "sum", "argmin", "max"][: N_CASES + 1]
    check(case(op, axis) for op in ops for axis in (None, rng.integers(4)))


def test_argmax_takes_the_first_nan_or_zero():
    holed, zeros = np.float32([1, 7, np.nan, 9, np.nan]), np.float32([-1, -0.0, 0.0])
    check(
        Case("builtin=reduce params=op=argmax", [a], np.int64([a.argmax()]), 0, 8)
        for a in (holed, zeros)
    )


def test_scan():
    def case(array, cut, mode="inclusive"):
        expected = wide(array).cumsum()
        if mode == "exclusive":
            expected = np.append(expected[:1] * 0, expected[:-1])
        if array.dtype.kind == "f":
            expected = expected.astype(np.result_type(array, "f4"))
        tolerance = {"f4": 1e-6, "f8": 1e-7}.get(expected.dtype.str[1:], 0)
        return Case(f"builtin=scan params=mode={mode}", [array], expected, tolerance, cut)

    bytes_ = np.dtype("u1")
    fixed = [case(values(bytes_, count), 0) for count in (0, 8192 * 257 + 3)]
    check([*fixed, case(*draw(), "exclusive"), *(case(*draw()) for _ in range(N_CASES - 1))])


def test_compact():
    def case(array, cut, keep, value):
        expected = array[getattr(array, f"__{keep}__")(value)]
        return Case(f"builtin=compact params=keep={keep},value={value}", [array], expected, 0, cut)

    odd = np.float32([0.1, np.nan, -0.0, 1e-45, np.inf, 0, -3])
    fixed = [case(odd, 4, "ne", 0), case(odd, 0, "le", 0.1), case(np.zeros(9, "u1"), 2, "ne", 0)]
    # A shader moves a result of over 4 MiB to the start of its buffer.
    fixed.append(case(rng.integers(0, 2**16, 2_200_001, "u2"), 0, "gt", 1000))
    keeps = ["ge", "lt", "eq", "gt", "ne"][: N_CASES - 1]
    check(fixed + [case(*draw(), keep, 3.0) for keep in keeps])


def test_sort():
    def case(array, order="ascending"):
        keys = array if array.ndim == 1 else array[:, 0]
        ranks = np.unique(keys, return_inverse=True)[1] * (1 if order == "ascending" else -1)
        expected = array[np.argsort(ranks, kind="stable")]
        return Case(f"builtin=sort params=order={order}", [array], expected, 0, 64)

    pairs = np.stack([rng.integers(-50, 50, 5000), np.arange(5000)], 1).astype("i2")
    odd = np.float32([3, np.nan, -np.inf, 0, -1e-45, -np.nan, np.inf, -2])
    million = rng.integers(0, 2**32, 1_000_000, "u4")
    fixed = [case(pairs, "descending"), case(odd), case(million), case(million[:0])]
    check(fixed + [case(draw(1)[0]) for _ in range(N_CASES - 1)] + [case(values(TYPES[3]))])


def test_histogram():
    def case(array, cut, bins, low, high, given=True):
        expected = np.histogram(array.astype("f8"), bins, (low, high))[0].astype("u8")
        settings = f"builtin=histogram params=bins={bins}" + f",low={low},high={high}" * given
        return Case(settings, [array], expected, 0, cut)

    edges = np.float32([0, 0.25, 0.5, 1, 1.0000001, -0.0, -1e-9, np.nan, np.inf])
    fixed = [
        case(edges, 8, 4, 0, 1),
        case(values(TYPES[0], 70_000), 30_000, 256, 0, 256, given=False),
        case(values(TYPES[5]), 0, 8192, -32768, 32768, given=False),
        case(rng.normal(size=999) * 1e200, 0, 16, -1e200, 3e200),
    ]
    check(fixed + [case(*draw(), 64, -16, 240) for _ in range(N_CASES - 2)])


def test_what_cannot_be_done_is_named():
    for array, settings, cause in [
        (np.ones(3, "f4"), "histogram", "needs a range"),
        (np.ones((3, 2), "f4"), "reduce params=axis=2", "no such axis"),
        (np.ones(3, "c8"), "reduce", "complex"),
        (np.ones((2, 2, 2), "u4"), "sort", "rows of a key"),
    ]:
        np.save("a.npy", array)
        result = launch(
            f"filesrc location=a.npy ! arrayparse ! vulkancompute builtin={settings} ! fakesink"
        )
        assert result.returncode and cause in result.stderr.decode(), result.stderr


if __name__ == "__main__":
    tap.main()
