"""The caps that the filters choose and refuse, and that they describe the pixels.

GPUBRIDGE_NEGOTIATION_DRAWS makes the property test longer, and adds vulkanplacebo's other formats.
"""

import os
import random
import re
import unittest
from pathlib import Path

import numpy as np
import tap
from harness import Gst, GstVideo, Harness
from pixelformats import Reference, assert_close, trying
from samples import Layout

SCALE = "vulkancompute builtin=scale"
PLACEBO = "vulkanplacebo options=preset=fast"
GLSL = """layout(local_size_x = 8, local_size_y = 8) in;
uniform sampler2D src; uniform writeonly image2D dst;
void main() { ivec2 p = ivec2(gl_GlobalInvocationID.xy); %s }"""
COPY = "imageStore(dst, p, texelFetch(src, p, 0));"


def video(fields, format="I420", size=(16, 8)):
    caps = f"video/x-raw,format={format},width={size[0]},height={size[1]},framerate=25/1,{fields}"
    return caps.rstrip(",")


def shader(body=COPY, directive=""):
    path = Path(f"{len(list(Path().iterdir()))}.comp")
    path.write_text(f"{directive}\n{GLSL % body}")
    return f"vulkancompute location={path}"


def has(caps, fields):
    wanted = Gst.Caps.from_string(f"video/x-raw,{fields}")
    assert Gst.Caps.from_string(caps).is_subset(wanted), f"{caps} lacks {fields}"


def blank(caps):
    return Layout(caps).pack([np.zeros(shape) for shape in Layout(caps).shapes])


def run(caps, element, asked="video/x-raw", buffer=None):
    """The caps and the buffer that come of one frame."""
    with Harness(element, caps, asked) as harness:
        result = harness.run(buffer or blank(caps))
        return harness.caps.to_string(), result


def gives(caps, element, asked, fields):
    has(run(caps, element, asked)[0], fields)


def refuses(caps, element, asked, reason):
    with Harness(element, caps, asked) as harness:
        error = harness.refusal(blank(caps))
    assert re.search(reason, error), error


def negotiated(text):
    """The caps at both pads of the element called f, and at the end of the pipeline."""
    pipeline = Gst.parse_launch(f"videotestsrc ! {text} ! fakesink name=end")
    try:
        pipeline.set_state(Gst.State.PAUSED)
        assert pipeline.get_state(300 * Gst.SECOND)[0] == Gst.StateChangeReturn.SUCCESS, text
        pads = ("f", "sink"), ("f", "src"), ("end", "sink")
        found = [pipeline.get_by_name(element).get_static_pad(pad) for element, pad in pads]
        return [pad.get_current_caps().to_string() for pad in found]
    finally:
        pipeline.set_state(Gst.State.NULL)


def formats_of(element):
    template = Gst.ElementFactory.make(element.split()[0]).get_pad_template("src").get_caps()
    singles = template.copy_nth(0).normalize()
    return [singles.get_structure(i).get_string("format") for i in range(singles.get_size())]


def scalers():
    return [SCALE, PLACEBO] if Gst.ElementFactory.find("vulkanplacebo") else [SCALE]


def need_placebo():
    if PLACEBO not in scalers():
        raise unittest.SkipTest("built without libplacebo")


def test_no_label_changes_alone():
    pq = video("colorimetry=bt2100-pq", "P010_10LE")
    refuses(pq, SCALE, "video/x-raw,colorimetry=bt709", "bt2100-pq.*tonemap")
    refuses(video("colorimetry=bt2020"), SCALE, "video/x-raw,colorimetry=bt709", "primaries")
    refuses(video(""), SCALE, "video/x-raw,format=Y444,colorimetry=sRGB", "describes RGB")
    for element in scalers():
        interlaced = video("interlace-mode=interleaved")
        refuses(interlaced, element, "video/x-raw,interlace-mode=progressive", "deinterlace")
        square = "video/x-raw,width=16,height=8,pixel-aspect-ratio=1/1"
        refuses(video("pixel-aspect-ratio=2/1"), element, square, "width open")


def test_full_range_without_a_matrix_stays_full():
    caps = video("colorimetry=(string)1:0:0:0")
    for element in scalers():
        grey = Layout(caps).pack([np.full((8, 16), 243), *np.full((2, 4, 8), 128)])
        output, result = run(caps, element, "video/x-raw,height=4", grey)
        assert not Reference(output).limited and (Layout(output).unpack(result)[0] == 243).all()


