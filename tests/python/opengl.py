"""Hosts for gl-transitions, Shadertoy and ISF on Mesa's OpenGL, as references.

Pictures are arrays of bytes, [rows, columns, 4], with the top row first.
"""

import functools
import json
import math
import os
import re
import unittest
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

CORNERS = np.array([-1, -1, 3, -1, -1, 3], "f4")
VERTEX = """in vec2 corner; out vec2 place_;
void main() { place_ = corner / 2.0 + 0.5; gl_Position = vec4(corner, 0.0, 1.0); }"""


@functools.cache
def context():
    os.environ |= {"LIBGL_ALWAYS_SOFTWARE": "1", "EGL_PLATFORM": "surfaceless"}
    # Eight-bit textures are otherwise filtered with eight-bit arithmetic.
    os.environ["GALLIVM_PERF"] = "no_aos_sampling"
    try:
        return moderngl.create_context(330, standalone=True, backend="egl")
    except Exception as error:
        raise unittest.SkipTest(f"no OpenGL: {error}") from error


def texture(picture, repeat=False, nearest=False):
    result = context().texture(picture.shape[1::-1], 4, picture[::-1].tobytes())
    result.repeat_x = result.repeat_y = repeat
    result.filter = (moderngl.NEAREST if nearest else moderngl.LINEAR,) * 2
    return result


def blank(size, dtype="f1"):
    result = context().texture(size, 4, bytes(size[0] * size[1] * 4 * int(dtype[-1])), dtype=dtype)
    result.repeat_x = result.repeat_y = False
    result.filter = moderngl.LINEAR, moderngl.LINEAR
    return result


def read(image):
    return np.frombuffer(image.read(), "u1").reshape(image.height, image.width, 4)[::-1]


class Program:
    def __init__(self, code, version="130"):
        head = f"#version {version}\n"
        self.program = context().program(head + VERTEX, head + "in vec2 place_;\n" + code)
        self.triangle = context().vertex_array(self.program, context().buffer(CORNERS), "corner")

    def draw(self, target, uniforms):
        frame = context().framebuffer(target)
        unit = 0
        for name, value in uniforms.items():
            if name in self.program and isinstance(value, moderngl.Texture):
                value.use(unit := unit + 1)
                self.program[name] = unit
            elif name in self.program:
                self.program[name] = value
        frame.use()
        self.triangle.render()
        return target


def transition(code, first, second, steps, /, **uniforms):
    """A picture for each progress in `steps`."""
    program = Program(
        f"""uniform sampler2D from_, to_; uniform float progress, ratio;
        vec4 getFromColor(vec2 uv) {{ return texture2D(from_, uv); }}
        vec4 getToColor(vec2 uv) {{ return texture2D(to_, uv); }}
        {code}
        void main() {{ gl_FragColor = transition(place_); }}"""
    )
    size = first.shape[1::-1]
    uniforms |= {"from_": texture(first), "to_": texture(second), "ratio": size[0] / size[1]}
    return [read(program.draw(blank(size), uniforms | {"progress": step})) for step in steps]


def shadertoy(code, size, channels, rate=10, **uniforms):
    """A picture for each item of `channels`, which has the textures of one frame by number."""
    program = Program(
        f"""uniform vec3 iResolution, iChannelResolution[4]; uniform vec4 iMouse;
        uniform float iTime, iTimeDelta; uniform int iFrame;
        uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
        {code}
        out vec4 colour_;
        void main() {{ mainImage(colour_, gl_FragCoord.xy); colour_.a = 1.0; }}""",
        "330",
    )
    pictures = []
    for frame, textures in enumerate(channels):
        uniforms |= {f"iChannel{i}": image for i, image in textures.items()}
        uniforms |= {"iResolution": (*size, 1), "iFrame": frame}
        uniforms |= {"iTime": frame / rate, "iTimeDelta": 1 / rate}
        if sizes := program.program.get("iChannelResolution", None):
            every = [(*textures[i].size, 1) if i in textures else (0, 0, 0) for i in range(4)]
            sizes.write(np.array(every[: sizes.array_length], "f4").tobytes())
        pictures.append(read(program.draw(blank(size), uniforms)))
    return pictures


