"""Live RTSP streams, from servers of the test's own on the loopback interface, which die."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import gi
import gpubridge
import numpy as np
import tap
from harness import GLib, Gst

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GstRtsp, GstRtspServer  # noqa: E402

os.environ["GIO_USE_PROXY_RESOLVER"] = "dummy"
PATIENCE = 90


def serve(grey):
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
    factory = GstRtspServer.RTSPMediaFactory(protocols=GstRtsp.RTSPLowerTrans.TCP)
    factory.set_launch(
        f"( videotestsrc is-live=true pattern=solid-color foreground-color={grey * 0x10101} ! "
        "video/x-raw,format=I420,width=64,height=48,framerate=10/1 ! "
        "x264enc tune=zerolatency key-int-max=5 ! rtph264pay name=pay0 config-interval=-1 )"
    )
    server.get_mount_points().add_factory("/camera", factory)
    server.attach()
    print(server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


@contextlib.contextmanager
def camera(grey):
    """Its address, and its process."""
    command = [sys.executable, "-B", __file__, str(grey)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield f"rtsp://127.0.0.1:{int(server.stdout.readline())}/camera", server
        finally:
            server.kill()


def wait_for_cells(sink, is_right):
    """Pulls walls until the greys of their four cells have been right for a second."""
    deadline, in_a_row = time.monotonic() + PATIENCE, 0
    while in_a_row < 10:
        sample = sink.emit("try-pull-sample", PATIENCE * Gst.SECOND)
        assert sample and time.monotonic() < deadline, "the wall stands still, or is wrong"
        wall = np.frombuffer(sample.get_buffer().extract_dup(0, 64 * 48 * 4), "u1")
        cells = wall.reshape(48, 64, 4)[12::24, 16::32, 1].ravel()
        in_a_row = in_a_row + 1 if is_right(cells) else 0


def test_a_wall_plays_on_while_a_camera_is_killed_and_comes_back():
    greys = np.array([60, 110, 160, 210])
    pipeline = Gst.parse_launch(
        "vulkancomputemulti name=wall builtin=mosaic latency=200000000 ! video/x-raw,format=RGBA ! "
        "appsink name=sink sync=false max-buffers=2 drop=true "
        + " ".join(
            f"rtspsrc name=camera{i} latency=100 ! rtph264depay name=depay{i} ! avdec_h264 ! "
            f"wall.sink_{i}"
            for i in range(4)
        )
    )
    sink, source, depay = (pipeline.get_by_name(name) for name in ("sink", "camera0", "depay0"))
    # What an application does to reconnect: it keeps the end of one session from the wall.
    depay.sinkpads[0].add_probe(
        Gst.PadProbeType.EVENT_DOWNSTREAM,
        lambda _, info: (
            Gst.PadProbeReturn.HANDLED
            if info.get_event().type == Gst.EventType.EOS
            else Gst.PadProbeReturn.OK
        ),
    )
    with contextlib.ExitStack() as stack:
        cameras = [stack.enter_context(camera(grey)) for grey in greys]
        stack.callback(pipeline.set_state, Gst.State.NULL)
        for i, (address, _) in enumerate(cameras):
            pipeline.get_by_name(f"camera{i}").set_property("location", address)
        pipeline.set_state(Gst.State.PLAYING)
        wait_for_cells(sink, lambda cells: np.allclose(cells, greys, atol=3))

        cameras[0][1].kill()
        source.set_state(Gst.State.NULL)
        for _ in range(2):
            wait_for_cells(sink, lambda cells: np.allclose(cells[1:], greys[1:], atol=3))

        source.set_property("location", stack.enter_context(camera(250))[0])
        source.connect("pad-added", lambda _, pad: pad.link(depay.sinkpads[0]))
        source.sync_state_with_parent()
        wait_for_cells(sink, lambda cells: np.allclose(cells, [250, *greys[1:]], atol=3))
        pipeline.set_state(Gst.State.NULL)


def test_video_goes_on_without_a_camera_that_hangs():
    with camera(60) as (first, server), camera(200) as (second, _):
        batches = iter(gpubridge.Video([first, second], 8, dtype="uint8"))
        deadline, seen = time.monotonic() + PATIENCE, []
        while seen.count(0) < 5 or seen.count(1) < 5:
            batch = next(batches)
            assert time.monotonic() < deadline
            expected = np.array([60, 200])[batch.sources]
            np.testing.assert_allclose(np.asarray(batch)[:, 1, 4, 4], expected, atol=3)
            seen += batch.sources.tolist()

        server.send_signal(signal.SIGSTOP)
        assert [next(batches).sources.tolist() for _ in range(25)][-5:] == [[1]] * 5
        server.kill()
        try:
            while time.monotonic() < deadline:
                next(batches)
        except gpubridge.Error as error:
            assert str(error).startswith(first), error
        else:
            raise AssertionError("a camera that is gone went unnoticed")


def test_a_camera_that_is_not_there_is_named_without_its_password():
    with camera(0) as (address, _):
        try:
            list(gpubridge.Video(address.replace("//", "//user:secret@") + "-none"))
        except gpubridge.Error as error:
            assert address in str(error) and "secret" not in str(error), error
        else:
            raise AssertionError("no error")


if __name__ == "__main__":
    serve(int(sys.argv[1])) if sys.argv[1:] else tap.main()
