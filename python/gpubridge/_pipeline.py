"""Runs a pipeline. Its description is ours alone: what users give goes into properties."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from . import _native

SINK = "appsink name=sink sync=false max-buffers=2 enable-last-sample=false"


def array_caps(in_cuda: bool) -> str:
    return "tensor/strided(memory:CUDAMemory)" if in_cuda else "tensor/strided"


def configure(pipeline: _native.Pipeline, element: str, values: Mapping[str, object]) -> None:
    """Leaves out those that are None."""
    for name, value in values.items():
        if value is not None:
            _native.set_property(pipeline, element, name, os.fsencode(str(value)))


def samples(pipeline: _native.Pipeline, start: int = 0) -> Iterator[_native.Sample]:
    """Stops the pipeline however the loop ends."""
    try:
        _native.play(pipeline, start)
        while (sample := _native.pull(pipeline)) is not None:
            yield sample
    finally:
        _native.stop(pipeline)
