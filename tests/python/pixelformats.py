"""Every pixel format, against the arithmetic of ITU-T H.273 in float64."""

import contextlib
import os

import numpy as np
import tap
from harness import Gst, GstVideo, Harness, video
from samples import Layout

FORMATS = [
    "NV12",
    "P010_10LE",
    "P012_LE",
    "P016_LE",
    "I420",
    "Y444",
    "Y444_16LE",
    "GBR",
    "GBR_16LE",
    "RGBA",
    "BGRA",
    "RGBx",
    "BGRx",
    "I420_10LE",
    "I420_12LE",
    "YV12",
    "NV21",
    "NV16",
    "Y42B",
    "I422_10LE",
    "Y444_10LE",
    "YUY2",
    "UYVY",
    "v210",
    "GRAY8",
    "GRAY16_LE",
    "RGB",
    "BGR",
    "RGBP",
    "ARGB",
    "ABGR",
    "RGBA64_LE",
    "BGR10A2_LE",
    "A420",
]
# One of each kind of plane is enough to try another GPU's limits.
if os.environ.get("FAKE_CUDA_PROFILE"):
    FORMATS = ["I420_10LE", "YUY2", "v210", "BGR", "A420"]
SIZE = 23, 11
Site = GstVideo.VideoChromaSite


def shader(body, planes="auto", images=1):
    names = range(images)
    code = "layout(local_size_x = 8, local_size_y = 8) in;"
    code += "".join(f"uniform sampler2D src{i};" for i in names)
    code += "".join(f"uniform writeonly image2D dst{i};" for i in names)
    code += "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy);"
    for i in names:
        code += f"if (all(lessThan(at, imageSize(dst{i})))) {{ int plane = {i};"
        code += f"vec4 texel = texelFetch(src{i}, at, 0); imageStore(dst{i}, at, {body}); }}"
    return f'vulkancompute planes={planes} code="{code} }}"'


COPY = shader("texel", "each")
HALF_WAY = 'vulkancompute builtin=balance params="gain=<0.5,0.5,0.5>"'


def run(element, caps, components, wanted=None, padding=6, flags=0):
    """The components that come out, with the caps `wanted`, which are by default the input's."""
    wanted = wanted or caps
    with Harness(element, caps, accepts=wanted) as harness:
        buffer = Layout(caps, padding).pack(components)
        buffer.set_flags(flags)
        return Layout(wanted).unpack(harness.run(buffer))


def assert_close(got, expected, tolerance=0):
    assert len(got) == len(expected)
    for i, (a, b) in enumerate(zip(got, expected, strict=True)):
        np.testing.assert_allclose(a, b, 0, tolerance, err_msg=f"component {i}")