ISF_TYPES = {
    "image": "sampler2D",
    "long": "int",
    "event": "bool",
    "point2D": "vec2",
    "color": "vec4",
}
ISF_PRELUDE = """
uniform int PASSINDEX, FRAMEINDEX; uniform vec2 RENDERSIZE; uniform float TIME, TIMEDELTA;
uniform vec4 DATE;
#define isf_FragNormCoord place_
#define vv_FragNormCoord place_
#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL(image, at) texture2D(image, at)
#define IMG_PIXEL(image, at) texture2D(image, (at) / IMG_SIZE(image))
#define IMG_THIS_PIXEL(image) texture2D(image, place_)
#define IMG_THIS_NORM_PIXEL(image) texture2D(image, place_)
"""


def isf_header(code):
    return json.loads(re.search(r"/\*(.*?)\*/", code, re.S)[1])


def isf_default(item):
    if item["TYPE"] == "float":
        return item.get("DEFAULT", (item.get("MIN", 0) + item.get("MAX", 1)) / 2)
    zero = {"point2D": [0, 0], "color": [0, 0, 0, 1]}.get(item["TYPE"], item.get("MIN", 0))
    return item.get("DEFAULT", item.get("VALUES", [zero])[0])


def isf(path, frames, rate=10, /, **values):
    """A picture for each item of `frames`, which has the pictures and values of one by name."""
    code = Path(path).read_text()
    header = isf_header(code)
    passes = [{k.upper(): v for k, v in each.items()} for each in header.get("PASSES") or [{}]]
    types = {i["NAME"]: ISF_TYPES.get(i["TYPE"], i["TYPE"]) for i in header["INPUTS"]}
    values = {i["NAME"]: isf_default(i) for i in header["INPUTS"] if i["TYPE"] != "image"} | values
    casts = {"bool": bool, "int": int, "vec2": tuple, "vec4": tuple}
    values = {name: casts.get(types[name], float)(value) for name, value in values.items()}
    for name, item in (header.get("IMPORTED") or {}).items():
        types[name] = "sampler2D"
        values[name] = texture(
            np.array(Image.open(Path(path).parent / item["PATH"]).convert("RGBA"))
        )
    types |= {each["TARGET"]: "sampler2D" for each in passes if "TARGET" in each}
    declared = "".join(
        f"uniform {type} {name};\n#define _{name}_imgRect vec4(0.0, 0.0, IMG_SIZE({name}))\n"
        for name, type in types.items()
    )
    program = Program(ISF_PRELUDE + declared + code)
    show = Program("uniform sampler2D last; void main() { gl_FragColor = texture(last, place_); }")
    size = next(iter(frames[0].values())).shape[1::-1]

    def new_target(each):
        names = values | vars(math) | {"WIDTH": size[0], "HEIGHT": size[1]}
        sides = [str(each.get(side, side)).replace("$", "") for side in ("WIDTH", "HEIGHT")]
        dtype = "f4" if each.get("FLOAT") else "nu2"
        return blank([max(int(eval(side, names)), 1) for side in sides], dtype)

    pictures = []
    for number, frame in enumerate(frames):
        values |= {k: texture(v) if isinstance(v, np.ndarray) else v for k, v in frame.items()}
        values |= {"FRAMEINDEX": number, "TIME": number / rate, "TIMEDELTA": min(number, 1) / rate}
        values["DATE"] = (2000, 1, 1, number / rate)
        for each in passes:
            if "TARGET" in each and not (number and each.get("PERSISTENT")):
                values[each["TARGET"]] = new_target(each)
        for index, each in enumerate(passes):
            target = new_target(each) if "TARGET" in each else blank(size)
            program.draw(target, values | {"PASSINDEX": index, "RENDERSIZE": target.size})
            values[each.get("TARGET")] = target
        pictures.append(read(show.draw(blank(size), {"last": target})))
    return pictures
