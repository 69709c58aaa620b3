"""PyTorch tensors through a WGSL kernel, and video into PyTorch."""

import importlib
import os
import unittest
from pathlib import Path

import gpubridge
import numpy as np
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
    return torch, gpubridge.Kernel(EXAMPLES / "times-ten.wgsl")


def test_a_late_tensor_returns_before_it_is_computed():
    torch, kernel = open_kernel()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        for number in range(6):
            torch.cuda._sleep(SLEEP_CYCLES)
            x = torch.arange(1_000_000.0, device="cuda") + number
            y = torch.from_dlpack(kernel(x))
            # The first round compiles the shader, which may outlast the sleep.
            assert number == 0 or not stream.query(), "the host waited"
            assert y.is_cuda and torch.equal(y, x * 10)


def test_strided_tensors_on_the_default_stream():
    torch, kernel = open_kernel()
    base = torch.rand(64, 37, 5, device="cuda")
    views = [base, base.permute(2, 0, 1), base[3:, ::2, 1], base[:, :1].expand(64, 9, 5)]
    results = [torch.from_dlpack(kernel(view)) for view in views]
    for view, result in zip(views, results, strict=True):
        assert torch.equal(result, view * 10)


def test_batches_outlive_their_video_on_a_busy_stream():
    torch, _ = open_kernel()
    video = gpubridge.Video(Path(os.environ["GPUBRIDGE_CLIPS"], "h264-360p.mp4"), 64, batch_size=2)
    expected = np.concatenate(list(video))
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SLEEP_CYCLES)
        copies = [torch.from_dlpack(batch).clone() for batch in video]
        assert copies[0].is_cuda
        np.testing.assert_array_equal(torch.cat(copies).cpu(), expected)


if __name__ == "__main__":
    tap.main()
