"""The Python package as its users call it. With CUDA, arrays are in its memory."""

import contextlib
import gc
import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

import gpubridge
import numpy as np
import tap
from batchcheck import assert_close, row
from numpy.testing import assert_allclose, assert_array_equal

EXAMPLES = Path(__file__).parent.parent / "examples"
CLIP = Path(os.environ.get("GPUBRIDGE_CLIPS", ""), "h264-360p.mp4")
rng = np.random.default_rng(20)


@contextlib.contextmanager
def raises(kind, pattern):
    try:
        yield
    except kind as error:
        assert re.search(pattern, str(error)), error
    else:
        raise AssertionError(f"no {kind.__name__} with {pattern}")


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg") or not CLIP.exists():
        raise unittest.SkipTest("no FFmpeg or no clips")
    command = ["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def test_a_kernel_takes_any_array_and_parameters_for_one_call():
    kernel = gpubridge.Kernel(builtin="affine")
    x = rng.random((6, 5), "f4")
    frozen = np.broadcast_to(x[0], (3, 5))
    for given in x, x.T[::-1], x.astype(">f4"), frozen, x[:0], np.float32(3):
        assert_allclose(kernel(given, scale=2, offset=np.float32(1)), given * 2 + 1, 1e-6)
    assert_array_equal(np.from_dlpack(kernel(x)), x, strict=True)
    assert_array_equal(kernel(kernel(x, scale=4), scale=0.5), x * 2)


def test_another_library_hands_its_tensor_over_and_gets_it_back():
    class Tensor:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    x = np.arange(12, dtype="f4").reshape(3, 4).copy()
    references = sys.getrefcount(x)
    assert_array_equal(
        gpubridge.Kernel(EXAMPLES / "times-ten.wgsl")(Tensor(x[:, ::2])), x[:, ::2] * 10
    )
    assert sys.getrefcount(x) == references


def test_results_keep_their_values_while_they_live():
    kernel = gpubridge.Kernel(EXAMPLES / "times-ten.wgsl")
    held = [kernel(np.full(1000, i, "f4")) for i in range(100)]
    views = [np.from_dlpack(kernel(np.full(1000, i, "f4"))) for i in range(100)]
    for i in range(100):
        assert (np.asarray(held[i]) == 10 * i).all() and (views[i] == 10 * i).all()


def test_further_outputs_and_complex_numbers():
    z = (rng.random(9) + 1j * rng.random(9)).astype("c8")
    radius = gpubridge.Kernel(EXAMPLES / "polar.wgsl")(z)
    (angle,) = radius.results.values()
    assert_allclose(radius, abs(z), 1e-5)
    assert_allclose(angle, np.angle(z), 1e-3)
    np.save("z.npy", z)
    assert_array_equal(np.asarray(gpubridge.load("z.npy")), z, strict=True)


def test_after_an_error_the_next_call_works():
    kernel = gpubridge.Kernel(EXAMPLES / "times-ten.wgsl")
    with raises(gpubridge.Error, "float32.*float64"):
        kernel(np.ones(3))
    with raises(gpubridge.Error, "gain"):
        kernel(np.ones(3, "f4"), gain=2)
    with raises(gpubridge.Error, "no type for"):
        kernel(np.array(["text"]))
    with raises(ValueError, "not a name or a value"):
        kernel(np.ones(3, "f4"), op="sum,axis=1")
    assert_array_equal(kernel(np.ones(3, "f4")), [10] * 3)
    with raises(gpubridge.Error, "none.wgsl"):
        gpubridge.Kernel("none.wgsl")


def test_load():
    images = rng.integers(0, 256, (5000, 28, 28), "u1")
    name = 'a "b" ! c'
    Path(name).write_bytes(gzip.compress(bytes(16) + images.tobytes(), 1))
    loaded = gpubridge.load(name, dtype="uint8", offset=16, shape=(-1, 28, 28))
    assert_array_equal(np.asarray(loaded), images, strict=True)
    assert np.asarray(gpubridge.Kernel(builtin="reduce")(loaded, op="sum")) == images.sum()

    records = np.array([(1, 2.5), (3, 4.5)], [("n", "i4"), ("x", "f4")])
    np.savez_compressed("both.npz", records=records, flags=images[0] > 9)
    np.save("plain.npy", np.asfortranarray(images[1].astype(">f8")))
    assert_array_equal(
        np.asarray(gpubridge.load("both.npz", entry="records")), records, strict=True
    )
    assert_array_equal(
        np.asarray(gpubridge.load("both.npz", entry="flags")), images[0] > 9, strict=True
    )
    assert_array_equal(gpubridge.load("plain.npy"), images[1])

    with raises(gpubridge.Error, "both.npz.*records.*flags"):
        gpubridge.load("both.npz")
    with raises(gpubridge.Error, r"do not make \(7, 784\)"):
        gpubridge.load(name, "u1", offset=16, shape=(7, 784))
    Path("cut.gz").write_bytes(Path(name).read_bytes()[:99999])
    with raises(gpubridge.Error, "cut.gz.*cut short"):
        gpubridge.load("cut.gz", "u1")


def test_the_device_is_cuda_where_there_is_one():
    np.save("a.npy", np.arange(5, dtype="f4"))
    array = gpubridge.Kernel(builtin="affine")(gpubridge.load("a.npy"), scale=3)
    if array.__dlpack_device__() == (1, 0):
        raise tap.no_gpu("there is no CUDA")
    assert array.__dlpack_device__() == (2, 0)

    class Tensor:
        __dlpack__, __dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    array.__dlpack__(stream=None)
    again = gpubridge.Kernel(builtin="affine")(Tensor(), offset=1)
    assert again.__dlpack_device__() == (2, 0)
    assert_array_equal(again, [1, 4, 7, 10, 13])


def test_video_gives_what_ffmpeg_and_pillow_do():
    ffmpeg("-r", 10, "-i", CLIP, "-frames:v", 4, "-s", "90x50", "-c:v", "png", "plain.mov")
    ffmpeg("-display_rotation", 90, "-i", "plain.mov", "-c", "copy", "a ! #%.mov")
    data = ffmpeg("-i", "a ! #%.mov", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    frames = np.frombuffer(data, "u1").reshape(-1, 90, 50, 3) / 255

    video = gpubridge.Video("a ! #%.mov", (64, 48), fit="letterbox", dtype="float16", batch_size=3)
    for _ in range(2):
        batches = list(video)
        assert [batch.shape for batch in batches] == [(3, 3, 48, 64), (1, 3, 48, 64)]
        actual = np.concatenate(batches).transpose(0, 2, 3, 1).astype(float) * 255
        assert_close(actual, [row(frame, (64, 48), "letterbox") for frame in frames])

    # The picture is 27 pixels wide, from column 18 on.
    boxes = np.array([[[18, 0, 45, 48, 0.9], [0, 24, 31.5, 99, 0.5]]], "f2")
    expected = [[[0, 0, 50, 90, 0.9], [0, 45, 25, 90, 0.5]]]
    assert_allclose(batches[1].to_source(boxes), expected, 1e-3)
    assert_allclose(batches[1].to_source(list(boxes)), expected, 1e-3)
    assert batches[1].sizes.tolist() == [[50, 90]]


def test_sources_times_and_filters():
    ffmpeg("-r", 10, "-i", CLIP, "-s", "64x36", "-g", 4, "long.mp4")
    ffmpeg("-i", "long.mp4", "-frames:v", 14, "-c", "copy", "short.mkv")
    sources = [Path("long.mp4"), Path("short.mkv").absolute().as_uri()]
    whole = np.concatenate(list(gpubridge.Video("long.mp4", dtype="uint8")))
    assert whole.shape == (30, 3, 36, 64)

    batches = list(gpubridge.Video(sources, dtype="uint8", start=0.9, end=2, stride=3))
    assert [batch.sources.tolist() for batch in batches] == [[0, 1], [0, 1], [0], [0]]
    assert_allclose([batch.times[0] for batch in batches], [0.9, 1.2, 1.5, 1.8])
    assert_array_equal([np.asarray(batch)[0] for batch in batches], whole[9:20:3])
    assert list(gpubridge.Video("long.mp4", start=60)) == []

    settings = {"filters": ["flip", "invert"], "fps": 1, "dtype": "uint8"}
    changed = np.concatenate(list(gpubridge.Video("long.mp4", **settings)))
    assert np.abs(changed.astype(int) - (255 - whole[::10, ..., ::-1])).mean() < 1.5


def test_bad_sources_are_named():
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.2", "sound.m4a")
    ffmpeg("-i", CLIP, "-c", "copy", "-movflags", "faststart", "cut.mp4")
    ffmpeg("-i", CLIP, "-c", "copy", "cut.mkv")
    for name in "cut.mp4", "cut.mkv":
        os.truncate(name, os.path.getsize(name) * 2 // 3)
    Path("text.mp4").write_text("not a film\n" * 999)
    Path("empty.mp4").touch()
    with raises(FileNotFoundError, "none.mp4"):
        gpubridge.Video([CLIP, "none.mp4"])
    for name in (
        "text.mp4",
        "empty.mp4",
        "sound.m4a",
        "cut.mp4",
        "cut.mkv",
        "file:///none.mp4",
        "none://a",
    ):
        with raises(gpubridge.Error, f"^{name}: "):
            list(gpubridge.Video([CLIP, name], 32))
    with raises(ValueError, "fit cannot be squash"):
        list(gpubridge.Video(CLIP, fit="squash"))


def count_handles():
    gc.collect()
    return np.array([len(os.listdir(f"/proc/self/{kind}")) for kind in ("fd", "task")])


def test_leaving_a_loop_early_cleans_up():
    ffmpeg("-version")
    counts = []
    for _ in range(8):
        for _batch in gpubridge.Video([CLIP, CLIP], 32):
            break
        counts.append(count_handles())
    assert (counts[-1] - counts[2] < [2, 6]).all(), counts


def test_waiting_lets_other_threads_and_ctrl_c_in():
    os.mkfifo("slow.mp4")
    pipe = os.open("slow.mp4", os.O_RDWR)

    def interrupt():
        time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.5)
        os.close(pipe)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with raises(KeyboardInterrupt, ""):
        list(gpubridge.Video("slow.mp4"))


def test_formats():
    formats = gpubridge.formats()
    assert "file" in formats["protocols"] and "qtdemux" in formats["containers"]
    assert any("h264" in name for name in formats["decoders"])


if __name__ == "__main__":
    tap.main()