def test_a_request_for_sdr_does_not_reach_a_converter_upstream():
    # videoconvert has to convert this format, and would call the result whatever it is asked to.
    source = video("colorimetry=bt2100-pq", "I420_10BE")
    for element in ["vulkancompute builtin=tonemap", *scalers()[1:]]:
        asked = "video/x-raw,format=NV12,width=32,colorimetry=bt709"
        fed = negotiated(f"{source} ! videoconvertscale ! {element} name=f ! {asked}")[0]
        has(fed, "colorimetry=bt2100-pq")
        assert Layout(fed).tops[0] >= 1023 and (element != PLACEBO or Layout(fed).info.width == 16)


def test_what_cannot_be_converted_is_asked_of_upstream():
    asked = "width=24,height=12,interlace-mode=interleaved,framerate=7/1"
    has(negotiated(f"{shader()} name=f ! video/x-raw,{asked}")[0], asked)


def test_ten_bits_pass_a_converter_downstream():
    ending = "videoconvert ! video/x-raw,format={I420,Y444,I420_10LE}"
    has(negotiated(f"{video('', 'P010_10LE')} ! {SCALE} name=f ! {ending}")[2], "format=I420_10LE")


def test_the_caps_directive_is_binding():
    interlaced = video("interlace-mode=interleaved,field-order=top-field-first")
    line = "//gst:caps interlace-mode=progressive,pixel-aspect-ratio=3/2,height=4"
    flags = int(GstVideo.VideoBufferFlags.INTERLACED | GstVideo.VideoBufferFlags.TFF)
    buffer = blank(interlaced)
    buffer.set_flags(Gst.BufferFlags(flags))
    output, result = run(interlaced, shader(directive=line), buffer=buffer)
    assert not int(result.get_flags()) & flags
    has(output, line.split()[1])
    assert "field-order" not in output
    refuses(interlaced, shader(directive=line), "video/x-raw,interlace-mode=interleaved", "has")
    for field in ("format=RGBX", "colorimetry=bt790", "framerate=50/1"):
        wrong = shader(directive=f"//gst:caps {field}")
        refuses(interlaced, wrong, "video/x-raw", field.split("=")[0] + " must be")


def test_a_shader_that_would_crop_offers_no_other_size():
    caps, larger = video("", "RGBA"), "video/x-raw,width=32,height=16"
    for body in (
        COPY,
        "if (all(lessThan(p, imageSize(dst)))) " + COPY,
        "imageStore(dst, p, texelFetch(src, p, 0) - texelFetch(src, max(p - 1, 0), 0));",
        "p = ivec2(gl_WorkGroupID.xy * 8 + gl_LocalInvocationID.xy);" + COPY,
    ):
        refuses(caps, shader(body), larger, "16x8 frames and does not scale")
    for body in (
        "imageStore(dst, p, textureLod(src, (p + 0.5) / imageSize(dst), 0));",
        "imageStore(dst, p, texelFetch(src, p / 2, 0));",
        "imageStore(dst, p, texelFetch(src, p + (textureSize(src, 0) - imageSize(dst)) / 2, 0));",
    ):
        gives(caps, shader(body), larger, "width=32")
    gives(caps, shader() + " output-dims=32,16", "video/x-raw", "width=32")
    has(negotiated(f"{caps} ! {shader()} name=f ! videoscale ! {larger}")[1], "width=16")


def test_the_bounds_checks_of_wgsl_are_no_request_for_a_size():
    Path("a.wgsl").write_text("""@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
          textureStore(dst, id.xy, textureLoad(src, id.xy + 1, 0)); }""")
    if os.environ.get("HAVE_WGSL") == "false":
        raise unittest.SkipTest("built without WGSL")
    refuses(video(""), "vulkancompute location=a.wgsl", "video/x-raw,width=32", "does not scale")


def test_placebo_keeps_levels_of_ten_bits():
    need_placebo()
    luma = np.tile(np.arange(64, 944), (2, 1))
    samples = [luma, *np.full((2, 1, 440), 512)]
    for format, colorimetry, dither in (
        ("P010_10LE", "bt709", "yes"),
        ("P010_10LE", "1:3:5:1", "no"),
        ("I420_10LE", "bt709", "yes"),
    ):
        caps = video(f"colorimetry=(string){colorimetry}", format, (880, 2))
        element = f"vulkanplacebo options=dither={dither}"
        output, result = run(caps, element, buffer=Layout(caps).pack(samples))
        with trying(caps):
            assert_close(Layout(output).unpack(result), samples)


