#!/usr/bin/env python3
"""Writes docs/filters.md, its pictures and those of docs/effects.md, by running their commands.

    ./dev run scripts/gallery.py

Descriptions and parameters come from the //gst: lines in shaders/. The input is drawn here, so
that the pictures carry the project's own licence.
"""

import contextlib
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "filters"
WIDTH, HEIGHT = 320, 180
Pixels = NDArray[np.float64]

INTRODUCTION = """\
# Built-in filters

<!-- Written by scripts/gallery.py from the shaders' own comments. -->

`vulkancompute builtin=NAME` runs a filter, and `params` sets its parameters.
`gst-inspect-1.0 vulkancompute` lists them too. Several video filters make a
[chain](shaders.md#chains), as in `builtin="tonemap,lut,balance"`.

```sh
gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! \\
    vulkancompute builtin=blur params="sigma=4" ! videoconvert ! autovideosink
```

{index}

Each is an ordinary shader in [`shaders/`](../shaders), installed in
`share/gst-gpubridge/shaders`. To change one, copy it with the `.glsl` files that it includes and
use `location=`. See [Your first shader](first-shader.md).

- Filters marked *planes* work on the planes as they are, with no conversion. Those marked *RGB* get
  the frame converted by its colorimetry and back, which softens subsampled chroma slightly. All
  of them but `tonemap` let YUV go beyond the nominal range.
- `blur`, `sharpen`, `sobel`, `denoise`, `scale` and `crossfade` weigh pixels by their alpha, so the
  colour of transparent ones never shows. They filter each field of interlaced video by itself.
  `blur`, `scale` and `crossfade` filter alpha too, and the others leave it as it is.
- *Checked* gives the reference in the tests and the largest difference allowed, in 8-bit code
  values unless it says otherwise; 0.5 is rounding alone. *RGB* filters may differ by 1.5 on YUV.
- Asked for another size, a filter runs at its own, and its result is scaled as by `scale`.
- None needs 64-bit types in the GPU, even for arrays of them: see
  [other GPUs](limits.md#other-gpus).

The examples start from these pictures, or from a 90x160 array of `float32`.

![First input](filters/input.jpg) ![Second input](filters/second.jpg)
"""


@dataclass
class Example:
    name: str
    settings: str
    checked: str
    inputs: tuple[str, ...] = ("input.png",)
    note: str = ""
    # Elements between the decoder of the first input and the filter.
    before: str = ""


