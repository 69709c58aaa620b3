"""Video frames as NumPy planes of code values, and their colours by ITU-T H.273."""

import functools
import os
import subprocess
import unittest
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage

# Bits, bits below them, the components of each plane, and pixels across to a chroma sample.
FORMATS = {
    "RGBA": (8, 0, [[0, 1, 2, 3]], 1),
    "BGRA": (8, 0, [[2, 1, 0, 3]], 1),
    "GBR": (8, 0, [[1], [2], [0]], 1),
    "NV12": (8, 0, [[0], [1, 2]], 2),
    "I420": (8, 0, [[0], [1], [2]], 2),
    "P010_10LE": (10, 6, [[0], [1, 2]], 2),
    "Y444": (8, 0, [[0], [1], [2]], 1),
    "Y444_16LE": (16, 0, [[0], [1], [2]], 1),
    "I420_12LE": (12, 0, [[0], [1], [2]], 2),
    "I422_10LE": (10, 0, [[0], [1], [2]], 2),
    "A420": (8, 0, [[0], [1], [2], [3]], 2),
    "GRAY8": (8, 0, [[0]], 1),
    "GRAY16_LE": (16, 0, [[0]], 1),
}
# GStreamer's number for each matrix, and its weights for red and blue.
MATRICES = {"bt601": (4, 0.299, 0.114), "bt709": (3, 0.2126, 0.0722), "bt2020": (6, 0.2627, 0.0593)}
# GStreamer's numbers for a transfer function and primaries.
LIGHTS = {"sdr": "5:1", "sdr2020": "13:7", "pq": "14:7", "hlg": "15:7"}