def test_placebo_does_not_blend_fields():
    need_placebo()
    refuses(video("interlace-mode=interleaved"), PLACEBO, "video/x-raw,height=16", "deinterlace")


def test_placebo_reads_and_writes_each_of_its_formats():
    need_placebo()
    formats = formats_of(PLACEBO)
    assert {"I420_10LE", "NV21", "Y42B", "GRAY16_LE", "ARGB", "A420"} <= set(formats)
    if "GPUBRIDGE_NEGOTIATION_DRAWS" not in os.environ:
        formats = ["NV21", "ABGR", "I422_10LE"]
    for format, other in zip(formats, formats[1:] + formats[:1], strict=True):
        with trying(f"{format} to {other}"):
            check_draw(Frame(video("", format, (37, 38))), PLACEBO, f"video/x-raw,format={other}")


# The property test. A colorimetry is range, matrix, transfer function and primaries.
LIGHTS = ["5:1", "5:1", "16:4", "7:1", "14:7", "15:7"]
# Those that count as the same light.
ORDINARY = {"5:1", "16:4", "7:1"}
SITES = ["jpeg", "mpeg2", "cosited"]
ASPECTS = ["1/1", "32/27", "8/9", "4/3"]
# In steps of 8 bits, on top of the rounding of both sides.
TOLERANCE = 0.6
MARGIN = 8


def slopes(x, y, field):
    """A plane in each colour, which every filter and scaler reproduces away from the edges. The
    fields differ."""
    return np.dstack([0.15 + 0.7 * x, 0.7 - 0.5 * y + 0.1 * field, 0.85 - 0.7 * y])


def grey_slope(x, y, field):
    return slopes(x, y, field)[..., [1, 1, 1]]


def same(picture):
    return picture


# What each filter makes of such a picture.
FILTERS = {
    SCALE: same,
    PLACEBO: same,
    "vulkancompute builtin=balance": same,
    "vulkancompute builtin=blur params=sigma=0.7": same,
    "vulkancompute builtin=sharpen params=amount=0.2": same,
    "vulkancompute builtin=denoise params=sigma=0.7": same,
    "vulkancompute builtin=invert": lambda picture: lambda *at: 1 - picture(*at),
    "vulkancompute builtin=flip": lambda picture: lambda x, y, field: picture(1 - x, y, field),
    "vulkancompute builtin=rotate params=angle=180": (
        lambda picture: lambda x, y, field: picture(1 - x, 1 - y, field[::-1])
    ),
}


class Frame(Reference):
    """What fixed caps say of their frames."""

    def __init__(self, caps):
        super().__init__(caps)
        self.caps = str(caps)
        self.is_rgb = bool(self.format.flags & GstVideo.VideoFormatFlags.RGB)
        self.is_grey = self.format.n_components == 1
        self.is_interlaced = self.info.interlace_mode == GstVideo.VideoInterlaceMode.INTERLEAVED
        self.aspect = self.info.width * self.info.par_n / (self.info.height * self.info.par_d)

    def paint(self, picture):
        """The unrounded, opaque code values of picture(x, y, field), where x and y run to 1."""
        components = []
        for i, shape in enumerate(self.shapes):
            x, y = np.meshgrid(self.places(i, 1) + 0.5, self.places(i, 0) + 0.5)
            field = np.indices(shape)[0] % 2 * self.is_interlaced
            rgb = picture(x / self.info.width, y / self.info.height, field)
            zero, span = self.levels(i)
            components.append(zero + span * (rgb @ self.matrix[i] if i < 3 else np.ones(shape)))
        return components


def draw_colorimetry(rng, format, light):
    if Frame(video("", format)).is_rgb:
        return f"1:1:{light}"
    return f"{rng.choice('12')}:{rng.choice('346')}:{light}"


def draw_input(rng, format, may_interlace):
    light = rng.choice(LIGHTS)
    fields = f"colorimetry=(string){draw_colorimetry(rng, format, light)}"
    fields += f",pixel-aspect-ratio={rng.choice(ASPECTS)}"
    size = rng.randint(36, 50), rng.randint(36, 50)
    if Frame(video("", format)).format.w_sub[1]:
        fields += f",chroma-site={rng.choice(SITES)}"
    if may_interlace and rng.random() < 0.25:
        fields = fields.replace("cosited", "mpeg2") + ",interlace-mode=interleaved"
        size = size[0], size[1] // 4 * 4 + 12
    return Frame(video(fields, format, size)), light


