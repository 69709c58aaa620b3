"""The built-in array filters against NumPy."""

import itertools
import math

import numpy as np
import tap
from filtercheck import Case, check
from rawvideo import Frame

TYPES = [
    np.dtype(code) for code in ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]
]
rng = np.random.default_rng(6)


def values(dtype, count=1001):
    """Of all magnitudes, and not a whole number of words."""
    if dtype.kind == "f":
        return (rng.normal(size=count) * 10 ** rng.uniform(-2, 4, count)).astype(dtype)
    return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype) >> rng.integers(
        0, 8 * dtype.itemsize, count, dtype
    )


def with_extremes(dtype):
    if dtype.kind != "f":
        return np.append(values(dtype), np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype))
    extremes = [
        np.nan,
        np.inf,
        -np.inf,
        2.0**63,
        -(2.0**63),
        2.0**64,
        2049,
        2051,
        65519,
        65520,
        1e-7,
    ]
    with np.errstate(over="ignore"):
        return np.append(values(dtype), np.array([*extremes, 1 + 2**-11 + 2**-40], dtype))


def saturated(array, dtype):
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return array.astype(dtype)
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return np.array([0 if v != v else int(min(max(v, low), high)) for v in array.tolist()], dtype)


def test_cast_between_types():
    # Every type is read and written with each kind of partner, without running all 121 pairs.
    partners = [np.dtype(code) for code in ("u1", "i8", "f4")]
    pairs = {*itertools.product(TYPES, partners[1:]), *itertools.product(partners[::2], TYPES)}
    pairs |= {(TYPES[10], t) for t in TYPES[3::4] + TYPES[8:]} | {
        (TYPES[7], t) for t in TYPES[1::2]
    }

    def case(source, target):
        array = with_extremes(source)
        return Case(f"builtin=cast params=type={target}", [array], saturated(array, target))

    check(itertools.starmap(case, sorted(pairs, key=str)))


def test_affine_keeps_the_shape():
    def case(dtype):
        array = values(dtype).reshape(7, 11, 13)
        result = "f8" if dtype == "f8" else "f4"
        expected = (array.astype("f8") * 0.1 - 3).astype(result)
        tolerance = 8 * np.finfo(result).eps
        return Case("builtin=affine params=scale=0.1,offset=-3", [array], expected, tolerance)

    check(map(case, TYPES))


def total(array):
    if array.dtype.kind == "f":
        return Case("builtin=reduce", [array], np.array([math.fsum(array.flat)]), 1e-11)
    return Case("builtin=reduce", [array], array.sum(dtype=f"{array.dtype.kind}8").reshape(1))


def extreme(array, op):
    return Case(f"builtin=reduce params=op={op}", [array], getattr(array, op)().reshape(1))


def test_reduce_each_type():
    check(
        [total(values(dtype)) for dtype in TYPES[::2]]
        + [extreme(values(t), op) for t, op in zip(TYPES, itertools.cycle(["min", "max"]))]
    )


def test_downstream_may_choose_the_type():
    array = np.array([-300, -2, 5, 77, 1000], "i2")
    results = {
        "affine params=scale=0.5": array * 0.5,
        "reduce": array.sum(keepdims=True),
        "reduce params=op=min": array.min(keepdims=True),
    }
    check(
        Case(f"builtin={name} ! tensor/strided,type={dtype}", [array], saturated(result, dtype))
        for name, result in results.items()
        for dtype in map(np.dtype, ["u1", "i4", "f2", "f8"])
    )


def test_reduce_any_length():
    floats = np.dtype("f4")
    holed = values(floats, 9000)
    holed[8999] = np.nan
    check(
        [total(values(floats, count)) for count in (0, 1, 4097)]
        + [total(values(np.dtype("u1"), 4096 * 1024 + 5))]
        + [
            extreme(holed, "min"),
            extreme(holed, "max"),
            extreme(-np.arange(1, 6, dtype="i2"), "max"),
        ]
    )


def test_heatmap():
    def case(settings, array, low, high, zoom=1):
        level = ((array.astype("f8") - low) / (high - low)).repeat(zoom, 0).repeat(zoom, 1)
        level = np.nan_to_num(level, nan=0)
        ramps = [np.interp(level, [start, start + 0.5], [0, 255]) for start in (0, 0.25, 0.5)]
        expected = Frame("RGBA", [*ramps, np.full(level.shape, 255)])
        return Case(f"builtin=heatmap {settings}", [array], expected, 0.6)

    field = rng.normal(size=(150, 131))
    holed = field.astype("f4")
    holed[0, :3] = np.nan, np.inf, -np.inf
    counts = rng.integers(3, 200, (9, 7), "u1")
    check(
        [
            case("", field, field.min(), field.max()),
            case("", holed, holed.flat[3:].min(), holed.flat[3:].max()),
            case("params=low=1,high=-1", field, 1, -1),
            case("output-dims=21,27", counts, counts.min(), counts.max(), 3),
        ]
    )


if __name__ == "__main__":
    tap.main()
