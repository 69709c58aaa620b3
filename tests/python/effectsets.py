"""Published collections of effects, unchanged, against OpenGL.

npm brings gl-transitions. GPUBRIDGE_ISF_FILES names the folder ISF of a copy of Vidvox's ISF-Files.
GPUBRIDGE_PICTURES names a folder for each result beside its reference.
"""

import ast
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
import opengl
import tap
from effectcheck import Refused, differing, footage, run
from PIL import Image

# A pixel on an edge may fall to either side.
FEW = 0.02


def keep(name, actual, expected):
    if folder := os.environ.get("GPUBRIDGE_PICTURES"):
        Image.fromarray(np.vstack([actual, expected])).save(f"{folder}/{name}.png")


def install_transitions():
    command = "npm install --prefix . --prefer-offline --ignore-scripts --no-audit --no-fund"
    command += " --fetch-retries=0 gl-transitions@1.71.0"
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise unittest.SkipTest(f"npm cannot install gl-transitions: {result.stderr[:200]!r}")
    return Path("node_modules/gl-transitions")


def test_gl_transitions():
    folder = install_transitions()
    # The package's own index has the defaults, as its tools read them from the comments.
    index = json.loads((folder / "gl-transitions.json").read_text())
    first, second, third = footage(0), footage(29)[::-1, :, [2, 0, 1, 3]], footage(15)[:, ::-1]
    wrong_ends, wrong_middles = [], {}
    for item in index:
        textures = re.findall(r"uniform sampler2D (\w+)", item["glsl"])
        uniforms = item["defaultParams"] | {name: opengl.texture(third) for name in textures}
        # The index lacks those that stand before the semicolon.
        for name, numbers in re.findall(r"(\w+) /\* = vec3(\(.*\)) \*/;", item["glsl"]):
            uniforms[name] = ast.literal_eval(numbers)
        expected = opengl.transition(item["glsl"], first, second, [0, 0.5, 1], **uniforms)
        inputs = [first, second] + [third] * len(textures)
        path = folder / "transitions" / f"{item['name']}.glsl"
        actual = run([[each] * 3 for each in inputs], location=path, params="duration=0.2")
        keep(item["name"], actual[1], expected[1])
        for at, end in (0, first), (2, second):
            if differing([expected[at]], [end]) == 0 and differing([actual[at]], [end]) > 0:
                wrong_ends.append(item["name"])
        if (share := differing(actual[1:2], expected[1:2])) > FEW:
            wrong_middles[item["name"]] = f"{share:.0%}"
    print(f"# {len(index)} run; wrong at an end: {wrong_ends}; half way: {wrong_middles}")
    assert len(index) - len({*wrong_ends, *wrong_middles}) >= 120


def compare_isf(path, names):
    """The share of pixels that differ over three frames, or None if OpenGL refuses the shader."""
    clips = [[np.roll(footage(n * 14), pad * 9, 1) for n in range(3)] for pad in range(len(names))]
    clips[1:] = [[frame[::-1] for frame in clip] for clip in clips[1:]]
    frames = [dict(zip(names, each, strict=True)) for each in zip(*clips, strict=True)]
    params = "duration=0.4" if "startImage" in names else ""
    for number, frame in enumerate(frames if params else []):
        frame["progress"] = number / 4
    actual = run(clips, location=path, params=params)
    try:
        expected = opengl.isf(path, frames)
    except opengl.moderngl.Error:
        return None
    keep(path.stem, actual[-1], expected[-1])
    return differing(actual, expected)


def test_isf_files():
    if not (folder := os.environ.get("GPUBRIDGE_ISF_FILES")):
        raise unittest.SkipTest("GPUBRIDGE_ISF_FILES is not set")
    shares, refused = {}, {}
    for path in sorted(Path(folder).glob("*.fs")):
        inputs = opengl.isf_header(path.read_text())["INPUTS"]
        names = [item["NAME"] for item in inputs if item["TYPE"] == "image"]
        has_audio = any(item["TYPE"].startswith("audio") for item in inputs)
        names.sort(key=lambda name: (name not in ("inputImage", "startImage"), name != "endImage"))
        if names and not has_audio and not path.with_suffix(".vs").exists():
            try:
                shares[path.stem] = compare_isf(path, names)
            except Refused as error:
                refused[path.stem] = str(error)[:300]
    alone = [name for name, share in shares.items() if share is None]
    unlike = {name: f"{share:.0%}" for name, share in shares.items() if share and share > FEW}
    print(f"# {len(shares)} run; refused: {refused}; no reference: {alone}; unlike it: {unlike}")
    assert len(shares) - len(alone) - len(unlike) >= 0.9 * (len(shares) + len(refused)) > 0


if __name__ == "__main__":
    tap.main()
