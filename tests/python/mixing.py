"""Drives vulkancomputemulti from appsrc elements, which are named after its pads."""

from harness import Gst

PATIENCE = 120 * Gst.SECOND


class Mixer:
    """A context manager. `caps` has an entry for each pad."""

    def __init__(self, settings, caps, accepts="ANY"):
        sources = " ".join(
            f"appsrc name=sink_{i} format=time max-bytes=0 ! m.sink_{i}" for i in range(len(caps))
        )
        self.pipeline = Gst.parse_launch(
            f"vulkancomputemulti name=m {settings} ! appsink name=out sync=false {sources}"
        )
        self.element, self.sink = map(self.pipeline.get_by_name, ["m", "out"])
        self.sources = [self.pipeline.get_by_name(f"sink_{i}") for i in range(len(caps))]
        for end, text in zip([*self.sources, self.sink], [*caps, accepts], strict=True):
            end.props.caps = Gst.Caps.from_string(text)
        self.pipeline.set_state(Gst.State.PLAYING)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pipeline.set_state(Gst.State.NULL)
        del self.pipeline, self.element, self.sink, self.sources

    def send(self, pad, buffers):
        """Sends all that `pad` has."""
        for buffer in buffers:
            self.sources[pad].emit("push-buffer", buffer)
        self.sources[pad].emit("end-of-stream")

    def error(self):
        message = self.pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
        return message and message.parse_error()[0].message

    def pull(self):
        """The next sample, or None at the end."""
        sample = self.sink.emit("try-pull-sample", PATIENCE)
        assert sample or self.sink.props.eos, self.error() or "the output has stalled"
        return sample

    def results(self):
        samples = list(iter(self.pull, None))
        error = self.error()
        assert not error, error
        return samples


def mix(settings, inputs, accepts="ANY"):
    """The samples that come of `inputs`, which has caps and a list of buffers for each pad."""
    with Mixer(settings, [caps for caps, _ in inputs], accepts) as mixer:
        for pad, (_, buffers) in enumerate(inputs):
            mixer.send(pad, buffers)
        return mixer.results()