class Reference(Layout):
    def __init__(self, caps, fields=1):
        super().__init__(caps)
        self.fields = fields
        colorimetry = self.info.colorimetry
        known, red, blue = GstVideo.video_color_matrix_get_Kr_Kb(colorimetry.matrix)
        self.is_yuv = bool(self.format.flags & GstVideo.VideoFormatFlags.YUV)
        luma = np.array([red, 1 - red - blue, blue])
        differences = ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)
        self.matrix = np.array([luma, *differences]) if known else np.eye(3)
        self.limited = colorimetry.range == GstVideo.VideoColorRange(2)

    def levels(self, i):
        unit = (self.tops[i] + 1) // 256
        if self.is_yuv and i in (1, 2):
            return 128 * unit, 224 * unit if self.limited else self.tops[i]
        return (16 * unit, 219 * unit) if self.limited and i < 3 else (0, self.tops[i])

    def places(self, i, axis):
        """Where the samples of a component lie among the pixels."""
        places = np.arange(self.shapes[i][axis])
        if self.shapes[i][axis] == self.shapes[0][axis]:
            return places
        return 2 * places + (
            0 if self.info.chroma_site & (Site.V_COSITED, Site.H_COSITED)[axis] else 0.5
        )

    def up(self, i, axis):
        """The matrix that interpolates a component's samples, each field by itself."""
        places, step = self.places(i, axis), self.fields if axis == 0 else 1
        matrix = np.zeros((self.shapes[0][axis], len(places)))
        for field in range(step):
            pixels = np.arange(field, len(matrix), step)
            for n, unit in enumerate(np.eye(len(places[field::step]))):
                matrix[pixels, field + n * step] = np.interp(pixels, places[field::step], unit)
        return matrix

    def down(self, i, axis):
        """The same for making them: a tent over the nearest pixels, with the last repeated."""
        places, count = self.places(i, axis), self.shapes[0][axis]
        if len(places) == count:
            return np.eye(count)
        step = self.fields if axis == 0 else 1
        matrix = np.zeros((len(places), count))
        for n, place in enumerate(places):
            own = np.arange(n % step, count, step)
            if step == 1 and place % 1 == 0:
                taps = [(place - 1, 0.25), (place, 0.5), (place + 1, 0.25)]
            else:
                first = 2 * n - n % step
                taps = [(first, 1 - (place - first) / step), (first + step, (place - first) / step)]
            for pixel, weight in taps:
                matrix[n, int(np.clip(pixel, own[0], own[-1]))] += weight
        return matrix

    def to_rgba(self, components):
        channels = [np.zeros(self.shapes[0])] * 3 + [np.ones(self.shapes[0])]
        for i, codes in enumerate(components):
            zero, span = self.levels(i)
            channels[i] = self.up(i, 0) @ ((codes - zero) / span) @ self.up(i, 1).T
        picture = np.dstack(channels)
        picture[..., :3] = picture[..., :3] @ np.linalg.inv(self.matrix).T
        return picture

    def from_rgba(self, picture):
        channels = np.dstack([picture[..., :3] @ self.matrix.T, picture[..., 3]])
        components = []
        for i, top in enumerate(self.tops):
            zero, span = self.levels(i)
            values = self.down(i, 0) @ channels[..., i] @ self.down(i, 1).T
            components.append((zero + span * values).clip(0, top))
        return components


def labelled(format, seed, size=SIZE, **fields):
    """Caps with a range, a matrix and a siting drawn by `seed`."""
    random = np.random.default_rng(seed)
    if Layout(video(format, *size)).format.flags & GstVideo.VideoFormatFlags.RGB:
        return video(format, *size, colorimetry="sRGB", **fields)
    colorimetry = f"(string){random.choice([1, 2])}:{random.choice([3, 4, 6])}:7:1"
    if not format.startswith("GRAY"):
        fields["chroma_site"] = random.choice(["jpeg", "mpeg2", "cosited"])
    return video(format, *size, colorimetry=colorimetry, **fields)


@contextlib.contextmanager
def trying(case):
    try:
        yield
    except Exception as error:
        error.add_note(f"with {case}")
        raise


def convert(source, target, element=COPY, fields=1, flags=0, factor=1):
    source_layout = Reference(source, fields)
    components = source_layout.noise()
    expected = Reference(target, fields).from_rgba(
        source_layout.to_rgba(components) * [*[factor] * 3, 1]
    )
    assert_close(run(element, source, components, target, flags=flags), expected, 0.55)


def test_the_templates_have_these_formats():
    for name in "vulkancompute", "vulkancomputemulti":
        for template in Gst.ElementFactory.find(name).get_static_pad_templates():
            for format in FORMATS:
                caps = Gst.Caps.from_string(video(format, *SIZE))
                assert template.get_caps().can_intersect(caps), (name, format)


def test_a_planes_filter_gives_back_every_sample():
    for seed, format in enumerate(FORMATS):
        with trying(format):
            caps = labelled(format, seed)
            components = Layout(caps).noise()
            assert_close(run(COPY, caps, components), components)


def test_planes_run_from_0_to_1():
    for format in FORMATS:
        with trying(format):
            layout = Layout(caps := video(format, *SIZE))
            components = layout.noise()
            expected = [(c <= top / 2) * c for c, top in zip(components, layout.tops, strict=True)]
            element = shader("texel * (1.0 - step(0.5, texel))", "each")
            assert_close(run(element, caps, components), expected)


def test_planes_come_as_y_u_and_v():
    for format in "YV12", "UYVY", "v210", "A420":
        with trying(format):
            layout = Layout(caps := video(format, *SIZE))
            components = layout.noise()
            element = shader("plane == 1 ? vec4(0.0) : texel", images=len(components))
            got = run(element, caps, components)
            assert_close(got, [c * (i != 1) for i, c in enumerate(components)])


