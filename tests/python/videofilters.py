"""The built-in colour filters against NumPy and FFmpeg, on frames of a real clip."""

import functools
import itertools
import shutil
import subprocess
import unittest
from dataclasses import replace
from pathlib import Path

import numpy as np
import tap
from filtercheck import Case, check
from launcher import launch
from rawvideo import MATRICES, frame, picture

# A GPU need not round to the nearest code value: an H100 is off by up to 0.5625.
ROUNDING = 0.6
# Rounding, and what a trip through RGB may add, in 8-bit code values.
THROUGH_RGB = 0.7
LUMA = np.array([0.2126, 0.7152, 0.0722])
BALANCE = "brightness=0.05,contrast=0.9,saturation=0.7,hue=25,gain=<1.1,1,0.8>"
rng = np.random.default_rng(6)


def frames(number=0):
    """One of each kind of plane."""
    image = picture(number=number)
    return [
        frame("BGRA", image),
        frame("NV12", image, cosited=True),
        frame("I420", image, matrix="bt601", full=True),
        frame("P010_10LE", image, matrix="bt2020"),
    ]


def through_rgb(settings, inputs, function, model=None, tolerance=THROUGH_RGB):
    """The case of a filter that is `function` of its inputs' RGBA. The first is not clipped."""
    model = model or inputs[0]
    expected = model.holding(function(inputs[0].rgba(False), *(item.rgba() for item in inputs[1:])))
    exact = all(item.is_rgb for item in [*inputs, model]) and tolerance == THROUGH_RGB
    return Case(settings, inputs, expected, 0.6 if exact else tolerance * (model.top + 1) / 256)


def with_alpha(rgb, image):
    return np.dstack([rgb, image[..., 3]])


def balanced(image):
    rgb = image[..., :3] * [1.1, 1, 0.8]
    luma = rgb @ LUMA
    chroma = (rgb[..., 2] - luma) / 1.8556 + 1j * (rgb[..., 0] - luma) / 1.5748
    chroma *= 0.9 * 0.7 * np.exp(1j * np.radians(25))
    luma = (luma - 0.5) * 0.9 + 0.55
    red, blue = luma + 1.5748 * chroma.imag, luma + 1.8556 * chroma.real
    green = (luma - LUMA[0] * red - LUMA[2] * blue) / LUMA[1]
    return with_alpha(np.dstack([red, green, blue]), image)


def test_balance_in_every_matrix_range_and_depth():
    inputs = [frame("RGBA", picture()), frame("GBR", picture())] + [
        frame(format, picture(), matrix=matrix, full=full, cosited=not full)
        for format, matrix, full in itertools.product(
            ["NV12", "P010_10LE"], MATRICES, [False, True]
        )
    ]
    check(through_rgb(f"builtin=balance params={BALANCE}", [item], balanced) for item in inputs)


def composite(above, below):
    """Porter and Duff's over, by way of premultiplied colours."""
    top, under = above[..., 3:], below[..., 3:] * (1 - above[..., 3:])
    with np.errstate(invalid="ignore"):
        colour = (above[..., :3] * top + below[..., :3] * under) / (top + under)
    return np.dstack([np.where(top + under > 0, colour, below[..., :3]), top + under])


def test_chromakey():
    def keyed(background, image):
        def chroma(rgb):
            return (rgb[..., ::2] - (rgb @ LUMA)[..., None]) / [1.5748, 1.8556]

        apart = np.linalg.norm(chroma(image[..., :3].clip(0, 1)) - chroma(np.eye(3)[1]), axis=-1)
        image[..., 3] *= np.interp(apart, [0.3, 0.7], [0, 1])
        return composite(image, np.broadcast_to(background, image.shape))

    settings = "builtin=chromakey params=softness=0.4"
    over_blue = functools.partial(keyed, [0, 0, 1, 1])
    rgba = frame("RGBA", picture())
    check(
        [
            through_rgb(settings, [rgba], functools.partial(keyed, [0, 0, 0, 0])),
            through_rgb(f"{settings},background=<0,0,1,1>", [frames()[1]], over_blue, rgba),
        ]
    )


def ffmpeg(data, format, shape, filters, output_format):
    if not shutil.which("ffmpeg"):
        raise unittest.SkipTest("no ffmpeg")
    command = f"ffmpeg -v error -f rawvideo -pix_fmt {format} -s {shape[1]}x{shape[0]} -i - "
    command += f"-vf {filters} -f rawvideo -pix_fmt {output_format} -"
    return subprocess.run(command.split(), input=data, stdout=subprocess.PIPE, check=True).stdout


def write_cube(name, header, *tables):
    rows = [f"{r:.6f} {g:.6f} {b:.6f}" for table in tables for r, g, b in table.reshape(-1, 3)]
    Path(name).write_text("\n".join([*header, *rows, ""]))


def test_lut_matches_ffmpeg():
    def case(name, filter):
        # At other widths, FFmpeg 7.1's vector code grades the start of the next row twice.
        item = frame("RGBA", picture(width=160))
        planar = np.array([item.components[i] / 255 for i in (1, 2, 0)], "<f4")
        graded = ffmpeg(planar.tobytes(), "gbrpf32le", item.shape, f"{filter}={name}", "gbrpf32le")
        green, blue, red = np.frombuffer(graded, "<f4").reshape(planar.shape) * 255.0
        expected = replace(item, components=[red, green, blue, item.components[3]])
        return Case(f"builtin=lut bind=lut=file:{name}", [item], expected, ROUNDING)

    write_cube("3d.cube", ["LUT_3D_SIZE 9"], rng.random((9**3, 3)))
    write_cube("1d.cube", ["LUT_1D_SIZE 12"], rng.random((12, 3)))
    check([case("3d.cube", "lut3d"), case("1d.cube", "lut1d")])


