"""Runs fragment shaders on RGBA pictures, which are arrays of bytes, and compares the results."""

import functools

import numpy as np
from harness import Gst, video
from rawvideo import picture


@functools.cache
def footage(number=0, width=128, height=64):
    """A real, opaque picture, which differs from its mirror images. With sides that are powers of
    two, OpenGL interpolates coordinates exactly, and so noise that is hashed from them agrees."""
    result = np.rint(picture(width, height, number) * 255).astype("u1")
    result[..., 3] = 255
    result[: height // 6, : width // 6, :3] = 255, 160, number * 8
    return result


class Refused(Exception):
    pass


def run(inputs, size=None, **properties):
    """The pictures made of `inputs`: a list for each pad, at 10 a second. Warnings fail too."""
    caps = f",width={size[0]},height={size[1]}" if size else ""
    element = "vulkancompute" if len(inputs) == 1 else "vulkancomputemulti"
    pipeline = Gst.parse_launch(
        f"{element} name=effect ! video/x-raw,format=RGBA{caps} ! appsink name=sink sync=false "
        + " ".join(
            f"appsrc name=in{pad} format=time caps={video('RGBA', *clip[0].shape[1::-1])} ! effect."
            for pad, clip in enumerate(inputs)
        )
    )
    for name, value in properties.items():
        pipeline.get_by_name("effect").set_property(name, str(value))
    for pad, clip in enumerate(inputs):
        source = pipeline.get_by_name(f"in{pad}")
        for number, frame in enumerate(clip):
            buffer = Gst.Buffer.new_wrapped(frame.tobytes())
            buffer.pts, buffer.duration = number * Gst.SECOND // 10, Gst.SECOND // 10
            source.emit("push-buffer", buffer)
    try:
        return play(pipeline, len(inputs), size or inputs[0][0].shape[1::-1])
    finally:
        pipeline.set_state(Gst.State.NULL)


def play(pipeline, n_inputs, size):
    sink = pipeline.get_by_name("sink")
    sink.set_property("wait-on-eos", False)
    pipeline.set_state(Gst.State.PLAYING)
    for pad in range(n_inputs):
        pipeline.get_by_name(f"in{pad}").emit("end-of-stream")
    kinds = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING
    message = pipeline.get_bus().timed_pop_filtered(300 * Gst.SECOND, kinds)
    if message.type != Gst.MessageType.EOS:
        is_error = message.type == Gst.MessageType.ERROR
        raise Refused((message.parse_error if is_error else message.parse_warning)()[0].message)
    buffers = [sample.get_buffer() for sample in iter(lambda: sink.emit("pull-sample"), None)]
    data = [buffer.extract_dup(0, buffer.get_size()) for buffer in buffers]
    return [np.frombuffer(each, "u1").reshape(size[1], size[0], 4) for each in data]


def refusal(inputs, **properties):
    try:
        run(inputs, **properties)
    except Refused as error:
        return str(error)
    raise AssertionError(f"{properties} runs")


def differing(actual, expected, tolerance=2):
    """The share of pixels that are further off than `tolerance`, in the worst of the pictures."""
    assert len(actual) == len(expected) > 0
    off = np.abs(np.array(actual, int) - np.array(expected, int)).max(-1) > tolerance
    return off.mean((1, 2)).max()


def assert_same(actual, expected, tolerance=2):
    assert (share := differing(actual, expected, tolerance)) == 0, f"{share:.1%} of pixels differ"