PAIR, FIELD = ("input.png", "second.png"), ("field.npy",)
EXAMPLES = [
    Example("invert", "", "NumPy, exact"),
    Example("balance", 'params="saturation=1.4,hue=40"', "NumPy, 0.6"),
    Example("blur", 'params="sigma=3"', "SciPy's `gaussian_filter`, 0.6 code values at any depth"),
    Example("sharpen", 'params="amount=3"', "SciPy, 0.6"),
    Example("sobel", "", "SciPy's `sobel`, 0.6"),
    Example("denoise", 'params="sigma=2,strength=0.15"', "NumPy, 0.6", ("noisy.png",)),
    Example(
        "chromakey",
        'params="key=<0.1,0.7,0.2>,similarity=0.15,background=<0.4,0.1,0.5,1>"',
        "NumPy, 0.6; 6 from YUV",
        note="The output is RGBA where downstream takes that.",
    ),
    Example(
        "flip",
        "",
        "NumPy, exact; interpolated chroma is within 0.1 pixels of its place",
        note="Chroma keeps its siting and its place on luma. Where that falls between its samples,"
        " as when MPEG-2\nsiting is mirrored, it is interpolated (Catmull-Rom). The field "
        "order, the metas and the orientation\ntag [follow the "
        "picture](shaders.md#orientation).",
    ),
    Example(
        "rotate",
        "",
        "as `flip`, and `videoflip` for `auto`",
        note="`angle=auto` sets a phone's clip upright, mirrored orientations included, and leaves"
        " untagged video\nas it is. Chroma, fields, metas and the tag are treated as by "
        "`flip`. Interlaced video needs\n`deinterlace` before a quarter turn.",
    ),
    Example(
        "scale",
        "output-dims=160,90",
        "Pillow's Lanczos and NumPy, 0.6; NumPy for bilinear, 2",
        note="Lanczos widens when it shrinks, so it does not alias; bilinear does.\n"
        "Chroma and fields keep their places in the frame, at odd sizes too.",
    ),
    Example(
        "lut",
        'bind="lut=file:sepia.cube"',
        "FFmpeg's `lut3d` and `lut1d`, 0.6",
        note="It reads Adobe's and DaVinci Resolve's `.cube` files: a 3D table, a 1D table or "
        "both, with their\ndomains. Interpolation is tetrahedral. `LUT_IN_VIDEO_RANGE` and "
        "`LUT_OUT_VIDEO_RANGE` put black at 64\nand white at 940 of 1023 on that side of the "
        "table.",
    ),
    Example(
        "tonemap",
        'params="transfer=pq"',
        "NumPy, from BT.2100 and BT.2390; 2 code values at 10 bits",
        ("pq.png",),
        "The peak is the stream's MaxCLL, else that of its mastering display, else 1000 cd/m2, "
        "which HLG\nalways has. Colours outside BT.709 are clipped.",
    ),
    Example(
        "histogram",
        'params="bins=64"',
        "NumPy's `histogram`, exact",
        note=(
            "The shape is `3, bins`. Grey fills the first row alone, and alpha is not "
            "counted.\nAn array gives `bins` counts of `uint64`, over all its parts. The "
            "last bin includes `high`, and a\nrange is needed unless the values are integers "
            "of 8 or 16 bits."
        ),
    ),
    Example(
        "debayer",
        "",
        "SciPy with the paper's filters, 0.6 code values at any depth",
        note="It takes `video/x-bayer` in system memory, in any of the four orders, with 8 bits or"
        " with 10 to 16\nin little-endian words. The output is `RGBx` or `RGBA64_LE` where "
        "downstream takes that. It applies no\nblack level, white balance or gamma. Here "
        "`rgb2bayer` stands in for a camera.",
        before="rgb2bayer",
    ),
    Example(
        "deinterlace",
        "",
        "its PSNR on a real clip is no lower than that of FFmpeg's `bwdif`, less 1 dB",
        note="It takes the field order from the caps or the buffers, and waits for the next frame, "
        "which adds a frame\nof latency. Progressive frames pass unchanged, and in a `mixed` "
        "stream at field rate they come twice. It\nmust be the first step of a chain. Here "
        "`interlace` stands in for a camera.",
        before="imagefreeze num-buffers=2 ! videoconvert ! interlace field-pattern=1:1",
    ),
    Example(
        "motion",
        "post-messages=true",
        "NumPy, 1e-5",
        note="`difference` is the mean absolute change of luma, or of red, green and blue, where 1 "
        "is black to white.\n`score` is how far that has risen since the frame before, so it "
        "stays low in a pan and leaps at a cut.\nBoth are [results](kernels.md#several-outputs), "
        "which `gst-launch-1.0 -m` prints. It must be the first\nstep of a chain.",
    ),
    Example(
        "composition",
        "",
        "the same elements blending on the CPU, 3",
        note="`textoverlay` and its relatives then attach their pictures and leave the frame "
        "alone. The pictures are\nuploaded when they change, and the metas are removed.",
        before='textoverlay text=Subtitle font-desc="Sans 40"',
    ),
    Example(
        "redact",
        "",
        "NumPy, 0.6",
        note="A frame with no boxes, as here, stays as it is. [Models](models.md#the-way-back) "
        "tells where boxes come from.",
    ),
    Example("boxes", "", "NumPy, exact"),
    Example("blend", 'params="mode=screen"', "NumPy, 0.6", PAIR, "The second is stretched to fit."),
    Example(
        "overlay",
        'params="x=150,y=70"',
        "NumPy, 0.6; at another size, Pillow's bilinear, 2",
        ("input.png", "badge.png"),
        'A logo needs no second pad: `vulkancompute builtin=overlay bind="second=file:logo.png"`. '
        "Each new\n`width` or `height` compiles a pipeline.",
    ),
    Example(
        "mosaic",
        'params="gap=4"',
        "Pillow's bilinear, 1",
        ("input.png", "second.png", "badge.png"),
        "It takes up to 16 inputs. The output has the size of the first, unless `output-dims` or "
        "caps give another.\nThe cell of an [absent](shaders.md#several-inputs) input is empty.",
    ),
    Example("crossfade", 'params="start=-0.5"', "NumPy, 0.6", PAIR),
    Example("affine", 'params="scale=100,offset=5"', "NumPy, 8 epsilons", FIELD),
    Example("cast", 'params="type=int8"', "NumPy, exact", FIELD, "NaN becomes 0 in an integer."),
    Example(
        "reduce",
        'params="op=max"',
        "NumPy, exact; `math.fsum` for sums of floats, 1e-11",
        FIELD,
        "A NaN anywhere gives NaN. A sum of integers wraps at 64 bits. A mean is "
        "`float64`, and an index is the\nfirst one, as `int64`. `axis` takes up to four "
        "dimensions.",
    ),
    Example("scan", "", "NumPy's `cumsum`, exact; floats are summed as doubles", FIELD),
    Example("compact", 'params="keep=lt,value=0"', "NumPy, exact", FIELD),
    Example(
        "sort",
        "",
        "NumPy's stable `argsort`, exact",
        FIELD,
        "A row has up to 256 columns, and the array must fit a binding.",
    ),
    Example("heatmap", "output-dims=320,180", "NumPy, 0.6", FIELD, "NaN is black."),
]


