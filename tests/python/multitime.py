"""vulkancomputemulti goes on when inputs begin late, end early, fall silent or are linked late."""

import itertools
import random
import time

import numpy as np
import tap
from harness import Gst

FRAME = Gst.SECOND // 10
RED, BLUE = (255, 0, 0), (0, 0, 255)
HEAD = (
    "layout(local_size_x = 8, local_size_y = 8) in; layout(binding = 0) uniform sampler2D a;"
    "layout(binding = 2) uniform writeonly image2D result;"
)
MAIN = "void main() { ivec2 p = ivec2(gl_GlobalInvocationID.xy); imageStore(result, p, %s); }"


def source(pattern, settings="", video_format="RGBA"):
    return (
        f"videotestsrc pattern={pattern} {settings} ! "
        f"video/x-raw,format={video_format},width=16,height=16,framerate=10/1"
    )


def launch(settings, *inputs, caps="video/x-raw"):
    links = " ".join(f"{text} ! m.sink_{i}" for i, text in enumerate(inputs))
    pipeline = Gst.parse_launch(
        f"vulkancomputemulti name=m {settings} ! {caps} ! appsink name=out sync=false {links}"
    )
    pipeline.set_state(Gst.State.PLAYING)
    return pipeline


def pull(pipeline):
    """The time and the first three bytes of each frame."""
    while sample := pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND):
        buffer = sample.get_buffer()
        yield buffer.pts, tuple(buffer.extract_dup(0, 3))


def finish(pipeline, rate=10):
    frames = list(pull(pipeline))
    error = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    assert not error, error.parse_error()[0].message
    assert [pts for pts, _ in frames] == [i * Gst.SECOND // rate for i in range(len(frames))], (
        frames
    )
    return [pixel for _, pixel in frames]


def test_the_longer_clip_goes_on():
    red, blue = source("red", "num-buffers=%d"), source("blue", "num-buffers=%d")
    add = "builtin=blend params=mode=add"
    assert finish(launch(add, red % 4, blue % 2)) == [(255, 0, 255)] * 2 + [RED] * 2
    assert finish(launch(add, red % 2, blue % 4)) == [(255, 0, 255)] * 2 + [BLUE] * 2


def test_an_overlay_without_alpha_shows_only_in_its_time():
    blue = source("blue", f"num-buffers=2 timestamp-offset={2 * FRAME}", "RGB")
    pixels = finish(launch("builtin=overlay", source("red", "num-buffers=6"), blue))
    assert pixels == [RED] * 2 + [BLUE] * 2 + [RED] * 2, pixels


def test_a_shader_on_planes_gets_black_in_their_format():
    code = HEAD + "layout(binding = 1) uniform sampler2D b;"
    code += MAIN % "texelFetch(b, p, 0) + 0.0 * texelFetch(a, p, 0)"
    white = source("white", "num-buffers=%d", "I420")
    pixels = finish(launch(f'planes=each code="{code}"', white % 3, white % 1))
    assert [pixel[0] for pixel in pixels] == [235, 16, 16], pixels


def test_time_rises_when_the_first_input_has_ended():
    pipeline = Gst.parse_launch(
        "vulkancomputemulti name=m builtin=crossfade params=start=0.2,duration=0.5 "
        f"sink_0::repeat=true ! appsink name=out sync=false {source('black', 'num-buffers=4')} ! "
        f"m.sink_0 {source('white', 'num-buffers=7')} ! queue name=later ! m.sink_1"
    )
    pipeline.get_by_name("later").get_static_pad("src").set_offset(2 * FRAME)
    pipeline.set_state(Gst.State.PLAYING)
    assert [pixel[0] for pixel in finish(pipeline)] == [0, 0, 0, 51, 102, 153, 204, 255, 255]


def test_arrays_with_times_meet_their_frames():
    code = HEAD + "layout(binding = 1) readonly buffer B { float b[]; };"
    code += MAIN % "texelFetch(a, p, 0) + b[0] / 255.0"
    numbers = 'appsrc name=in format=time caps="tensor/strided,type=float32,dims=(int)<1>"'
    pipeline = launch(f'code="{code}"', source("black", "num-buffers=6"), numbers)
    for i in (0, 3):
        buffer = Gst.Buffer.new_wrapped(np.float32([i + 1]).tobytes())
        buffer.pts, buffer.duration = i * FRAME, 3 * FRAME
        pipeline.get_by_name("in").emit("push-buffer", buffer)
    pipeline.get_by_name("in").emit("end-of-stream")
    assert [pixel[0] for pixel in finish(pipeline)] == [1, 1, 1, 4, 4, 4]


