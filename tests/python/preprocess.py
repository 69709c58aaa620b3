"""vulkanpreprocess against NumPy and Pillow, and the way back from a row to its frame."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

import gi
import numpy as np
import tap
from batchcheck import assert_close, row, upright
from filtercheck import source
from harness import Gst, GstVideo, video
from launcher import launch
from rawvideo import FORMATS, frame, picture

gi.require_versions({"GstAnalytics": "1.0", "GstGpu": "1.0"})
from gi.repository import GstAnalytics, GstGpu  # noqa: E402

rng = np.random.default_rng(int(os.environ.get("GPUBRIDGE_TEST_SEED", "1")))
TAGS = [f"{flip}rotate-{angle}" for flip in ("", "flip-") for angle in (0, 90, 180, 270)]


def run(settings, sources):
    links = " ".join(f"{text} ! p.sink_{i}" for i, text in enumerate(sources))
    result = launch(f"vulkanpreprocess name=p {settings} ! arrayenc ! filesink location=o {links}")
    assert result.returncode == 0, result.stderr.decode()
    return np.load("o")


def draw_input(name):
    """A source of a random kind, its upright picture, and the shape of that one's pixels."""
    format = rng.choice([name for name in FORMATS if name not in ("I422_10LE", "A420")])
    colour = {"matrix": rng.choice(["bt601", "bt709"]), "cosited": bool(rng.integers(2))}
    whole = picture()[: rng.integers(2, 92), : rng.integers(2, 162)]
    stored = frame(str(format), whole, full="GRAY" in format or bool(rng.integers(2)), **colour)
    orientation, aspect = rng.integers(8), rng.choice([1, 1, 2])
    shown = (
        np.dstack([stored.components[0] / stored.top] * 3) if "GRAY" in format else stored.rgba()
    )
    text = (
        f"{source(stored, name)},pixel-aspect-ratio={aspect}/1 ! "
        f"taginject tags=image-orientation={TAGS[orientation]}"
    )
    return text, upright(shown, orientation), (1, aspect) if orientation % 2 else (aspect, 1)


