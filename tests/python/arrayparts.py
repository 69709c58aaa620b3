"""arrayparse cuts the same parts from bytes in system, Vulkan and CUDA memory."""

import io
import itertools

import numpy as np
import tap
from harness import Gst

BYTES = "application/octet-stream"
FEATURES = ["", "(memory:VulkanBuffer)", "(memory:CUDAMemory)"]
COPY = "vulkancompute builtin=cast params=type=uint8"
rng = np.random.default_rng(17)


def play(description, caps, buffers):
    """The buffers that reach the end, or the error's text."""
    pipeline = Gst.parse_launch(
        f'appsrc name=in caps="{caps}" ! {description} ! appsink name=out sync=false '
        "wait-on-eos=false"
    )
    results = []

    def collect(sink):
        results.append(sink.emit("pull-sample").get_buffer())
        return Gst.FlowReturn.OK

    pipeline.get_by_name("out").set_property("emit-signals", True)
    pipeline.get_by_name("out").connect("new-sample", collect)
    pipeline.set_state(Gst.State.PLAYING)
    for buffer in buffers:
        pipeline.get_by_name("in").emit("push-buffer", buffer)
    pipeline.get_by_name("in").emit("end-of-stream")
    ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(120 * Gst.SECOND, ends)
    pipeline.set_state(Gst.State.NULL)
    return results if message.type == Gst.MessageType.EOS else message.parse_error()[0].message


def has_cuda():
    return Gst.ElementFactory.find("cudatovulkan") is not None


def parts(data, settings, feature):
    """From buffers that are cut at random."""
    cuts = [0, *sorted(rng.choice(np.arange(1, len(data)), 5, replace=False)), len(data)]
    buffers = [Gst.Buffer.new_wrapped(data[a:b]) for a, b in itertools.pairwise(cuts)]
    if feature:
        buffers = play(f"{COPY} ! tensor/strided{feature}", "tensor/strided,type=uint8", buffers)
    found = play(f"arrayparse {settings} ! {COPY} ! tensor/strided", BYTES + feature, buffers)
    if isinstance(found, str):
        return found
    return [part.extract_dup(0, part.get_size()) if part.get_size() else b"" for part in found]


def check(data, settings, expected):
    for feature in FEATURES[: 2 + has_cuda()]:
        found = parts(data, settings, feature)
        assert found == expected, (settings, feature, found[:200])


def chunks(data, size):
    return [data[i : i + size] for i in range(0, len(data), size)]


def test_raw_rows():
    data = rng.bytes(7 * 300)
    check(data, "type=uint8 dims=0,7", [data])
    check(data, "type=uint8 dims=0,7 part-size=500", chunks(data, 497))
    check(data, "type=uint8 dims=0,7 part-size=700 offset=700", chunks(data[700:], 700))
    arrays = chunks(data, 7 * 120)
    expected = [part for array in arrays for part in chunks(array, 350)]
    check(data, "type=uint8 dims=0,7 rows-per-buffer=120 part-size=350", expected)


def test_npy_files():
    array = rng.integers(0, 256, (50, 9), "u1")
    file = io.BytesIO()
    np.save(file, array)
    np.save(file, array)
    check(file.getvalue(), "part-size=100", chunks(array.tobytes(), 99) * 2)


def cut_on_records(data, delimiter, lines, size):
    ends = (np.flatnonzero(np.frombuffer(data, "u1") == delimiter) + 1)[lines - 1 :: lines]
    expected, start, window = [], 0, size
    while len(data) - start > window:
        within = ends[(ends > start) & (ends <= start + window)]
        if len(within):
            expected.append(data[start : within[-1]])
            start, window = within[-1], size
        else:
            window *= 2
    return [*expected, data[start:]]


def test_records():
    for delimiter, lines, size, length, chance in [
        (10, 4, 301, 2000, 0.05),
        (0, 1, 16, 300, 0.03),
        (255, 3, 40_001, 100_000, 0.001),
    ]:
        array = rng.integers(1, 255, length, "u1")
        array[rng.random(length) < chance] = delimiter
        data = array.tobytes()
        settings = f"delimiter={delimiter:#04x} lines-per-record={lines} part-size={size}"
        check(data, settings, cut_on_records(data, delimiter, lines, size))


def test_records_refused():
    assert "not one byte" in parts(b"a few bytes", "delimiter=n", "")
    assert "plain bytes" in parts(b"a few bytes", "lines-per-record=2 type=float32", "")


if __name__ == "__main__":
    tap.main()
