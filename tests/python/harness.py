"""Drives one element from this thread, for cases about caps, flags, metas and events."""

import gi
import numpy as np

gi.require_versions({"GLib": "2.0", "Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import GLib, Gst, GstVideo  # noqa: E402

Gst.init([])
GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_WARNING | GLib.LogLevelFlags.LEVEL_CRITICAL)


class Harness:
    """A context manager. The element holds no buffer back, so each push gives one at once."""

    def __init__(self, description, caps, accepts="ANY"):
        self.element = Gst.parse_launch(description)
        if self.element.find_property("max-in-flight"):
            self.element.set_property("max-in-flight", 1)
        self.bus = Gst.Bus()
        self.element.set_bus(self.bus)
        self.buffers, self.events = [], []
        self.source = Gst.Pad.new("src", Gst.PadDirection.SRC)
        template = Gst.PadTemplate.new(
            "sink", Gst.PadDirection.SINK, Gst.PadPresence.ALWAYS, Gst.Caps.from_string(accepts)
        )
        self.sink = Gst.Pad.new_from_template(template, "sink")
        self.sink.set_chain_function_full(
            lambda _pad, _parent, buffer: self.buffers.append(buffer) or Gst.FlowReturn.OK
        )
        self.sink.set_event_function_full(
            lambda _pad, _parent, event: self.events.append(event) or True
        )
        self.source.link(self.element.sinkpads[0])
        self.element.srcpads[0].link(self.sink)
        self.source.set_active(True)
        self.sink.set_active(True)
        self.element.set_state(Gst.State.PLAYING)
        self.start_stream("first", caps)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.element.set_state(Gst.State.NULL)
        # Messages and the pads' callbacks make cycles, which would keep the Vulkan device.
        self.bus.set_flushing(True)
        del self.element, self.source, self.sink

    def start_stream(self, name, caps):
        segment = Gst.Segment()
        segment.init(Gst.Format.TIME)
        self.source.push_event(Gst.Event.new_stream_start(name))
        self.set_caps(caps)
        self.source.push_event(Gst.Event.new_segment(segment))

    def set_caps(self, caps):
        self.source.push_event(Gst.Event.new_caps(Gst.Caps.from_string(caps)))

    def tag(self, orientation, scope=Gst.TagScope.STREAM):
        tags = Gst.TagList.new_from_string(f"taglist,image-orientation={orientation}")
        tags.set_scope(scope)
        self.source.push_event(Gst.Event.new_tag(tags))

    def run(self, buffer):
        """The result, or None if the buffer was dropped."""
        flow = self.source.push(buffer)
        assert flow == Gst.FlowReturn.OK, (flow, self.errors())
        return self.buffers.pop() if self.buffers else None

    def refusal(self, buffer):
        assert self.source.push(buffer) != Gst.FlowReturn.OK
        (error,) = self.errors()
        return error

    @property
    def caps(self):
        return self.sink.get_current_caps()

    def field(self, name):
        caps = self.caps
        return caps.get_structure(0).get_string(name)

    def tags(self):
        """The orientations that have left since the last call."""
        events, self.events = self.events, []
        lists = [event.parse_tag() for event in events if event.type == Gst.EventType.TAG]
        return [tags.get_string("image-orientation")[1] for tags in lists]

    def errors(self):
        found = iter(lambda: self.bus.pop_filtered(Gst.MessageType.ERROR), None)
        return [message.parse_error()[0].message for message in found]


def video(format, width, height, **fields):
    rest = "".join(f",{name.replace('_', '-')}={value}" for name, value in fields.items())
    return f"video/x-raw,format={format},width={width},height={height},framerate=10/1{rest}"


def components(caps, data=None):
    """The bytes of a frame, and a view of each component's samples in them."""
    info = GstVideo.VideoInfo.new_from_caps(Gst.Caps.from_string(str(caps)))
    format = info.finfo
    data = bytearray(data or info.size)
    dtype = np.dtype("u1" if format.depth[0] == 8 else "<u2")
    views = []
    for i in range(format.n_components):
        shape = -(-info.height >> format.h_sub[i]), -(-info.width >> format.w_sub[i])
        plane = format.plane[i]
        strides = info.stride[plane], format.pixel_stride[i]
        # P010 gives V's offset in samples, where the others give bytes.
        start = info.offset[plane] + format.poffset[i] + format.poffset[i] % dtype.itemsize
        views.append(np.ndarray(shape, dtype, data, start, strides))
    return data, views


def pack(caps, planes=()):
    data, views = components(caps)
    for view, plane in zip(views, planes, strict=False):
        view[:] = plane
    return Gst.Buffer.new_wrapped(bytes(data))


def unpack(caps, buffer):
    return components(caps.to_string(), buffer.extract_dup(0, buffer.get_size()))[1]