def test_every_format_becomes_rgb():
    for seed, format in enumerate(FORMATS):
        with trying(format):
            convert(labelled(format, seed), labelled("RGBA64_LE", 0))


def test_rgb_becomes_every_format():
    for seed, format in enumerate(FORMATS):
        with trying(format):
            convert(labelled("RGBA64_LE", 0), labelled(format, seed))


def test_one_image_is_clipped_rgb():
    for seed, format in enumerate(["YUY2", "GRAY8", "BGR", "RGBx", "ABGR"]):
        with trying(format):
            source = Reference(caps := labelled(format, seed))
            components = source.noise()
            picture = source.to_rgba(components).clip(0, 1)
            target = labelled("RGBA64_LE", 0)
            got = run(shader("texel.argb"), caps, components, target)
            assert_close(got, Reference(target).from_rgba(np.roll(picture, 1, 2)), 1)


def test_repacking_keeps_every_sample():
    for a, b, factor in ("I420", "NV21", 1), ("YUY2", "NV16", 1), ("YV12", "I420_10LE", 4):
        with trying(f"{a} to {b}"):
            source, target = (
                video(f, *SIZE, colorimetry="bt709", chroma_site="mpeg2") for f in (a, b)
            )
            components = Layout(source).noise()
            assert_close(run(COPY, source, components, target), [c * factor for c in components])


def test_grey_is_the_luma_of_yuv():
    source = video("NV12", *SIZE, colorimetry="(string)1:3:5:1")
    components = Layout(source).noise()
    assert_close(run(COPY, source, components, video("GRAY8", *SIZE)), components[:1])


def test_each_field_has_its_own_chroma():
    flag = Gst.BufferFlags(GstVideo.VideoBufferFlags.INTERLACED)
    for seed, (mode, height) in enumerate([("interleaved", 12), ("mixed", 10)]):
        yuv, rgb = (
            labelled(f, seed, (22 + 2 * seed, height), interlace_mode=mode)
            for f in ("NV12", "RGBA64_LE")
        )
        convert(yuv, rgb, fields=2, flags=flag)
        convert(rgb, yuv, fields=2, flags=flag)
        convert(yuv, yuv, "vulkancompute builtin=balance", fields=2, flags=flag)
    convert(yuv, rgb)


def test_a_colour_filter_keeps_what_is_outside_the_nominal_range():
    for seed, format in enumerate(["NV12", "v210", "Y444_10LE"]):
        with trying(format):
            caps = labelled(format, seed, (24, 12) if seed else SIZE)
            convert(caps, caps, "vulkancompute builtin=balance")


def test_frames_with_wide_images():
    """Their widths are multiples of 4. Some end inside a block, and some span workgroups."""
    random = np.random.default_rng(int(os.environ.get("GPUBRIDGE_TEST_SEED", "1")))
    pairs = [("NV12", "NV12"), ("NV12", "I420"), ("P010_10LE", "YUY2"), ("v210", "NV21")]
    pairs += random.choice(FORMATS[:7] + FORMATS[13:24], (3, 2)).tolist() if FORMATS[7:] else []
    for seed, (a, b) in enumerate([*pairs, ("A420", "A420"), ("RGB", "P010_10LE")]):
        size = int(random.choice([4, 8, 132, 264, 520])), int(random.integers(2, 12))
        with trying(f"{a} to {b} at {size}"):
            convert(labelled(a, seed, size), labelled(b, seed + 1, size), HALF_WAY, factor=0.5)


def test_a_users_shade_sees_clipped_rgb_unless_it_asks():
    source = Reference(caps := labelled("Y444", 0))
    components = source.noise()
    picture = source.to_rgba(components)
    for line, seen in ("", picture.clip(0, 1)), ("#define GST_UNCLIPPED", picture):
        code = (
            f"{line}\n#include <gst/shade.glsl>\nvec4 shade(ivec2 at, vec4 c) {{ return c / 2; }}"
        )
        got = run(f'vulkancompute code="{code}"', caps, components)
        assert_close(got, source.from_rgba(seen / 2), 0.55)


if __name__ == "__main__":
    tap.main()
