"""Shaders that see the neighbouring frames, and the built-ins `deinterlace` and `motion`."""

import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
import tap
from harness import Gst, GstVideo, Harness, pack, unpack, video
from launcher import launch

FRAME = Gst.SECOND // 10
AROUND = """//gst:bind before=previous-input, after=next-input
layout(local_size_x = 8, local_size_y = 8) in;
uniform sampler2D src, before, after;
uniform writeonly image2D dst;
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  imageStore(dst, at, vec4(texelFetch(before, at, 0).r, texelFetch(src, at, 0).r,
      texelFetch(after, at, 0).r, 1));
}"""


def push(harness, caps, planes, number, flags=0):
    buffer = pack(caps, planes)
    buffer.pts, buffer.duration = number * FRAME, FRAME
    buffer.set_flags(Gst.BufferFlags(flags))
    assert harness.source.push(buffer) == Gst.FlowReturn.OK, harness.errors()


def take(harness):
    buffers, harness.buffers = harness.buffers, []
    return buffers


def test_neighbours_over_random_runs():
    """A run of neighbours ends at a discontinuity and at some events; a flush drops what waits."""
    Path("around.comp").write_text(AROUND)
    random = np.random.default_rng(int(os.environ.get("GPUBRIDGE_TEST_SEED", "1")))
    sizes = [video(format, width, 8) for format in ("RGBA", "GBR") for width in (8, 12)]
    segment = Gst.Segment()
    segment.init(Gst.Format.TIME)
    caps, number, flags, expected = sizes[0], 0, 0, []
    with Harness("vulkancompute location=around.comp", caps) as harness:
        for end in [*random.permutation(["discont", "gap", "segment", "caps", "flush"] * 3), "eos"]:
            run = list(range(number, number := number + random.integers(1, 5)))
            for each in run:
                push(harness, caps, [each] * 3, each, flags if each == run[0] else 0)
                harness.tag("rotate-0")
            around = zip([run[0], *run], run, [*run[1:], run[-1]], strict=False)
            expected += list(around)[: len(run) - (end == "flush")]
            flags = Gst.BufferFlags.DISCONT if end == "discont" else 0
            if end == "gap":
                harness.source.push_event(Gst.Event.new_gap(number * FRAME, 0))
            elif end == "caps":
                harness.set_caps(caps := sizes[(sizes.index(caps) + 1) % len(sizes)])
            elif end == "flush":
                harness.source.push_event(Gst.Event.new_flush_start())
                harness.source.push_event(Gst.Event.new_flush_stop(True))
            if end in ("segment", "flush"):
                harness.source.push_event(Gst.Event.new_segment(segment))
        harness.source.push_event(Gst.Event.new_eos())
        actual = []
        for buffer in take(harness):
            made = next(c for c in sizes if pack(c).get_size() == buffer.get_size())
            actual.append(
                tuple(int(plane[0, 0]) for plane in unpack(Gst.Caps.from_string(made), buffer)[:3])
            )
            assert buffer.pts == actual[-1][1] * FRAME
    assert actual == expected


def test_previous_input_alone_holds_nothing_back():
    Path("back.comp").write_text(AROUND.replace("next-input", "previous-output"))
    caps = video("RGBA", 8, 8)
    with Harness("vulkancompute location=back.comp", caps) as harness:
        for number in range(3):
            red, green, *_ = unpack(harness.caps, harness.run(pack(caps, [number + 5])))
            assert (red[0, 0], green[0, 0]) == (max(number + 4, 5), number + 5)


def test_a_change_of_shader_loses_no_frame():
    caps = video("GRAY8", 8, 8, interlace_mode="interleaved")
    with Harness("vulkancompute builtin=deinterlace", caps) as harness:
        changes = {
            2: ("params", "rate=frame"),
            4: ("builtin", "flip"),
            6: ("builtin", "deinterlace"),
        }
        for number in range(9):
            if number in changes:
                harness.element.set_property(*changes[number])
            push(harness, caps, [50], number)
        harness.source.push_event(Gst.Event.new_eos())
        buffers = take(harness)
    assert [b.pts for b in buffers[1:]] == [b.pts + b.duration for b in buffers[:-1]]
    assert (buffers[0].pts, buffers[-1].pts + buffers[-1].duration) == (0, 9 * FRAME)


def test_waiting_for_the_next_frame_is_latency():
    pipeline = Gst.parse_launch(
        f"videotestsrc is-live=true ! {video('NV12', 16, 16, interlace_mode='interleaved')} ! "
        "vulkancompute name=e builtin=deinterlace ! appsink name=sink sync=false"
    )
    pipeline.set_state(Gst.State.PLAYING)
    try:
        assert pipeline.get_by_name("sink").emit("try-pull-sample", 60 * Gst.SECOND)
        element, queries = pipeline.get_by_name("e"), [Gst.Query.new_latency() for _ in range(2)]
        assert element.sinkpads[0].peer_query(queries[0]) and element.srcpads[0].query(queries[1])
        assert queries[1].parse_latency()[1] - queries[0].parse_latency()[1] == FRAME
    finally:
        pipeline.set_state(Gst.State.NULL)


