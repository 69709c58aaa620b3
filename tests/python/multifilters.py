"""The built-in filters for two inputs against NumPy, on frames of a real clip."""

import numpy as np
import tap
from filtercheck import check
from rawvideo import frame, picture
from scipy import ndimage
from videofilters import composite, frames, through_rgb, with_alpha


def test_blend_modes():
    modes = {
        "average": lambda a, b: np.mean([a, b], 0),
        "add": lambda a, b: (a + b).clip(0, 1),
        "multiply": np.multiply,
        "screen": lambda a, b: 1 - (1 - a) * (1 - b),
        "difference": lambda a, b: np.abs(a - b),
        "darken": np.minimum,
        "lighten": np.maximum,
    }

    def case(mode, inputs):
        def blended(a, b):
            share = 0.8 * b[..., 3:]
            return with_alpha(((1 - share) * a + share * modes[mode](a.clip(0, 1), b))[..., :3], a)

        return through_rgb(f"builtin=blend params=mode={mode},opacity=0.8", inputs, blended)

    second = frame("RGBA", picture(number=29)[::-1])
    check([case(mode, [frames()[0], second]) for mode in modes] + [case("screen", frames()[1:3])])


def test_overlay():
    def case(base, x, y):
        def overlaid(below, above):
            layer = np.pad(
                above * [1, 1, 1, 0.9], [(0, below.shape[0]), (0, below.shape[1]), (0, 0)]
            )
            layer = ndimage.shift(layer, (y, x, 0), order=0)[: below.shape[0], : below.shape[1]]
            return composite(layer, below)

        inputs = [base, frame("RGBA", picture(number=29)[20:60, 100:])]
        return through_rgb(f"builtin=overlay params=x={x},y={y},opacity=0.9", inputs, overlaid)

    check([case(frames()[0], 130, 70), case(frames()[1], -11, -5)])


if __name__ == "__main__":
    tap.main()
