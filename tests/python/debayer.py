"""builtin=debayer against the filters in Malvar, He and Cutler's paper, and on videotestsrc."""

import itertools

import numpy as np
import tap
from harness import Gst, GstVideo, Harness, pack, unpack, video
from scipy import ndimage

DEBAYER = "vulkancompute builtin=debayer"
ORDERS = ["bggr", "gbrg", "grbg", "rggb"]
# A quarter of each filter, in sixteenths, with the centre last.
GREEN = [[0, 0, -2], [0, 0, 4], [-2, 4, 8]]
BESIDE = [[0, 0, 1], [0, -2, 0], [-2, 8, 10]]
OPPOSITE = [[0, 0, -3], [0, 4, 0], [-3, 0, 12]]
rng = np.random.default_rng(15)


def bayer(format, width, height):
    return f"video/x-bayer,format={format},width={width},height={height},framerate=10/1"


def reference(mosaic, order):
    def filtered(quarter):
        kernel = np.pad(quarter, (0, 2), "reflect") / 16
        return ndimage.correlate(mosaic * 1.0, kernel, mode="mirror")

    y, x = np.indices(mosaic.shape)
    cell = np.array(list(order)).reshape(2, 2)
    own, beside = cell[y % 2, x % 2], cell[y % 2, 1 - x % 2]
    planes = []
    for colour in "rb":
        cases = [own == colour, own != "g", beside == colour]
        results = [mosaic, filtered(OPPOSITE), filtered(BESIDE)]
        planes.append(np.select(cases, results, filtered(np.transpose(BESIDE))))
    return planes[0], np.where(own == "g", mosaic, filtered(GREEN)), planes[1]


def check(element, order, depth, shape, columns=None):
    """Each row is padded to `columns` samples; by default, as GStreamer's own elements pad it."""
    height, width = shape
    stored = rng.integers(0, 2**depth, (height, columns or -(-width // 4) * 4))
    caps = bayer(f"{order}{depth}le" if depth > 8 else order, width, height)
    buffer = Gst.Buffer.new_wrapped(stored.astype("<u2" if depth > 8 else "u1").tobytes())
    if columns and columns > width + 3:
        layout = [0] * 4, [buffer.get_size() // height, 0, 0, 0]
        GstVideo.buffer_add_video_meta_full(
            buffer, 0, GstVideo.VideoFormat.ENCODED, width, height, 1, *layout
        )
    element.set_caps(caps)
    result = element.run(buffer)

    assert element.field("format") == ("RGBA64_LE" if depth > 8 else "RGBx"), caps
    top = 65535 if depth > 8 else 255
    planes = unpack(element.caps, result)
    for got, wanted in zip(planes, reference(stored[:, :width], order), strict=False):
        worst = np.abs(got - (wanted / (2**depth - 1)).clip(0, 1) * top).max()
        assert worst <= 0.6, f"{caps} is off by {worst}"
    assert all((alpha == top).all() for alpha in planes[3:])


def test_every_order_and_depth_at_odd_sizes():
    with Harness(DEBAYER, bayer("bggr", 2, 2)) as element:
        for order, depth in itertools.product(ORDERS, [8, 10, 12, 14, 16]):
            check(element, order, depth, (9, 69) if depth % 4 else (10, 13))
        for shape in (2, 2), (3, 2), (1, 1):
            check(element, "grbg", 8, shape)


def test_rows_with_other_padding():
    with Harness(DEBAYER, bayer("bggr", 2, 2)) as element:
        for depth, columns in [(8, 13), (12, 13), (12, 14), (8, 32), (12, 32)]:
            check(element, "rggb", depth, (6, 13), columns)
        assert "Cannot read" in element.refusal(Gst.Buffer.new_wrapped(bytes(100)))


def test_colours_agree_with_gstreamers_mosaics():
    for format in [*ORDERS, "gbrg12le"]:
        pipeline = Gst.parse_launch(
            "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xffe08020 ! "
            f"{bayer(format, 10, 6)} ! {DEBAYER} ! video/x-raw,format=BGRA ! fakesink name=sink"
        )
        pipeline.set_state(Gst.State.PAUSED)
        pipeline.get_state(60 * Gst.SECOND)
        sample = pipeline.get_by_name("sink").get_property("last-sample")
        pipeline.set_state(Gst.State.NULL)
        pixels = np.dstack(unpack(sample.get_caps(), sample.get_buffer())).astype(int)
        assert np.abs(pixels - [0xE0, 0x80, 0x20, 0xFF]).max() <= 1, (format, pixels[0, 0])


def test_mosaics_and_other_video_are_not_mixed_up():
    with Harness("vulkancompute builtin=invert", bayer("bggr", 4, 4)) as element:
        assert "builtin=debayer" in element.refusal(Gst.Buffer.new_wrapped(bytes(16)))
    with Harness(DEBAYER, video("NV12", 4, 4)) as element:
        assert "video/x-bayer" in element.refusal(pack(video("NV12", 4, 4)))


if __name__ == "__main__":
    tap.main()
