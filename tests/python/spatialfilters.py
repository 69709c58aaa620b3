"""The built-in filters for planes against NumPy, SciPy and Pillow, on noise.

Noise has every code value, also outside the nominal range, and shows any tap that is out of place.
"""

import os
from dataclasses import replace

import numpy as np
import tap
from filtercheck import Case, check
from PIL import Image
from rawvideo import FORMATS, Frame
from scipy import ndimage

# A GPU need not round to the nearest code value: an H100 is off by up to 0.5625.
ROUNDING = 0.6
rng = np.random.default_rng(int(os.environ.get("GPUBRIDGE_TEST_SEED", "1")))


def shape_of(item, i, width, height):
    down, across = item.subs(i)
    return -(-height // down), -(-width // across)


def noise(format, width=131, height=37, **fields):
    """Alpha is 0 in a third of the pixels, and in all of a corner."""
    item = Frame(format, [], **fields)
    for i in range(sum(map(len, FORMATS[format][2]))):
        values = rng.integers(0, item.top + 1, shape_of(item, i, width, height)) * 1.0
        if i == 3:
            values[rng.random(values.shape) < 1 / 3] = 0
            values[: height // 2, : width // 4] = 0
        item.components.append(values)
    return item


def frames():
    """One of each kind of plane, with and without fields."""
    return [
        noise("NV12", 251, cosited=True),
        noise("BGRA"),
        noise("P010_10LE", height=38, interlaced=True),
        noise("P010_10LE", rng.integers(1, 10), rng.integers(3, 10), interlaced=True),
    ]


def wide_frames():
    """Those whose rows make whole texels of four samples."""
    return [
        noise("NV12", 260, 19),
        noise("A420", 24, 10),
        noise("P010_10LE", 4, 22, interlaced=True),
    ]


def weights(item, i):
    """What each sample of component `i` counts for: the mean alpha of its pixels."""
    rows, columns = item.components[i].shape
    if len(item.components) < 4 or i == 3:
        return np.ones((rows, columns))
    down, across = item.subs(i)
    alpha = np.pad(item.components[3] / item.top, (0, 2), mode="edge")
    return alpha[: rows * down, : columns * across].reshape(rows, down, -1, across).mean((1, 3))


def visible(values, alpha):
    """The colour of a transparent pixel may be anything."""
    return np.ma.masked_where(alpha < 1 / 512, values)


def weighted(linear, item, i):
    """A linear filter on premultiplied colour."""
    alpha = linear(weights(item, i))
    return visible(linear(item.components[i] * weights(item, i)) / alpha.clip(1e-9), alpha)


def by_field(item, function):
    """The frame whose fields' components are function(field, i, number of the field)."""
    count = 1 + item.interlaced
    fields = [item.map(lambda values, _, n=n: values[n::count]) for n in range(count)]

    def woven(_, i):
        parts = [function(field, i, n) for n, field in enumerate(fields)]
        result = np.ma.zeros((sum(map(len, parts)), parts[0].shape[1]))
        for n, part in enumerate(parts):
            result[n::count] = part
        return result

    return item.map(woven)


def spacing(item, i):
    """Pixels of the frame from one sample of a field to the next, down and across."""
    return np.multiply(item.subs(i), [1 + item.interlaced, 1])


def check_frames(settings, function, tolerance=ROUNDING, more=()):
    items = [*frames(), *more]
    check(Case(settings, [item], by_field(item, function), tolerance) for item in items)


def test_invert():
    def negative(item, i, _):
        zero, span = item.levels(i)
        values = item.components[i]
        return values if i == 3 else 2 * zero - values + (0 if item.is_chroma(i) else span)

    # Rows that end inside a run of 16 bytes, and fields that end inside a block.
    more = [
        noise("NV12", 4 * rng.integers(1, 80), rows * rng.integers(1, 30), interlaced=rows > 1)
        for rows in (1, 1, 4, 4)
    ]
    check_frames("builtin=invert", negative, 0, [*wide_frames(), *more])


def test_blur_matches_scipy():
    def case(item, sigma, radius=0):
        def blurred(field, i, _):
            step = spacing(item, i)
            reach = np.ceil((radius or 3 * sigma) / step).astype(int).tolist()
            return weighted(
                lambda v: ndimage.gaussian_filter(v, sigma / step, mode="nearest", radius=reach),
                field,
                i,
            )

        settings = f"builtin=blur params=sigma={sigma},radius={radius}"
        return Case(settings, [item], by_field(item, blurred), ROUNDING)

    wide, clear = noise("NV12", 500, 10), noise("BGRA")
    check(
        [case(item, 2.5) for item in frames()]
        + [case(wide, 3, 1), case(wide, 3), case(wide, 100), case(noise("NV12", 2, 2), 1)]
        + [Case("builtin=blur params=sigma=0", [clear], clear)]
    )


def test_sharpen_matches_scipy():
    def soften(values):
        return ndimage.convolve(values, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")

    def sharpened(item, i, _):
        values = item.components[i]
        if i == 3 or item.is_chroma(i):
            return values
        return values + 0.7 * (values - weighted(soften, item, i))

    check_frames("builtin=sharpen params=amount=0.7", sharpened, more=wide_frames())


def windows(values, reach):
    padded = np.pad(values, [(side, side) for side in reach], mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * np.array(reach) + 1)


def test_sobel_matches_scipy():
    def edges(item, i, _):
        values, alpha = item.components[i], weights(item, i)
        zero, span = item.levels(i)
        if i == 3 or item.is_chroma(i):
            return values if i == 3 else np.full(values.shape, zero)

        # Each neighbour differs from the middle as far as it is as opaque.
        shares = (windows(alpha, (1, 1)) / alpha.clip(1e-9)[..., None, None]).clip(0, 1)
        steps = (windows(values, (1, 1)) - values[..., None, None]) * shares
        kernel = np.outer([1, 2, 1], [-1, 0, 1])
        size = np.hypot((steps * kernel).sum((2, 3)), (steps * kernel.T).sum((2, 3)))
        if (alpha == 1).all():
            size = np.hypot(*(ndimage.sobel(values, axis, mode="nearest") for axis in (0, 1)))
        return visible(zero + np.minimum(size / 4, span), alpha)

    check_frames("builtin=sobel params=gain=0.25", edges, more=wide_frames())


def test_denoise_is_a_bilateral_filter():
    def smoothed(item, i, _):
        if i == 3:
            return item.components[i]
        step = spacing(item, i)
        reach = -(-3 // step)
        down, across = (np.arange(-n, n + 1) * s / 1.5 for n, s in zip(reach, step, strict=True))
        distance = down[:, None] ** 2 + across**2
        (plane,) = (plane for plane in FORMATS[item.format][2] if i in plane)
        for values in (item.components[c] for c in plane if c != 3):
            apart = windows(values, reach) - values[..., None, None]
            distance = distance + (apart / (0.3 * item.levels(i)[1])) ** 2
        shares = np.exp(-distance / 2) * windows(weights(item, i), reach)
        total = (shares * windows(item.components[i], reach)).sum((2, 3))
        return visible(total / shares.sum((2, 3)).clip(1e-30), weights(item, i))

    check_frames("builtin=denoise params=strength=0.3", smoothed)


def lanczos(distance, ratio):
    x = distance / max(ratio, 1)
    return np.sinc(x) * np.sinc(x / 3) * (abs(x) < 3)


def triangle(distance, _):
    return (1 - abs(distance)).clip(0)


def scaled(item, width, height, kernel):
    """Works with the place of each sample in the frame, in pixels."""

    def places(i, size):
        sides = zip(shape_of(item, i, *size), item.site(i), item.subs(i), strict=True)
        return [(np.arange(count) + site) * sub for count, site, sub in sides]

    def matrix(new, old, ratio, step):
        taps = kernel((new[:, None] * ratio - old) / step, ratio)
        return taps / taps.sum(1, keepdims=True)

    def resampled(field, i, n):
        (y, x), (old_y, old_x) = places(i, (width, height)), places(i, item.shape[::-1])
        rows, step = slice(n, None, 1 + item.interlaced), spacing(item, i)
        down = matrix(y[rows], old_y[rows], item.shape[0] / height, step[0])
        across = matrix(x, old_x, item.shape[1] / width, step[1])
        return weighted(lambda values: down @ values @ across.T, field, i)

    return by_field(item, resampled)


def test_scale_matches_pillow():
    def case(item, width, height):
        def resized(values, i):
            size = shape_of(item, i, width, height)[::-1]
            return np.array(Image.fromarray(values.astype("f4")).resize(size, Image.LANCZOS))

        settings = f"builtin=scale output-dims={width},{height}"
        return Case(settings, [item], item.map(resized), ROUNDING)

    item = noise("NV12", 300, 140)
    check(case(item, *size) for size in [(150, 70), (300, 140), (422, 34), (10, 6), (2, 2)])


def test_scale_with_alpha_fields_and_odd_sizes():
    def case(item, size, method, kernel, tolerance):
        settings = f"builtin=scale params=method={method} output-dims={size[0]},{size[1]}"
        return Case(settings, [item], scaled(item, *size, kernel), tolerance)

    # Samplers place their taps to a 256th of a texel.
    check(
        [
            case(f, size, "lanczos", lanczos, ROUNDING)
            for f in frames()
            for size in [(57, 18), (140, 63)]
        ]
        + [case(f, (150, 23), "bilinear", triangle, f.top / 128) for f in frames()]
    )


def test_scale_keeps_chroma_and_fields_in_place():
    def ramps(width, height, interlaced):
        """Each sample tells where it is: Y and V how far down, and U how far across."""
        item = Frame("P010_10LE", [], cosited=True, interlaced=interlaced)
        y, _ = np.indices((height, width)) + 0.5
        down, across = 2 * np.indices(shape_of(item, 1, width, height))
        shares = [y / height, (across + 0.5) / width, (down + 1) / height]
        return replace(item, components=[50 + 900 * share for share in shares])

    def inner(values, _):
        mask = np.pad(np.zeros(np.subtract(values.shape, 20)), 10, constant_values=1)
        return np.ma.masked_where(mask, values)

    def case(old, new, interlaced):
        expected = ramps(new, new, interlaced).map(inner)
        settings = f"builtin=scale output-dims={new},{new}"
        return Case(settings, [ramps(old, old, interlaced)], expected, 900 / max(old, new) / 4)

    check(case(*sizes, fields) for sizes in [(91, 60), (90, 61), (61, 90)] for fields in (0, 1))


def test_crossfade_follows_stream_time():
    def mixed(a, b, share):
        def component(field, i, n):
            other = b.map(lambda values, _: values[n :: 1 + b.interlaced])
            parts = (1 - share) * weights(field, i), share * weights(other, i)
            total = parts[0] * field.components[i] + parts[1] * other.components[i]
            return visible(total / sum(parts).clip(1e-9), sum(parts))

        return by_field(a, component)

    def case(a, b):
        fade = [mixed(a, b, share) for share in (0, 0, 0.4, 0.8, 1)]
        settings = "builtin=crossfade params=start=.1,duration=.25"
        return Case(settings, [[a] * 5, [b] * 5], fade, ROUNDING)

    def like(a, width, height):
        return replace(a, components=noise(a.format, width, height).components)

    def stretched(a):
        b = like(a, 45, 22)
        expected = scaled(b, *a.shape[::-1], triangle)
        return Case("builtin=crossfade params=start=-1", [a, b], expected, a.top / 128)

    check(made for a in frames() for made in (case(a, like(a, *a.shape[::-1])), stretched(a)))


def test_histogram_is_exact():
    def case(item, bins):
        counts = np.zeros((3, bins), "u4")
        for row, values in zip(counts, item.components, strict=False):
            row[:] = np.histogram(values, bins, (0, item.top + 1))[0]
        return Case(f"builtin=histogram params=bins={bins}", [item], counts)

    others = [noise("GBR"), noise("Y444_16LE")]
    check(
        [case(item, 256) for item in frames() + others]
        + [case(noise("P010_10LE"), 1024), case(noise("NV12"), 10)]
    )


if __name__ == "__main__":
    tap.main()
