"""Fashion-MNIST's images through gpudecompress and a WGSL kernel, against NumPy."""

import ctypes
import gzip
import os
import shutil
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

import numpy as np
import tap
from arrayfiles import run

FOLDER = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
KERNEL = Path(__file__).parent.parent / "support/shaders/normalize.wgsl"
HEADER_SIZE = 16
BGZF_BLOCK_SIZE = 65280


def read_set(name):
    path = FOLDER / f"{name}-images-idx3-ubyte.gz"
    if not path.exists():
        raise unittest.SkipTest(f"no {path.name}")
    return path.read_bytes()


def need_cuda():
    try:
        if ctypes.CDLL("libcuda.so.1").cuInit(0) == 0:
            return
    except OSError:
        pass
    raise tap.no_gpu("no CUDA")


def bgzf(data):
    members = []
    for start in [*range(0, len(data), BGZF_BLOCK_SIZE), len(data)]:
        block = data[start : start + BGZF_BLOCK_SIZE]
        deflated = zlib.compress(block, wbits=-zlib.MAX_WBITS)
        members += [
            b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0",
            struct.pack("<H", len(deflated) + 25),
            deflated,
            struct.pack("<II", zlib.crc32(block), len(block)),
        ]
    return b"".join(members)


def assert_normalizes(file, data, bridge, options=""):
    Path("in").write_bytes(file)
    shutil.copy(KERNEL, "k.wgsl")
    run(
        f"filesrc location=in ! gpudecompress {options} ! "
        f"arrayparse type=uint8 offset={HEADER_SIZE} dims=0,28,28 ! {bridge} "
        "vulkancompute location=k.wgsl ! arrayenc format=npy ! filesink location=out.npy"
    )
    images = np.frombuffer(data, np.uint8, offset=HEADER_SIZE).reshape(-1, 28, 28)
    expected = (images.astype(np.float32) - 128) / 128
    np.testing.assert_array_equal(np.load("out.npy"), expected, strict=True)


def assert_set_normalizes(name, bridge, options=""):
    file = read_set(name)
    data = gzip.decompress(file)
    assert_normalizes(file, data, bridge, options)
    assert_normalizes(bgzf(data), data, bridge, options)


def test_through_cuda():
    need_cuda()
    assert_set_normalizes("t10k", "cudatovulkan !")


def test_through_cuda_with_nvcomp_alone():
    need_cuda()
    assert_set_normalizes("t10k", "cudatovulkan !", "backend=nvcomp")


def test_without_cuda():
    assert_set_normalizes("t10k", "", "backend=cpu")


def test_in_shaders():
    assert_set_normalizes("t10k", "", "backend=vulkan")


def test_the_training_set():
    file = read_set("train")
    assert_normalizes(file, gzip.decompress(file), "", "threads=4")


def test_files_of_the_usual_tools():
    tools = ["bgzip", "gzip -1", "zstd", "zstd --long=28", "pzstd", "lz4", "lz4 -BD -B4"]
    if not all(shutil.which(tool.split()[0]) for tool in tools):
        raise unittest.SkipTest("a compressor is missing")
    data = gzip.decompress(read_set("t10k"))
    for tool in tools:
        command = [*tool.split(), "-c"]
        file = subprocess.run(command, input=data, capture_output=True, check=True).stdout
        Path("in").write_bytes(file)
        assert run("filesrc location=in ! gpudecompress threads=4 ! fdsink") == data, tool


if __name__ == "__main__":
    tap.main()
