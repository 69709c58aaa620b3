"""PyTorch tensors through a WGSL kernel. On a GPU host: ./run python3 PATH/TO/pytorch.py"""

import ctypes
import importlib
import sys
import unittest
from pathlib import Path

import tap

EXAMPLES = Path(__file__).parent.parent / "examples"
SLEEP_CYCLES = 400_000_000


def open_kernel():
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        raise unittest.SkipTest("PyTorch is not installed") from None
    if not torch.cuda.is_available():
        raise tap.no_gpu("PyTorch finds no GPU")
    sys.path.insert(0, str(EXAMPLES))
    example = importlib.import_module("tensors")
    return torch, example, example.Kernel(str(EXAMPLES / "times-ten.wgsl"), cuda=True)


def stat(example, owner, field):
    stats, value = example.Pointer(), ctypes.c_uint64()
    example.gobject.g_object_get(owner, b"stats", ctypes.byref(stats), None)
    assert example.gst.gst_structure_get_uint64(stats, field, ctypes.byref(value))
    return value.value


def test_a_late_tensor_returns_before_it_is_computed():
    torch, example, kernel = open_kernel()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        for number in range(6):
            torch.cuda._sleep(SLEEP_CYCLES)
            x = torch.arange(1_000_000.0, device="cuda") + number
            y = torch.from_dlpack(kernel(x, stream.cuda_stream))
            # The first round compiles the shader, which may outlast the sleep.
            assert number == 0 or not stream.query(), "the host waited"
            assert y.is_cuda and torch.equal(y, x * 10)
    assert stat(example, kernel.context, b"host-waits") == 0
    assert stat(example, kernel.context, b"copies") == 6
    kernel.close()


def test_strided_tensors_on_the_default_stream():
    torch, _, kernel = open_kernel()
    base = torch.rand(64, 37, 5, device="cuda")
    views = [base, base.permute(2, 0, 1), base[3:, ::2, 1], base[:, :1].expand(64, 9, 5)]
    results = [torch.from_dlpack(kernel(view, 1)) for view in views]
    kernel.close()
    for view, result in zip(views, results, strict=True):
        assert torch.equal(result, view * 10)


if __name__ == "__main__":
    tap.main()
