"""Arrays on the GPU, and their ways to and from NumPy and DLPack."""

from __future__ import annotations

import ast
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native, _runtime

# DLPack's numbers for devices, and for CUDA's legacy default stream.
CPU, CUDA = 1, 2
DEFAULT_STREAM = 1


class HostMemory:
    """Keeps downloaded bytes for as long as NumPy looks at them."""

    def __init__(self, sample: _native.Sample, size: int) -> None:
        self.owner, address = _native.download(sample)
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (size,),
            "data": (address, False),
        }


class Array:
    """A result that stays where it was made, until `from_dlpack` or `numpy.asarray` takes it.

    Its memory is not used again while it, or a tensor made from it, is alive.
    """

    shape: tuple[int, ...]
    results: dict[str, Array]
    """What a kernel has written besides this array, by the names of the bindings."""

    def __init__(self, sample: _native.Sample) -> None:
        self._sample = sample
        self._type, self._descr, stride, dims, count, self._in_cuda, self._name = _native.describe(
            sample
        )
        self._size = count * stride
        self.shape = (count // math.prod(dims[1:]), *dims[1:]) if dims else ()
        if self._descr and self.dtype.kind == "c":
            self.shape = self.shape[:-1]
        self.results = {}

    @property
    def dtype(self) -> np.dtype[Any]:
        if self._descr:
            return np.lib.format.descr_to_dtype(ast.literal_eval(self._descr))  # type: ignore
        if self._type == "bfloat16":
            raise TypeError("NumPy has no bfloat16. Take the array with from_dlpack, or cast it.")
        if self._type == "struct":
            return np.dtype((np.void, _native.describe(self._sample)[2]))
        return np.dtype(self._type)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A single value has no length.")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<gpubridge.{type(self).__name__} {self._type} {self.shape}>"

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        if self._size == 0:
            return np.empty(self.shape, dtype or self.dtype)
        array = np.asarray(HostMemory(self._sample, self._size)).view(self.dtype)
        return array.reshape(self.shape).astype(dtype or self.dtype, copy=bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        return (CUDA, _native.get_device(self._sample)) if self._in_cuda else (CPU, 0)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Makes `stream` wait for the array, and keeps the memory until that has used it."""
        device = self.__dlpack_device__()
        wanted = tuple(dl_device or device)
        if wanted == device and not copy and self._in_cuda:
            if self._descr and self.dtype.kind == "c":
                raise BufferError("Complex numbers leave the GPU through numpy.asarray alone.")
            return _native.to_dlpack(self._sample, max(stream or DEFAULT_STREAM, DEFAULT_STREAM))
        if wanted != (CPU, 0) or (self._in_cuda and copy is False):
            raise BufferError("Take the array as it is, and copy or move the tensor.")
        if self._type == "bfloat16":
            raise BufferError("bfloat16 needs CUDA memory. Cast the array to float32.")
        return self.__array__(copy=copy).__dlpack__()


def upload(values: Any, to_cuda: bool = False) -> _native.Sample:
    array = np.asarray(values)
    array = np.asarray(array, array.dtype.newbyteorder("="), order="C")
    dtype, dims, count = array.dtype, array.shape, array.size
    descr = repr(np.lib.format.dtype_to_descr(dtype)) if dtype.kind in "bcV" else None  # type: ignore
    if dtype.kind == "c":
        dtype, dims, count = array.real.dtype, (*dims, 2), 2 * count
    name = {"b": "uint8", "V": "struct"}.get(dtype.kind, dtype.name)
    if array.dtype.hasobject:
        name = "Python objects"
    return _native.upload(name, descr, dtype.itemsize, dims, count, array.ctypes.data, to_cuda)


def to_sample(values: Any) -> _native.Sample:
    """Any array. One in CUDA memory is read after the work that its maker has queued."""
    if isinstance(values, Array):
        return values._sample
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack__"):
        return upload(values)
    if values.__dlpack_device__()[0] == CPU:
        return _native.from_dlpack(values.__dlpack__(), 0)
    if not _runtime.start():
        raise _native.Error(
            "The array is on a GPU, but gpubridge could not open CUDA. Move it to the CPU, or run "
            "gst-gpubridge-doctor to learn why."
        )
    return _native.from_dlpack(values.__dlpack__(stream=DEFAULT_STREAM), DEFAULT_STREAM)