def save(pixels: Pixels, name: str) -> None:
    Image.fromarray(np.rint(pixels.clip(0, 1) * 255).astype("u1")).save(name)


def landscape() -> Pixels:
    """Gradients, flat colour, edges and fine detail, drawn large and shrunk."""
    y, x = np.mgrid[0 : 1 : 3j * HEIGHT, 0 : 16 / 9 : 3j * WIDTH]  # type: ignore[misc]
    sky = np.array([0.15, 0.35, 0.85]) + y[..., None] * np.array([1.2, 0.55, -0.7])
    sky[np.hypot(x - 1.35, y - 0.3) < 0.13] = 1, 0.95, 0.6
    sky[y > 0.62 - 0.22 * np.abs(np.sin(3.1 * x + 0.4)) + 0.015 * np.sin(40 * x)] = 0.3, 0.25, 0.4
    sky[y > 0.72 + 0.05 * np.sin(4 * x)] = 0.1, 0.7, 0.2

    image = Image.fromarray((sky.clip(0, 1) * 255).astype("u1"))
    draw = ImageDraw.Draw(image)
    draw.rectangle((130, 340, 290, 460), "#f2ead8")
    draw.polygon([(105, 340), (210, 260), (315, 340)], "#c62828")
    draw.rectangle((190, 385, 230, 460), "#1e4fa0")
    for post in range(330, 900, 21):
        draw.rectangle((post, 440, post + 7, 490), "white")
    draw.text((40, 25), "gpubridge", "white", ImageFont.load_default(96))
    return np.array(image.reduce(3)) / 255


def write_inputs() -> None:
    scene = landscape()
    y, x = np.mgrid[:HEIGHT, :WIDTH] / HEIGHT
    rings = 0.5 + 0.5 * np.sin(45 * np.hypot(x - 0.9, y - 0.5))
    second = rings[..., None] * np.array([0.7, 0.2, 0.6])
    disc = (12 - 40 * np.hypot(x - 0.3, y - 0.3)).clip(0, 1)
    save(scene, "input.png")
    save(second, "second.png")
    save(np.dstack([second, disc])[:108, :108], "badge.png")
    save(scene + np.random.default_rng(0).normal(0, 0.05, scene.shape), "noisy.png")

    # The scene with its white at 600 cd/m2, in BT.2020 and PQ.
    to_bt2020 = np.array([[0.627, 0.329, 0.043], [0.069, 0.920, 0.011], [0.016, 0.088, 0.896]])
    light = (scene**3 @ to_bt2020.T * 0.06) ** 0.1593
    save(((0.8359 + 18.8516 * light) / (1 + 18.6875 * light)) ** 78.84, "pq.png")

    greys = [0.3 * (i & 1) + 0.59 * (i >> 1 & 1) + 0.11 * (i >> 2) for i in range(8)]
    rows = [f"{0.1 + grey:.3f} {0.04 + 0.85 * grey:.3f} {0.65 * grey:.3f}\n" for grey in greys]
    Path("sepia.cube").write_text("LUT_3D_SIZE 2\n" + "".join(rows))
    np.save("field.npy", (10 * np.cos(7 * x) * np.cos(9 * x * y))[::2, ::2].astype("f4"))


def makes_array(example: Example) -> bool:
    return example.name in ("histogram", "affine", "cast", "reduce", "scan", "compact", "sort")


