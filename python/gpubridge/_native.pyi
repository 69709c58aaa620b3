"""The C extension. Every function lets go of the GIL while it waits."""

from typing import Any, NewType

Sample = NewType("Sample", object)
Kernel = NewType("Kernel", object)
Pipeline = NewType("Pipeline", object)

class Error(RuntimeError): ...

def init() -> None:
    """Starts GStreamer."""

def load_plugin(path: bytes, /) -> None: ...
def open_gpu() -> bool:
    """Opens the GPU for all that follows, and tells whether that has CUDA."""

def list_elements() -> tuple[list[str], list[str], list[str]]:
    """The decoders, the demuxers and the protocols."""

def describe(
    sample: Sample, /
) -> tuple[str, str | None, int, tuple[int, ...], int, bool, str | None]:
    """Its type, descr, stride, dims and count, whether it is in CUDA memory, and its name."""

def get_rows(sample: Sample, /) -> list[tuple[float, ...]]:
    """For each row of a batch: its source, time, frame size, scale and offset."""

def upload(
    type: str,
    descr: str | None,
    stride: int,
    dims: tuple[int, ...],
    count: int,
    address: int,
    to_cuda: bool,
    /,
) -> Sample: ...
def download(sample: Sample, /) -> tuple[object, int]:
    """What keeps the elements on the host, and their address."""

def from_dlpack(capsule: Any, stream: int, /) -> Sample: ...
def to_dlpack(sample: Sample, stream: int, /) -> Any: ...
def get_device(sample: Sample, /) -> int:
    """CUDA's number for the GPU."""

def new_kernel(*names_and_values: bytes) -> Kernel: ...
def run_kernel(kernel: Kernel, inputs: tuple[Sample, ...], params: str, /) -> list[Sample]: ...
def new_pipeline(description: str, /) -> Pipeline: ...
def set_property(pipeline: Pipeline, element: str, name: str, value: bytes, /) -> None: ...
def mark_source(
    pipeline: Pipeline, element: str, label: bytes, name: str = ..., value: str = ..., /
) -> None:
    """Errors from inside the element get `label`, and what appears there gets the property."""

def play(pipeline: Pipeline, start: int, /) -> None:
    """Skips to the key frame before `start` nanoseconds, if it can."""

def pull(pipeline: Pipeline, /) -> Sample | None:
    """The next sample, or None at the end."""

def stop(pipeline: Pipeline, /) -> None: ...
