"""Frames of any raw format as code values, laid out by GStreamer's description of the format."""

import numpy as np
from harness import Gst, GstVideo

# Where samples lie in 32-bit words: for each component, the bits and the word and shift of each
# sample in a group; then the words of a group.
PACKED = {
    "v210": (
        [
            (10, [(0, 10), (1, 0), (1, 20), (2, 10), (3, 0), (3, 20)]),
            (10, [(0, 0), (1, 10), (2, 20)]),
            (10, [(0, 20), (2, 0), (3, 10)]),
        ],
        4,
    ),
    "BGR10A2_LE": ([(10, [(0, 20)]), (10, [(0, 10)]), (10, [(0, 0)]), (2, [(0, 30)])], 1),
}


class Layout:
    """With `padding`, rows have that many bytes more than by default, and buffers get a meta."""

    def __init__(self, caps, padding=0):
        self.info = GstVideo.VideoInfo.new_from_caps(Gst.Caps.from_string(str(caps)))
        self.format = format = self.info.finfo
        self.shapes = [
            (-(-self.info.height >> format.h_sub[i]), -(-self.info.width >> format.w_sub[i]))
            for i in range(format.n_components)
        ]
        self.tops = [2**depth - 1 for depth in format.depth[: format.n_components]]
        self.padding = padding
        self.strides = [stride + padding for stride in self.info.stride]
        self.offsets, self.size = self.info.offset, self.info.size
        if padding:
            ends = np.cumsum([stride * self.info.height for stride in self.strides]).tolist()
            self.offsets, self.size = [0, *ends[:3]], ends[3]

    def _fields(self, data):
        """For each component: views of the words that hold every nth sample, with their shifts."""
        format = self.format
        for i, (rows, columns) in enumerate(self.shapes):
            plane = format.plane[i]
            if format.name in PACKED:
                places, step, dtype = (
                    PACKED[format.name][0][i][1],
                    4 * PACKED[format.name][1],
                    "<u4",
                )
                places = [(4 * word, shift) for word, shift in places]
            else:
                dtype, step = "u1" if format.depth[i] == 8 else "<u2", format.pixel_stride[i]
                # P010 gives V's offset in samples, where the others give bytes.
                start = format.poffset[i] + format.poffset[i] % np.dtype(dtype).itemsize
                places = [(start, format.shift[i])]
            for n, (start, shift) in enumerate(places):
                shape = rows, len(range(n, columns, len(places)))
                strides = self.strides[plane], step
                words = np.ndarray(shape, dtype, data, self.offsets[plane] + start, strides)
                yield i, slice(n, None, len(places)), words, shift

    def pack(self, components):
        data = bytearray(self.size)
        for i, columns, words, shift in self._fields(data):
            words |= (components[i][:, columns].astype("u4") << shift).astype(words.dtype)
        buffer = Gst.Buffer.new_wrapped(bytes(data))
        if self.padding:
            info = self.info
            size = info.width, info.height, self.format.n_planes
            GstVideo.buffer_add_video_meta_full(
                buffer, 0, self.format.format, *size, self.offsets, self.strides
            )
        return buffer

    def unpack(self, buffer):
        components = [np.zeros(shape, int) for shape in self.shapes]
        for i, columns, words, shift in self._fields(buffer.extract_dup(0, buffer.get_size())):
            components[i][:, columns] = words >> shift & self.tops[i]
            unused = words & ~np.array(self.tops[i] << shift, words.dtype)
            assert self.format.name in PACKED or not unused.any(), "the unused bits are not 0"
        return components

    def noise(self, seed=0):
        random = np.random.default_rng(seed)
        return [
            random.integers(0, top + 1, at) for top, at in zip(self.tops, self.shapes, strict=True)
        ]