def round_up(value, multiple):
    return -(-value // multiple) * multiple


@dataclass
class Frame:
    """`components` are R, G, B and A, or Y, U and V: two-dimensional and not always whole."""

    format: str
    components: list
    matrix: str = "bt709"
    full: bool = False
    cosited: bool = False
    light: str = "sdr"
    interlaced: bool = False

    @property
    def is_rgb(self):
        return self.format in ("RGBA", "BGRA", "GBR")

    @property
    def top(self):
        return 2 ** FORMATS[self.format][0] - 1

    @property
    def shape(self):
        return self.components[0].shape

    def is_chroma(self, index):
        return index in (1, 2) and not self.is_rgb

    def sub(self, index):
        return FORMATS[self.format][3] if self.is_chroma(index) else 1

    def subs(self, index):
        """Pixels to a sample, down and across."""
        return 1 if "422" in self.format else self.sub(index), self.sub(index)

    def site(self, index):
        """Where a sample sits in its texel, down and across."""
        return 0.5, 0.5 / self.sub(index) if self.cosited else 0.5

    def levels(self, index):
        """The code value of 0, and the code values from there to 1."""
        unit = (self.top + 1) // 256
        if self.is_chroma(index):
            return 128 * unit, self.top if self.full else 224 * unit
        return (0, self.top) if self.full or self.is_rgb else (16 * unit, 219 * unit)

    def map(self, function):
        """A frame of function(component, index)."""
        return replace(self, components=[function(c, i) for i, c in enumerate(self.components)])

    def caps(self):
        colour = f"{1 if self.full else 2}:{MATRICES[self.matrix][0]}:{LIGHTS[self.light]}"
        site = "mpeg2" if self.cosited else "jpeg"
        size = f"video/x-raw,format={self.format},width={self.shape[1]},height={self.shape[0]}"
        size += ",interlace-mode=interleaved" * self.interlaced
        return size if self.is_rgb else f"{size},colorimetry={colour},chroma-site={site}"

    def _ycbcr_matrix(self):
        _, red, blue = MATRICES[self.matrix]
        luma = np.array([red, 1 - red - blue, blue])
        return np.array(
            [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
        )

    def rgba(self, clipped=True):
        """Black is 0 and white is 1. Chroma is interpolated linearly."""
        channels = []
        for i, component in enumerate(self.components):
            zero, span = self.levels(i)
            where = (np.indices(self.shape) + 0.5) / self.sub(i) - 0.5
            where[1] += 0.25 * (self.cosited and self.sub(i) > 1)
            spread = ndimage.map_coordinates(component * 1.0, where, order=1, mode="nearest")
            channels.append((spread - zero) / span)
        picture = np.dstack([*channels, np.ones(self.shape)][:4])
        if not self.is_rgb:
            picture[..., :3] = picture[..., :3] @ np.linalg.inv(self._ycbcr_matrix()).T
        return picture.clip(0, 1) if clipped else picture

    def holding(self, picture):
        """A frame like this one with the RGBA of `picture`."""
        channels = picture if self.is_rgb else picture[..., :3] @ self._ycbcr_matrix().T
        components = []
        for i in range(sum(map(len, FORMATS[self.format][2]))):
            values = channels[..., i]
            if self.sub(i) > 1:
                pair = [0, 0.5, 0.5]
                kernel = np.outer(pair, [0.25, 0.5, 0.25] if self.cosited else pair)
                values = ndimage.correlate(values, kernel, mode="nearest")[::2, ::2]
            zero, span = self.levels(i)
            components.append(zero + span * values)
        return replace(self, components=components)

    def rounded(self):
        return self.map(lambda c, _: np.rint(c).clip(0, self.top))

    def _planes(self, data):
        """Views of each component in bytes that have GStreamer's default layout, and their size."""
        bits, _, planes, _ = FORMATS[self.format]
        dtype = np.dtype("u1" if bits == 8 else "<u2")
        views, offset = {}, 0
        for indices in planes:
            rows, columns = self.components[indices[0]].shape
            texel = len(indices) * dtype.itemsize
            stride = round_up(columns * texel, 4)
            for channel, i in enumerate(indices):
                start = offset + channel * dtype.itemsize
                views[i] = np.ndarray((rows, columns), dtype, data, start, (stride, texel))
            offset += stride * round_up(rows, self.subs(1)[0] // self.subs(indices[0])[0])
        return views, offset

    def to_bytes(self):
        data = bytearray(8 * (self.shape[0] + 2) * (self.shape[1] + 4))
        views, size = self._planes(data)
        for i, component in enumerate(self.rounded().components):
            views[i][:] = component * 2 ** FORMATS[self.format][1]
        return bytes(data[:size])

    def like(self, data):
        """The frame of this format and size in `data`. Unused low bits show as fractions."""
        views, size = self._planes(data.ljust(len(self.to_bytes())))
        assert len(data) == size, f"{len(data)} bytes instead of {size}"
        return self.map(lambda _, i: views[i] / 2 ** FORMATS[self.format][1])


def frame(format, picture, **colour):
    return Frame(format, [], **colour).holding(picture).rounded()


@functools.cache
def _clip(width, height):
    path = Path(os.environ.get("GPUBRIDGE_CLIPS", ""), "h264-360p.mp4")
    if not path.exists():
        raise unittest.SkipTest("no clips")
    rest = "! decodebin ! videoconvertscale ! video/x-raw,format=RGBA,"
    rest += f"width={width},height={height} ! filesink location=clip"
    subprocess.run(
        ["gst-launch-1.0", "-q", "filesrc", f"location={path}", *rest.split()], check=True
    )
    return np.fromfile("clip", "u1").reshape(-1, height, width, 4) / 255


def picture(width=161, height=91, number=0):
    """A frame of a real clip, with what that lacks: a strip of pure colours and varying alpha."""
    result = _clip(width, height)[number].copy()
    colours = np.arange(width)[:, None] // 6 >> np.arange(3) & 1
    result[height // 2 : height // 2 + 6, :, :3] = colours
    result[..., 3] = np.linspace(0, 1, width)
    return result