def test_lut_follows_its_domain_and_shaper():
    # Any interpolation reproduces a linear table.
    mixer = np.array([[0.2, 0.1, 0.0], [0.3, 0.0, 0.2], [0.1, 0.4, 0.1]])
    corners = np.array(list(itertools.product([0, 1], repeat=3)))[:, ::-1]
    domain = ["LUT_3D_SIZE 2", "DOMAIN_MIN 0 0.25 -1", "DOMAIN_MAX 2 0.75 1"]
    write_cube("domain.cube", domain, corners @ mixer.T)
    both = ["LUT_1D_SIZE 3", "LUT_1D_INPUT_RANGE 0 2", "LUT_3D_SIZE 2", "LUT_3D_INPUT_RANGE 0 4"]
    write_cube("shaper.cube", both, np.repeat([1, 3, 4], 3), corners @ mixer.T)

    def in_domain(image):
        inside = ((image[..., :3] - [0, 0.25, -1]) / [2, 0.5, 2]).clip(0, 1)
        return with_alpha(inside @ mixer.T, image)

    def half_shaped(image):
        shaped = np.interp(image[..., :3], [0, 1, 2], [1, 3, 4])
        return with_alpha((shaped / 4 @ mixer.T + image[..., :3]) / 2, image)

    bgra, nv12 = frames()[:2]
    check(
        [
            through_rgb("builtin=lut bind=lut=file:domain.cube", [bgra], in_domain),
            through_rgb(
                "builtin=lut bind=lut=file:shaper.cube params=amount=.5", [nv12], half_shaped
            ),
        ]
    )


def test_lut_without_a_table_says_so():
    result = launch("videotestsrc num-buffers=1 ! vulkancompute builtin=lut ! fakesink")
    assert (
        result.returncode != 0 and b"lut (binding 1" in result.stderr and b"bind" in result.stderr
    )


def rgb_to_xyz(*primaries):
    xyz = np.array([[x / y, 1, (1 - x - y) / y] for x, y in [*primaries, (0.3127, 0.3290)]]).T
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])


BT709 = rgb_to_xyz((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
BT2020 = rgb_to_xyz((0.708, 0.292), (0.170, 0.797), (0.131, 0.046))


def pq_light(signal):
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return 10000 * ratio ** (1 / 0.1593017578125)


def pq_signal(light):
    """By search, so that it shares no algebra with the shader."""
    signals = np.linspace(0, 1, 20001)
    return np.interp(light, pq_light(signals), signals)


def hlg_light(signal):
    a = 0.17883277
    b, c = 1 - 4 * a, 0.5 - a * np.log(4 * a)
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
    return 1000 * scene * (scene @ BT2020[1])[..., None] ** 0.2


def bt2390(light, peak, white):
    level, top = (
        pq_signal(np.minimum(light, peak)) / pq_signal(peak),
        pq_signal(white) / pq_signal(peak),
    )
    knee = 1.5 * top - 0.5
    t = (level - knee) / (1 - knee)
    spline = (2 * t**3 - 3 * t**2 + 1) * knee + (t**3 - 2 * t**2 + t) * (1 - knee)
    spline += (3 * t**2 - 2 * t**3) * top
    return pq_light(np.where(level < knee, level, spline) * pq_signal(peak))


def tone_mapped(image, to_light=pq_light, peak=1000):
    signal = image[..., :3].clip(0, 1)
    if to_light:
        light = to_light(signal)
        brightest = light.max(-1, keepdims=True).clip(1e-9)
        light = light * bt2390(brightest, peak, 203) / brightest / 203
    else:
        light = signal**2.4
    return with_alpha((light @ np.linalg.solve(BT709, BT2020).T).clip(0, 1) ** (1 / 2.4), image)


def test_tonemap_follows_bt2390():
    # BT.2408 puts white at 58% of PQ and 75% of HLG.
    assert abs(pq_light(0.5807) - 203) < 0.5 and abs(hlg_light(np.full(3, 0.75))[0] - 203) < 0.5

    def case(light, params, to_light, peak=1000):
        # The slope of the output's gamma has no bound at black, so stay inside its gamut.
        image = picture()
        image[..., :3] = 0.1 + 0.05 * image[..., :3] + 0.75 * (image[..., :3] @ LUMA)[..., None]
        item = frame("P010_10LE", image, matrix="bt2020", cosited=True, light=light)
        function = functools.partial(tone_mapped, to_light=to_light, peak=peak)
        model = replace(item, matrix="bt709")
        return through_rgb(f"builtin=tonemap {params}", [item], function, model, 0.5)

    check(
        [
            case("pq", "", pq_light),
            case("pq", "params=peak=4000", pq_light, 4000),
            case("hlg", "", hlg_light),
            case("sdr2020", "", None),
            case("sdr", "params=transfer=pq", pq_light),
        ]
    )


if __name__ == "__main__":
    tap.main()