def test_where_neighbours_cannot_be_had():
    for element in "vulkancomputemulti builtin=deinterlace", "vulkancompute builtin=blur,motion":
        result = launch(f"videotestsrc num-buffers=2 ! {element} ! fakesink")
        assert b"first shader of a vulkancompute element" in result.stderr, result.stderr


def ffmpeg(arguments):
    subprocess.run(f"ffmpeg -nostdin -v error -y {arguments}", shell=True, check=True)


def psnr(name, original):
    """Of luma, and of chroma."""
    errors = (np.fromfile(name, "u1").reshape(original.shape) - original) ** 2
    split = original.shape[1] * 2 // 3
    return 10 * np.log10(255**2 / np.array([errors[:, :split].mean(), errors[:, split:].mean()]))


def test_deinterlace_is_as_good_as_bwdif():
    clip = Path(os.environ.get("GPUBRIDGE_CLIPS", ""), "h264-360p.mp4")
    if not clip.exists():
        raise unittest.SkipTest("no clips")
    # The window moves over the recording, so that there is motion everywhere or only in places.
    for order, rate, pan in ("tff", "field", 0), ("bff", "field", 5), ("tff", "frame", 3):
        raw = "-f rawvideo -pix_fmt yuv420p"
        ffmpeg(f"-i {clip} -frames:v 16 -vf 'crop=320:180:100+n*{pan}:60+n*{pan}' {raw} original")
        ffmpeg(f"{raw} -s 320x180 -i original -vf interlace={order}:lowpass=off {raw} fields")
        ffmpeg(f"{raw} -s 320x180 -i fields -vf bwdif=send_{rate}:{order} {raw} theirs")
        result = launch(
            "filesrc location=fields ! rawvideoparse format=i420 width=320 height=180 "
            f"interlaced=true top-field-first={order == 'tff'} ! vulkancompute builtin=deinterlace "
            f"params=rate={rate} ! video/x-raw,interlace-mode=progressive,"
            f"framerate={50 if rate == 'field' else 25}/1 ! filesink location=ours"
        )
        assert result.returncode == 0 and not result.stdout + result.stderr, result.stderr
        original = np.fromfile("original", "u1").reshape(16, -1)[:: 1 + (rate == "frame")] * 1.0
        ours, theirs = psnr("ours", original), psnr("theirs", original)
        print(f"# {order}, {rate} rate: {ours.round(2)} dB, and bwdif {theirs.round(2)} dB")
        assert (ours > theirs - 1).all()


def test_deinterlace_keeps_its_field_and_progressive_frames():
    random = np.random.default_rng(1)
    flags = GstVideo.VideoBufferFlags
    kinds = [int(flags.INTERLACED | flags.TFF), 0, int(flags.INTERLACED)]
    for format, top, (width, height) in ("GRAY16_LE", 65535, (7, 9)), ("YUY2", 255, (10, 2)):
        caps = video(format, width, height, interlace_mode="mixed")
        frames = random.integers(0, top, (3, height, width))
        with Harness("vulkancompute builtin=deinterlace", caps) as harness:
            for number, frame in enumerate(frames):
                push(harness, caps, [frame], number, kinds[number])
            harness.source.push_event(Gst.Event.new_eos())
            buffers = take(harness)
            lumas = [unpack(harness.caps, buffer)[0] for buffer in buffers]
        assert [(b.pts, b.get_flags() & kinds[0]) for b in buffers] == [
            (i * FRAME // 2, 0) for i in range(6)
        ]
        for i, rows in enumerate(np.s_[::2, 1::2, :, :, 1::2, ::2]):
            np.testing.assert_array_equal(lumas[i][rows], frames[i // 2][rows])


def test_motion_tells_a_cut_from_a_pan():
    random = np.random.default_rng(2)
    scenes = random.integers(16, 100, (45, 90)), random.integers(150, 235, (45, 90))
    frames = [np.roll(scenes[number > 3], number, 1)[:, :70] for number in range(7)]
    caps, results = video("NV12", 70, 45), []
    with Harness("vulkancompute builtin=motion post-messages=true", caps) as harness:
        for frame in frames:
            planes = unpack(harness.caps, harness.run(pack(caps, [frame, 90, 170])))
            assert all((a == b).all() for a, b in zip(planes, [frame, 90, 170], strict=True))
            message = harness.bus.pop_filtered(Gst.MessageType.ELEMENT)
            results.append([message.get_structure().get_value(n) for n in ("difference", "score")])
    differences = np.abs(np.diff(frames, axis=0, prepend=frames[:1])).mean((1, 2)) / 219
    scores = np.diff(differences, prepend=0).clip(0)
    np.testing.assert_allclose(results, np.transpose([differences, scores]), atol=1e-5)
    assert np.argmax(scores) == 4


if __name__ == "__main__":
    tap.main()
