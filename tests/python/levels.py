"""Where metadata puts black, white and the peak, and that padding is never alpha."""

import itertools
from pathlib import Path

import numpy as np
import tap
from harness import Gst, video
from mixing import mix
from pixelformats import assert_close, run, shader, trying
from samples import Layout
from videofilters import BT709, BT2020, bt2390, hlg_light, pq_light, pq_signal, write_cube

RAMP = np.linspace(0, 1, 64)[None]
SDR, PQ, HLG = "1:1:5:1", "1:1:14:7", "1:1:15:7"
MASTERING = "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:{}:50"


def deep(colorimetry):
    return video("RGBA64_LE", RAMP.size, 1, colorimetry=f"(string){colorimetry}")


def codes(red, green=None, blue=None):
    rgba = [red, red if green is None else green, red if blue is None else blue, np.ones_like(red)]
    return [np.rint(65535 * channel) for channel in rgba]


def test_tonemap_takes_its_peak_from_the_caps():
    content = "content-light-level=(string){}:100"
    for fields, params, peak in (
        (content.format(4000), "", 4000),
        (f"{content.format(600)},{MASTERING.format(40000000)}", "", 600),
        (f"{content.format(0)},{MASTERING.format(20000000)}", "", 2000),
        (content.format(4000), "params=peak=500", 500),
    ):
        with trying(f"{fields} {params}"):
            element = f"vulkancompute builtin=tonemap {params}"
            got = run(element, f"{deep(PQ)},{fields}", codes(RAMP), deep(SDR), padding=0)
            expected = (bt2390(pq_light(RAMP), peak, 203) / 203) ** (1 / 2.4)
            assert_close(got, codes(expected), 64)


def test_a_lut_may_be_in_video_range():
    corners = np.array(list(itertools.product([0, 1], repeat=3)))[:, ::-1]
    for takes, gives, table in itertools.product([0, 1], [0, 1], ["1D", "3D"]):
        flags = ["LUT_IN_VIDEO_RANGE"] * takes + ["LUT_OUT_VIDEO_RANGE"] * gives
        rows = corners if table == "3D" else corners[[0, -1]]
        write_cube("a.cube", [f"LUT_{table}_SIZE 2", *flags], 0.1 + 0.7 * rows)
        graded = 0.1 + 0.7 * ((64 + 876 * RAMP) / 1023 if takes else RAMP)
        expected = (1023 * graded - 64) / 876 if gives else graded
        with trying(Path("a.cube").read_text()):
            got = run(
                "vulkancompute builtin=lut bind=lut=file:a.cube", deep(SDR), codes(RAMP), padding=0
            )
            assert_close(got, codes(expected), 2)


def seen_beside(first, second, signal, settings="builtin=overlay"):
    """`signal`, with the colorimetry `second`, when it covers a picture that has `first`."""
    inputs = [
        (deep(colorimetry), [Layout(deep(colorimetry)).pack(codes(*np.moveaxis(rgb, 2, 0)))])
        for colorimetry, rgb in [(first, 0 * signal), (second, signal)]
    ]
    (sample,) = mix(settings, inputs, deep(first))
    return np.dstack(Layout(deep(first)).unpack(sample.get_buffer())[:3]) / 65535


def test_further_inputs_take_the_light_of_the_first():
    colours = np.dstack([RAMP, 0.5 + RAMP / 2, 0.1 + 0.9 * RAMP**2])
    light = 203 * colours**2.4 @ np.linalg.solve(BT2020, BT709).T
    for settings in "builtin=overlay", "builtin=crossfade params=start=-1":
        np.testing.assert_allclose(
            seen_beside(PQ, SDR, colours, settings), pq_signal(light), 0, 5e-4
        )
    np.testing.assert_allclose(hlg_light(seen_beside(HLG, SDR, colours)), light, 3e-3)

    greys = np.dstack([RAMP] * 3)
    mapped = (bt2390(pq_light(greys), 1000, 203) / 203) ** (1 / 2.4)
    np.testing.assert_allclose(seen_beside(SDR, PQ, greys), mapped, 0, 1e-3)


def test_padding_is_opaque():
    padded, rgba = video("RGBx", 4, 2), video("RGBA", 4, 2)
    rgb = Layout(padded).noise()
    opaque = [*rgb, np.full((2, 4), 255)]
    for element in shader("texel"), shader("texel", "each"), "vulkancompute builtin=balance":
        with trying(element):
            assert_close(run(element, padded, rgb, rgba), opaque)
    alphas = run(shader("texel.aaaa"), padded, rgb)
    assert_close(alphas, opaque[3:] * 3)

    for settings in "builtin=overlay", "builtin=crossfade params=start=-1":
        clear = Gst.Buffer.new_wrapped(bytes(32))
        (sample,) = mix(settings, [(rgba, [clear]), (padded, [Layout(padded).pack(rgb)])], rgba)
        assert_close(Layout(rgba).unpack(sample.get_buffer()), opaque)


if __name__ == "__main__":
    tap.main()
