"""A file, compressed or not, as one array."""

import itertools
import math
import os
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from . import _native, _pipeline, _runtime, _text
from ._array import Array, upload
from ._text import FilePath

# gzip, Zstandard, LZ4, xz, bzip2 and ZIP. Raw data would too often pass for zlib or compress.
MAGIC = re.compile(
    rb"\x1f\x8b\x08|\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18|\x04\x22\x4d\x18|\xfd7zXZ\0|"
    rb"BZh[1-9](1AY&SY|\x17rE8P)|PK\x03\x04"
)
SUFFIXES = (".gz", ".zst", ".lz4", ".xz", ".bz2", ".Z", ".zz")


def is_compressed(path: str) -> bool:
    with open(path, "rb") as file:
        return path.endswith(SUFFIXES) or (file.seekable() and bool(MAGIC.match(file.read(10))))


def type_name(dtype: DTypeLike) -> str:
    found = np.dtype(dtype)
    if found.kind not in "iuf" or not found.isnative:
        raise ValueError(
            f"Raw data must be integers or floats in this machine's order, not {found}."
        )
    return found.name


def load(
    path: FilePath,
    dtype: DTypeLike | None = None,
    *,
    offset: int = 0,
    shape: Sequence[int] | None = None,
    entry: str | None = None,
) -> Array:
    """Reads a `.npy`, or raw values of `dtype` from byte `offset` on, and unpacks it if need be.

    The first number of `shape` may be -1. `entry` picks from a ZIP archive or an `.npz`.
    """
    name = os.fspath(path)
    unpacks = is_compressed(name) or entry is not None
    if shape is not None and (not shape or shape[0] < -1 or min(shape[1:], default=1) < 1):
        raise ValueError(f"Only the first number of a shape can be -1 or 0, not as in {shape}.")
    has_cuda = _runtime.start(with_pipelines=True)

    pipeline = _native.new_pipeline(
        f"filesrc name=file ! {'gpudecompress name=unpack ! ' * unpacks}"
        f"arrayparse name=parse part-size=-1 ! {_pipeline.array_caps(has_cuda and unpacks)} ! "
        + _pipeline.SINK
    )
    _pipeline.configure(pipeline, "file", {"location": name})
    _pipeline.configure(pipeline, "unpack", {"entry": entry})
    _pipeline.configure(
        pipeline,
        "parse",
        {
            "type": None if dtype is None else type_name(dtype),
            "offset": offset,
            "dims": shape and _text.numbers([0, *shape[1:]]),
        },
    )
    try:
        arrays = [Array(sample) for sample in itertools.islice(_pipeline.samples(pipeline), 2)]
    except _native.Error as error:
        raise _native.Error(f"{name}: {error}") from None

    if len(arrays) != 1:
        raise _native.Error(f"{name} does not hold exactly one array. Give each a file of its own.")
    (array,) = arrays
    if shape and shape[0] not in (-1, array.shape[0]):
        raise _native.Error(
            f"{name} has {math.prod(array.shape)} values, which do not make {tuple(shape)}. Check "
            "dtype, offset and shape."
        )
    return Array(upload(array, to_cuda=True)) if has_cuda and not unpacks else array