def numbered(rates, counts, asked, timed=True):
    """Input i has its frame's number, from 1, in channel i."""
    caps = "video/x-raw,format=RGBA,width=1,height=1,framerate=%d/1"
    sources = [
        f"appsrc name=in{i} format=time caps={caps % (r * timed)}" for i, r in enumerate(rates)
    ]
    pipeline = launch("builtin=blend params=mode=add", *sources, caps=caps % asked)
    for i, (rate, count) in enumerate(zip(rates, counts, strict=True)):
        for n in range(count):
            buffer = Gst.Buffer.new_wrapped(bytes([(n + 1) * (i == 0), (n + 1) * i, 0, 255]))
            buffer.pts = n * Gst.SECOND // rate
            if timed:
                buffer.duration = (n + 1) * Gst.SECOND // rate - buffer.pts
            pipeline.get_by_name(f"in{i}").emit("push-buffer", buffer)
        pipeline.get_by_name(f"in{i}").emit("end-of-stream")
    return [pixel[:2] for pixel in finish(pipeline, asked)]


def test_downstream_sets_the_rate():
    rng = random.Random(1)
    for _ in range(12):
        # No two of these start frames within 2 ms of each other, unless at once.
        *rates, asked = rng.sample([4, 10, 15, 25, 30, 50], 3)
        longer = rng.randrange(2)
        counts = [2 * r if i == longer else rng.randint(1, r) for i, r in enumerate(rates)]
        shown = (
            tuple(
                (n * r // asked + 1) * (n * r // asked < c)
                for r, c in zip(rates, counts, strict=True)
            )
            for n in itertools.count()
        )
        expected = list(itertools.takewhile(any, shown))
        assert numbered(rates, counts, asked) == expected, (rates, counts, asked)


def test_frames_without_a_duration_stay_up_at_that_rate():
    assert numbered((2, 2), (3, 3), 6, timed=False) == [(1, 1)] * 3 + [(2, 2)] * 3 + [(3, 3)]


def test_either_pad_may_be_linked_late():
    late = " ! identity sleep-time=200000 ! pngenc ! decodebin"
    red, blue = source("red", "num-buffers=2"), source("blue", "num-buffers=2")
    for inputs in [(red + late, blue), (red, blue + late), (red + late, blue + late)]:
        assert finish(launch("builtin=blend params=mode=add", *inputs)) == [(255, 0, 255)] * 2


def test_a_pad_added_while_playing_waits_for_its_shader():
    first = HEAD + MAIN % "texelFetch(a, p, 0)"
    pipeline = launch(f'code="{first}"', source("red", "is-live=true"))
    mixer, frames = pipeline.get_by_name("m"), pull(pipeline)
    assert next(frames)[1] == RED

    camera = Gst.parse_bin_from_description(source("blue", "is-live=true") + " ! queue", True)
    pipeline.add(camera)
    camera.get_static_pad("src").link(mixer.request_pad_simple("sink_1"))
    camera.sync_state_with_parent()
    warning = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.WARNING)
    assert "sink_1 is not used" in warning.parse_warning()[0].message
    assert next(frames)[1] == RED

    second = "layout(binding = 1) uniform sampler2D b;"
    mixer.props.code = HEAD + second + MAIN % "texelFetch(a, p, 0) + texelFetch(b, p, 0)"
    assert (255, 0, 255) in (pixel for _, pixel in itertools.islice(frames, 300))
    pipeline.set_state(Gst.State.NULL)


def outlast_a_silent_camera(caps):
    camera = "%s ! valve name=%s drop=%s drop-mode=forward-sticky-events ! queue"
    pipeline = launch(
        f"builtin=blend params=mode=add latency={2 * FRAME}",
        camera % (source("red", "is-live=true name=first"), "a", "false"),
        camera % (source("blue", "is-live=true name=second"), "b", "true"),
        caps=caps,
    )
    frames, times = pull(pipeline), []

    def wait_for(wanted):
        deadline = time.monotonic() + 60
        for pts, pixel in frames:
            times.append(pts)
            if pixel == wanted or time.monotonic() > deadline:
                break
        assert times and pixel == wanted, (times, wanted)

    wait_for(RED)
    pipeline.get_by_name("b").props.drop = False
    wait_for((255, 0, 255))

    # Only frames of the second input can show its new colour.
    pipeline.get_by_name("a").props.drop = True
    time.sleep(0.5)
    Gst.util_set_object_arg(pipeline.get_by_name("second"), "pattern", "green")
    wait_for((255, 255, 0))

    Gst.util_set_object_arg(pipeline.get_by_name("first"), "pattern", "blue")
    pipeline.get_by_name("a").props.drop = False
    wait_for((0, 255, 255))
    pipeline.set_state(Gst.State.NULL)
    assert times == sorted(set(times)), times
    return times


def test_live_video_outlasts_a_silent_camera():
    outlast_a_silent_camera("video/x-raw")


def test_live_video_keeps_the_rate_that_was_asked():
    times = outlast_a_silent_camera("video/x-raw,framerate=25/1")
    assert set(np.diff(times)) == {Gst.SECOND // 25}, times


if __name__ == "__main__":
    tap.main()
