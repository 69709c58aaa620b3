"""Which buffers are dropped once the sink reports that it is late."""

from pathlib import Path

import tap
from harness import Gst, Harness, video

FRAME = video("RGBA", 2, 2)
TRAIL = """//gst:bind before=previous-output
    uniform sampler2D src, before;
    uniform writeonly image2D dst;
    void main() {
      ivec2 at = ivec2(gl_GlobalInvocationID.xy);
      imageStore(dst, at, max(texelFetch(src, at, 0), texelFetch(before, at, 0)));
    }"""
HOOK = "//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() { return HOOKED_tex(HOOKED_pos); }\n"


def run(element, second):
    buffer = Gst.Buffer.new_wrapped(bytes(16))
    buffer.pts = second * Gst.SECOND
    return element.run(buffer)


def fall_behind(element):
    """After the first buffer, whatever is due within five seconds is late."""
    assert run(element, 0)
    element.sink.push_event(Gst.Event.new_qos(Gst.QOSType.UNDERFLOW, 2, 0, 5 * Gst.SECOND))


def drops(description, caps=FRAME):
    with Harness(description, caps) as element:
        fall_behind(element)
        return run(element, 1) is None


def test_late_video_is_dropped_and_reported():
    with Harness("vulkancompute builtin=flip", FRAME) as element:
        fall_behind(element)
        assert run(element, 1) is None
        assert element.bus.pop_filtered(Gst.MessageType.QOS).parse_qos_stats()[1:] == (1, 1)
        assert run(element, 6).has_flags(Gst.BufferFlags.DISCONT)
        assert not run(element, 7).has_flags(Gst.BufferFlags.DISCONT)
    assert not drops("vulkancompute builtin=flip qos=false")


def test_arrays_are_never_dropped():
    assert not drops("vulkancompute builtin=histogram")
    assert not drops("vulkancompute builtin=heatmap", "tensor/strided,type=uint8,dims=<4,4>")


def test_a_shader_with_history_gets_every_frame():
    with Harness("vulkancompute builtin=flip", FRAME) as element:
        element.element.set_property("code", TRAIL)
        fall_behind(element)
        assert run(element, 1)
        element.element.set_property("builtin", "flip")
        assert run(element, 2)
        assert run(element, 3) is None


def test_placebo_drops_unless_a_shader_has_storage():
    Path("keeps.hook").write_text(f"{HOOK}//!BUFFER KEPT\n//!VAR float sum\n//!STORAGE\n")
    assert drops("vulkanplacebo")
    assert not drops("vulkanplacebo location=keeps.hook")


if __name__ == "__main__":
    tap.main()