def draw_request(rng, formats, given, light, may_lie):
    """Caps for downstream, and whether there is an output that they would be true of."""
    fields, possible = [], True
    format = rng.choice(formats) if rng.random() < 0.7 else given.format.name
    if format != given.format.name or rng.random() < 0.5:
        fields.append(f"format={format}")
        if rng.random() < 0.5:
            asked = rng.choice(LIGHTS) if may_lie and rng.random() < 0.4 else light
            fields.append(f"colorimetry=(string){draw_colorimetry(rng, format, asked)}")
            possible = asked == light or {asked, light} <= ORDINARY
        if Frame(video("", format)).format.w_sub[1] and rng.random() < 0.5:
            fields.append(f"chroma-site={rng.choice(SITES[: 2 if given.is_interlaced else 3])}")
    if rng.random() < 0.4:
        fields.append(f"pixel-aspect-ratio={rng.choice(ASPECTS)}")
    if rng.random() < 0.5:
        fields.append(f"{rng.choice(['width', 'height'])}={4 * rng.randint(11, 16)}")
    if rng.random() < 0.3:
        fields.append("interlace-mode=progressive")
        possible &= not given.is_interlaced
    return ",".join(["video/x-raw", *fields]), possible


def check_draw(given, element, asked):
    picture = grey_slope if given.is_grey else slopes
    buffer = given.pack([np.rint(values) for values in given.paint(picture)])
    caps, result = run(given.caps, element, asked, buffer)
    output = Frame(caps)

    assert abs(output.aspect / given.aspect - 1) <= 2 / min(output.shapes[0]), caps
    assert output.is_interlaced == given.is_interlaced, output.caps
    if "format" not in asked:
        assert output.format.name == given.format.name, output.caps
    if "colorimetry" not in asked:
        kept = ["transfer", "primaries"]
        if output.is_rgb == given.is_rgb:
            kept += ["matrix"] if output.is_grey else ["matrix", "range"]
        for name in kept:
            assert getattr(output.info.colorimetry, name) == getattr(given.info.colorimetry, name)

    # The input is rounded, and so are a filter's planes. A matrix can triple either error.
    allowed = TOLERANCE + 2 * 1.6 * 2 ** (8 - given.format.depth[0]) + 0.5
    # libplacebo leaves chroma to the GPU's filter, and lavapipe's rounds down at 8 bits.
    allowed_bias = TOLERANCE + (element == PLACEBO and given.format.depth[0] == 8)
    pairs = zip(output.unpack(result), output.paint(FILTERS[element](picture)), strict=True)
    for i, (actual, expected) in enumerate(pairs):
        down, across = MARGIN >> output.format.h_sub[i], MARGIN >> output.format.w_sub[i]
        error = (actual - expected)[down:-down, across:-across] * 256 / (output.tops[i] + 1)
        worst, bias = np.abs(error).max(), abs(error.mean())
        assert worst <= allowed and bias <= allowed_bias, (
            f"component {i} of {output.caps} is off by up to {worst:.2f}, {bias:.2f} on average"
        )


def test_caps_describe_the_pixels():
    seed = int(os.environ.get("GPUBRIDGE_TEST_SEED", "1"))
    failures = []
    for number in range(int(os.environ.get("GPUBRIDGE_NEGOTIATION_DRAWS", "12"))):
        rng = random.Random(f"{seed} {number}")
        element = rng.choice([name for name in FILTERS if name != PLACEBO] + scalers())
        formats = formats_of(element)
        # libplacebo converts light, and knows no fields.
        is_ours = element != PLACEBO
        given, light = draw_input(rng, rng.choice(formats), is_ours)
        asked, possible = draw_request(rng, formats, given, light, is_ours)
        try:
            if possible:
                check_draw(given, element, asked)
            else:
                refuses(given.caps, element, asked, "next element")
        except AssertionError as error:
            failures.append(f"{given.caps} ! {element} ! {asked}:\n  {error}")
    assert not failures, "\n".join(failures)


if __name__ == "__main__":
    tap.main()