def test_any_frames_into_any_rows():
    mean, std = np.array([0.4, 0.5, 0.6]), np.array([0.2, 0.25, 0.5])
    for number in range(6):
        size = tuple(rng.integers(1, 70, 2))
        fit, type = (
            ["stretch", "letterbox", "crop"][number % 3],
            ["uint8", "float16", "float32"][number // 2],
        )
        layout, filter = ["nchw", "nhwc"][number % 2], rng.choice(["bilinear", "bicubic"])
        settings = f"size={size[0]}x{size[1]} fit={fit} layout={layout} type={type} fill=114"
        settings += " mean=0.4,0.5,0.6 std=0.2,0.25,0.5" * (type != "uint8")
        inputs = [draw_input(f"in{i}") for i in range(2)]

        batch = run(f"{settings} filter={filter}", [text for text, *_ in inputs])
        assert batch.dtype == type
        batch = batch if layout == "nhwc" else batch.transpose(0, 2, 3, 1)
        batch = batch if type == "uint8" else (batch * std + mean) * 255
        print("#", settings, filter, inputs[0][0], inputs[1][0])
        assert_close(batch, [row(seen, size, fit, filter, shape, 114) for _, seen, shape in inputs])


def test_packed_formats():
    """Their colours are tested in pixelformats.py. Here it is their wider blocks."""
    for format in "RGB", "UYVY", "v210":
        packed = f"videotestsrc num-buffers=1 ! {video(format, 174, 40)}"
        unpacked = f"{packed} ! vulkancompute builtin=balance ! video/x-raw,format=RGBA64_LE"
        direct, expected = run("size=30x30", [packed, unpacked])
        assert_close(direct * 255, expected * 255, 0.05)


def test_a_large_frame_into_a_small_row_and_past_the_limit():
    stored = frame("NV12", np.tile(picture(), (12, 12, 1))[:1080, :1920])
    batch = run("size=17x15 layout=nhwc filter=bicubic", [source(stored, "in")])
    assert_close(batch * 255, [row(stored.rgba(), (17, 15), filter="bicubic")], 0.05)
    assert "builtin=scale" in refusal("size=8x8", source(stored, "in"))


def test_hdr_is_tone_mapped_as_the_built_in_does():
    stored = replace(frame("P010_10LE", picture() * 0.7, matrix="bt2020"), light="pq")
    mapped = (
        f"{source(stored, 'in')} ! vulkancompute builtin=tonemap ! video/x-raw,format=RGBA64_LE"
    )
    direct, expected = run("size=50x30", [source(stored, "in"), mapped])
    assert_close(direct * 255, expected * 255, 0.1)


def greys(count, first=0):
    """Frames at 10 a second, whose grey is their number."""
    name = f"greys{count}-{first}"
    Path(name).write_bytes(np.arange(first, first + count, dtype="u1").repeat(16).tobytes())
    parse = "rawvideoparse format=gray8 width=4 height=4 framerate=10/1"
    return f"filesrc location={name} ! {parse} ! capssetter caps=video/x-raw,colorimetry=1:4:0:0"


def test_files_take_turns_and_are_read_in_full():
    sources = [greys(2), greys(5, 10), greys(3, 20)]
    for batch_size in 0, 1, 4, 40:
        numbers = run(f"type=uint8 batch-size={batch_size}", sources)[:, 0, 0, 0]
        assert numbers.tolist() == [0, 10, 20, 1, 11, 21, 12, 22, 13, 14]
    assert run("type=uint8 batch-size=70", [greys(99)])[:, 2, 3, 3].tolist() == list(range(99))


def test_which_frames_are_taken():
    for settings, expected in {
        "stride=7": [0, 7, 14, 21, 28],
        "start=1000000000 end=1400000000": [10, 11, 12, 13],
        "start=450000000 stride=10": [5, 15, 25],
        "max-rate=4 end=1100000000": [0, 3, 5, 8, 10],
    }.items():
        assert run(f"type=uint8 {settings}", [greys(30)])[:, 0, 0, 0].tolist() == expected


def refusal(settings, text="videotestsrc num-buffers=1", sink="fakesink"):
    result = launch(f"{text} ! vulkanpreprocess {settings} ! {sink}")
    assert result.returncode
    return result.stderr.decode()


def test_settings_that_cannot_work():
    assert "such as 640x480" in refusal("size=640x0")
    assert "one number or three" in refusal("mean=1,2")
    assert "cannot be 0" in refusal("std=1,0,1")
    assert "need floats" in refusal("type=uint8 mean=0.5")
    assert "smaller batches" in refusal("size=4096x4096 batch-size=999")
    assert "float32 [0,3,240,320]" in refusal("", sink="tensor/strided,type=uint8 ! fakesink")


@contextlib.contextmanager
def playing(description):
    pipeline = Gst.parse_launch(description)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        yield pipeline.get_by_name
    finally:
        pipeline.set_state(Gst.State.NULL)


def pull(sink):
    """The bytes of the next batch, and the buffer, which must outlive its rows."""
    buffer = sink.emit("try-pull-sample", 60 * Gst.SECOND).get_buffer()
    meta = GstGpu.buffer_get_gpu_batch_meta(buffer)
    rows = [meta.get_row(i) for i in range(meta.n_rows)]
    return np.frombuffer(buffer.extract_dup(0, buffer.get_size()), "u1"), rows, buffer


def test_boxes_become_rows_and_rows_lead_back():
    stored = np.rint(picture() * 255).astype("u1")
    boxes = [(10, 20, 40, 30), (150, 80, 50, 50), (400, 0, 9, 9), (3, 5, 7, 60)]
    inside = [(10, 20, 40, 30), (150, 80, 11, 11), (3, 5, 7, 60)]
    for orientation in 0, 1, 6, 7:
        buffer = Gst.Buffer.new_wrapped(stored.tobytes())
        for number, box in enumerate(boxes[:3]):
            GstVideo.buffer_add_video_region_of_interest_meta(buffer, "thing", *box).id = number
        GstAnalytics.buffer_add_analytics_relation_meta(buffer).add_od_mtd(0, *boxes[3], 0.5)
        with playing(
            f"appsrc name=in caps={video('RGBA', 161, 91)} ! "
            f"taginject tags=image-orientation={TAGS[orientation]} ! vulkanpreprocess regions=true "
            "size=32x24 fit=letterbox type=uint8 layout=nhwc ! appsink name=out"
        ) as element:
            element("in").emit("push-buffer", buffer)
            batch, rows, _kept = pull(element("out"))

        assert sorted(each.region for each in rows) == [0, 0, 1]
        for actual, each in zip(batch.reshape(-1, 24, 32, 3), rows, strict=True):
            # The middle of a row leads back to the middle of its box.
            found = Gst.Buffer.new()
            assert each.add_detection(found, "found", [15.9, 11.9, 16.1, 12.1], 1)
            _, detection = GstAnalytics.buffer_get_analytics_relation_meta(found).get_od_mtd(0)
            point = np.array(detection.get_location()[1:3])
            ((x, y, w, h),) = [
                b for b in inside if np.abs(point - b[:2] - np.array(b[2:]) / 2).max() < 3
            ]
            crop = upright(stored[y : y + h, x : x + w] / 255, orientation)
            assert_close(actual, row(crop, (32, 24), "letterbox"))


def test_a_dead_camera_gives_smaller_batches():
    camera = "videotestsrc is-live=true ! video/x-raw,width=32,height=32,framerate=20/1"
    with playing(
        f"vulkanpreprocess name=p type=uint8 ! appsink name=out sync=false {camera} ! p.sink_0 "
        f"{camera} ! identity name=cut ! p.sink_1"
    ) as element:
        for drop, expected in (0, [0, 1]), (1, [0]), (0, [0, 1]):
            element("cut").set_property("drop-probability", drop)
            in_a_row = 0
            for _ in range(600):
                _, rows, _kept = pull(element("out"))
                in_a_row = in_a_row + 1 if [each.source for each in rows] == expected else 0
                if in_a_row == 3:
                    break
            assert in_a_row == 3, drop


def test_decodebin_links_its_pads_late():
    clip = Path(os.environ["GPUBRIDGE_CLIPS"], "h264-360p.mp4")
    sources = [greys(2), f"filesrc location={clip} ! identity sleep-time=20000 ! decodebin"]
    assert len(run("size=8x8", sources)) == 32


if __name__ == "__main__":
    tap.main()
