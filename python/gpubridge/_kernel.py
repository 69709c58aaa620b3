"""A shader on arrays in one call."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from . import _native, _runtime, _text
from ._array import Array, to_sample
from ._text import FilePath


class Kernel:
    """A GLSL, WGSL or SPIR-V shader: the file at `location`, the text `code`, or a `builtin`.

    The other arguments are `vulkancompute`'s properties. Any thread may call a kernel.
    """

    def __init__(
        self,
        location: FilePath | None = None,
        *,
        code: str | None = None,
        builtin: str | None = None,
        entry_point: str | None = None,
        bind: Mapping[str, FilePath] | None = None,
        output_dims: Sequence[int] | str | None = None,
        workgroups: Sequence[int] | str | None = None,
    ) -> None:
        if [location, code, builtin].count(None) != 2:
            raise TypeError("Give a kernel one of location, code and builtin.")
        properties = {
            "location": location,
            "code": code,
            "builtin": builtin,
            "entry-point": entry_point,
            "bind": _text.bind(bind) if bind else None,
            "output-dims": None if output_dims is None else _text.numbers(output_dims),
            "workgroups": None if workgroups is None else _text.numbers(workgroups),
        }
        pairs = [(name, text) for name, text in properties.items() if text is not None]
        _runtime.start()
        self._kernel = _native.new_kernel(*(os.fsencode(item) for pair in pairs for item in pair))

    def __call__(self, /, *arrays: Any, **params: Any) -> Array:
        """Queues the shader on NumPy's or any DLPack arrays, with `params` for this call alone.

        The result is in CUDA memory if the first array is.
        """
        _runtime.start()
        inputs = tuple(map(to_sample, arrays))
        output, *results = map(
            Array, _native.run_kernel(self._kernel, inputs, _text.params(params))
        )
        output.results = {str(result._name): result for result in results}
        return output
