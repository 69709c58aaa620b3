"""The built-ins that place pictures: `mosaic`, `overlay` at a size, and `composition`."""

import os
from pathlib import Path

import numpy as np
import tap
from effectcheck import assert_same, footage, run
from launcher import launch
from PIL import Image


def resized(picture, size):
    return Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR)


def test_mosaics_of_random_grids():
    random = np.random.default_rng(int(os.environ.get("GPUBRIDGE_TEST_SEED", "1")))
    for count, columns in (1, 0), (2, 1), (5, 0), (16, 0):
        across = columns or int(np.ceil(np.sqrt(count)))
        gap, cell = random.integers(0, 4), random.integers(10, 40, 2)
        size = (cell + gap) * [across, -(-count // across)] - gap
        pictures = [footage(i)[i:, : random.integers(20, 128)] for i in range(count)]
        wall = Image.new("RGBA", tuple(size), (0, 0, 255, 255))
        for i, each in enumerate(pictures):
            wall.paste(resized(each, tuple(cell)), tuple((cell + gap) * [i % across, i // across]))
        params = f"columns={columns},gap={gap},fit=stretch,background=<0,0,1,1>"
        actual = run([[each] for each in pictures], tuple(size), builtin="mosaic", params=params)
        assert_same(actual, [np.array(wall)], 1)


def test_mosaic_keeps_shapes():
    wide, tall = footage(), footage()[:, :32]
    boxed, cropped = (Image.new("RGBA", (64, 32), "black") for _ in range(2))
    boxed.paste(resized(wide, (32, 16)), (0, 8))
    boxed.paste(resized(tall, (16, 32)), (40, 0))
    cropped.paste(resized(wide, (64, 32)).crop((16, 0, 48, 32)))
    cropped.paste(Image.fromarray(tall[16:48]), (32, 0))
    for fit, expected in ("letterbox", boxed), ("crop", cropped):
        actual = run([[wide], [tall]], (64, 32), builtin="mosaic", params=f"fit={fit}")
        assert_same(actual, [np.array(expected)], 1)


def test_mosaic_minds_the_pixel_aspect_ratio():
    white = "videotestsrc num-buffers=1 pattern=white ! video/x-raw,width=16,height=16"
    result = launch(
        "vulkancomputemulti name=m builtin=mosaic output-dims=32,16 ! video/x-raw,format=GRAY8 ! "
        f"filesink location=out {white},format=NV12 ! m. {white},pixel-aspect-ratio=2/1 ! m."
    )
    assert result.returncode == 0, result.stderr
    lit = np.fromfile("out", "u1").reshape(16, 32) > 128
    assert lit.sum(0).tolist() == [16] * 16 + [8] * 16


def test_overlay_at_a_size():
    badge = footage(20)[:, :96].copy()
    badge[..., 3] = np.linspace(0, 255, 96)
    Image.fromarray(badge).save("badge.png")
    for params, size in (
        ("width=30", (30, 20)),
        ("height=100", (150, 100)),
        ("width=9,height=50", (9, 50)),
    ):
        layer = Image.new("RGBA", (128, 64))
        layer.paste(resized(badge, size), (-3, 5))
        expected = Image.alpha_composite(Image.fromarray(footage()), layer)
        settings = {"bind": "second=file:badge.png", "params": f"x=-3,y=5,{params}"}
        assert_same(run([[footage()]], builtin="overlay", **settings), [np.array(expected)])


def test_composition_is_blended_once_as_the_cpu_does():
    source = (
        "videotestsrc num-buffers=4 pattern=ball background-color=0xff305070 ! "
        "video/x-raw,format=RGBA,width=320,height=180,framerate=2/1"
    )
    texts = "textoverlay text=Subtitle font-desc='Sans 50' ! timeoverlay font-desc='Sans 40'"
    # The negative shows whether the texts came before the shader, or were drawn by it.
    result = launch(
        f"{source} ! filesink location=plain {source} ! vulkancompute builtin=invert ! {texts} ! "
        f"filesink location=cpu {source} ! {texts} ! vulkancompute builtin=invert,composition ! "
        "vulkancompute builtin=composition ! video/x-raw,format=RGBA ! filesink location=gpu"
    )
    assert result.returncode == 0 and not result.stdout + result.stderr, result.stderr
    plain, cpu, gpu = (
        np.frombuffer(Path(name).read_bytes(), "u1").reshape(4, 180, 320, 4)[..., :3]
        for name in ("plain", "cpu", "gpu")
    )
    assert (cpu != 255 - plain).any(-1).mean() > 0.02
    assert_same(gpu, cpu, 3)


if __name__ == "__main__":
    tap.main()
