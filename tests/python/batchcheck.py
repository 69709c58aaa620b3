"""What a batch should hold, by NumPy and Pillow."""

import numpy as np
from PIL import Image

FILTERS = {"bilinear": Image.Resampling.BILINEAR, "bicubic": Image.Resampling.BICUBIC}


def upright(picture, orientation):
    mirrored = picture[:, ::-1] if orientation >= 4 else picture
    return np.rot90(mirrored, -orientation)


def row(picture, size, fit="stretch", filter="bilinear", aspect=(1, 1), fill=0):
    """RGB from 0 to 255, for a `picture` from 0 to 1 whose pixels have the shape `aspect`."""
    shape = np.array(picture.shape[1::-1]) * aspect
    scale = {"letterbox": min, "crop": max}.get(fit, lambda both: both)(np.array(size) / shape)
    inner = tuple(max(round(length), 1) for length in shape * scale)
    corner = tuple(int((whole - own) / 2) for whole, own in zip(size, inner, strict=True))
    channels = []
    for channel in np.moveaxis(picture[..., :3] * 255, 2, 0):
        canvas = Image.new("F", tuple(size), fill)
        canvas.paste(Image.fromarray(channel.astype("f4")).resize(inner, FILTERS[filter]), corner)
        channels.append(np.array(canvas))
    return np.dstack(channels).clip(0, 255)


def assert_close(actual, expected, tolerance=0.55):
    assert actual.shape == np.shape(expected), (actual.shape, np.shape(expected))
    error = np.abs(actual.astype(float) - expected).max()
    assert error <= tolerance, f"off by {error}"