def command(example: Example) -> str:
    sources = [
        f"filesrc location={name} ! "
        + ("arrayparse" if name.endswith(".npy") else "pngdec ! videoconvert")
        for name in example.inputs
    ]
    if example.before:
        sources[0] += f" ! {example.before}"
    element = f"builtin={example.name} {example.settings}".strip()
    sink = "videoconvert ! pngenc ! filesink location=out.png"
    if makes_array(example):
        sink = "arrayenc ! filesink location=out.npy"
    if example.name == "deinterlace":
        sink = sink.replace("filesink", "multifilesink")
    if len(sources) == 1:
        lines = [f"{sources[0]} !", f"vulkancompute {element} !", sink]
    else:
        lines = [f"vulkancomputemulti name=m {element} !", sink]
        lines += [f"{source} ! m.sink_{i}" for i, source in enumerate(sources)]
    return "gst-launch-1.0 " + " \\\n    ".join(lines)


def publish(source: str, name: str) -> str:
    Image.open(source).convert("RGB").save(PICTURES / f"{name}.jpg", quality=80, optimize=True)
    return f"![{name}](filters/{name}.jpg)"


def plot(counts: Pixels) -> str:
    heights = np.sqrt(counts / counts.max()).repeat(WIDTH // counts.shape[1], 1)
    save((np.linspace(1, 0, HEIGHT)[:, None, None] < heights.T) * 0.8 + 0.1, "plot.png")
    return publish("plot.png", "histogram")


def result(example: Example) -> str:
    """Runs the example, and shows what came of it."""
    words = shlex.split(command(example).replace("\\\n", ""))
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    if example.name == "histogram":
        return plot(np.load("out.npy"))
    if makes_array(example):
        before, after = np.load(example.inputs[0]), np.load("out.npy")
        start = [", ".join(f"{value:.4g}" for value in a.flat[:4]) for a in (before, after)]
        more = ", ..." if after.size > 4 else ""
        return f"`{start[0]}, ...` gives `{start[1]}{more}` as `{after.dtype}`."

    if example.name in ("motion", "redact", "boxes"):
        return ""
    after_picture = publish("out.png", example.name)
    if example.inputs[0] in ("noisy.png", "pq.png"):
        return f"{publish(example.inputs[0], f'{example.name}-input')} {after_picture}"
    return after_picture


def section(example: Example) -> str:
    text = (ROOT / "shaders" / f"{example.name}.comp").read_text(encoding="utf-8")
    about = re.findall(r"^//gst:about (.*)", text, re.M)[0]
    about = re.sub(r'bind=".*"|output-dims|vulkancomputemulti', r"`\g<0>`", about)
    works_on = {"each": " *Planes.*", "rgb": " *RGB.*"}
    about += "." + "".join(works_on[way] for way in re.findall(r"^//gst:planes (.*)", text, re.M))
    about += works_on["rgb"] if '#include "shade.glsl"' in text else ""

    rows = []
    for name, default, choices, meaning in re.findall(
        r"^//gst:param (\w+) = (\S+)(?: of (\S+))? -- (.*)", text, re.M
    ):
        listed = ", ".join(f"`{choice}`" for choice in choices.split("|"))
        rows.append(f"| `{name}` | `{default}` | {meaning}{f' ({listed})' if choices else ''} |")
    table = "\n".join(["| Parameter | Default | Meaning |", "|---|---|---|", *rows]) if rows else ""

    parts = [f"## {example.name}", about, example.note, f"```sh\n{command(example)}\n```"]
    parts += [result(example), table, f"Checked: {example.checked}."]
    return "\n\n".join(filter(None, parts)) + "\n"


def draw_effects() -> None:
    """That page is written by hand. Each of its pictures follows the command that makes it."""
    Path("tests").symlink_to(ROOT / "tests")
    page = (ROOT / "docs" / "effects.md").read_text(encoding="utf-8")
    for script, name in re.findall(r"```sh\n([^`]*)```\n\n!\[.*\]\((.*)\)", page):
        words = shlex.split(script.replace("\\\n", ""))
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        Image.open("out.png").convert("RGB").save(ROOT / "docs" / name, quality=80, optimize=True)


def main() -> None:
    builtins = {path.name.split(".")[0] for path in ROOT.glob("shaders/*.comp")}
    missing = builtins - {e.name for e in EXAMPLES}
    if missing:
        raise SystemExit(f"gallery: add an example of {', '.join(sorted(missing))}")

    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        publish("input.png", "input")
        publish("second.png", "second")
        index = " · ".join(f"[{example.name}](#{example.name})" for example in EXAMPLES)
        page = "\n".join([INTRODUCTION.format(index=index), *map(section, EXAMPLES)])
        draw_effects()
    PICTURES.with_suffix(".md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
