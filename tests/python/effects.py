"""Each dialect of fragment shaders against OpenGL, and pictures as textures against Pillow."""

import json
import os
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

import numpy as np
import opengl
import tap
from effectcheck import assert_same, footage, refusal, run
from harness import Gst, Harness, pack, unpack, video
from PIL import Image, ImageOps

EXAMPLES = Path(os.environ["GPUBRIDGE_TEST_DATA"], "tests/examples")
SIZE = 128, 64
SHOW = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy); }"


def pair(frames):
    return [[footage()] * frames, [footage(20)[:, ::-1]] * frames]


def test_progress_follows_the_clock_unless_it_is_set():
    path, defaults = EXAMPLES / "iris.glsl", {"centre": (0.7, 0.6), "softness": 0.05}
    (first,), (second,) = pair(1)
    expected = opengl.transition(path.read_text(), first, second, [0, 0, 0.5, 1, 1], **defaults)
    assert_same(run(pair(5), location=path, params="start=0.1,duration=0.2"), expected)
    Image.fromarray(second).save("second.png")
    settings = {"params": "progress=0.5", "bind": "to=file:second.png"}
    assert_same(run([[first]], location=path, **settings), expected[2:3])


def test_defaults_in_comments_however_the_file_is_saved():
    code = """uniform float a, b; // = .25; and words
    uniform vec2 c /* = vec2(0.5) */, d /* = vec2(-1e-1, 1.) */;
    uniform bool sample;//=true
    // uniform float a; // = 1.0
    uniform int time; // = 3
    vec4 transition(vec2 uv) {
      vec4 own = vec4(a + b, c.y + d.x, sample ? d.y : 0.0, float(time) / 5.0);
      return mix(own, getFromColor(uv) + getToColor(uv), progress);
    }"""
    Path("t.glsl").write_bytes(
        code.replace("\n", "\r\n").replace("= ", "=\xa0").encode("utf-8-sig")
    )
    assert_same(run(pair(1), location="t.glsl"), [np.full((64, 128, 4), [128, 102, 255, 153])], 1)


def test_shadertoy_uniforms_channels_and_derivatives():
    code = """
    vec2 middle = iResolution.xy / 2.0;
    float corner(sampler2D image, vec2 p) { return texelFetch(image, ivec2(p) / 4, 0).g; }
    void mainImage(out vec4 c, in vec2 p) {
      float ring = length(p - middle - iMouse.xy), start = iTime + iTimeDelta * float(iFrame);
      c.r = 0.5 + 0.3 * dFdx(p.x * p.x / 128.0) - 0.2 * dFdy(p.y * p.y / 64.0);
      c.r += fwidth(p.y) * start;
      c.g = textureLod(iChannel0, p / iResolution.xy, 0.0).g * smoothstep(20.0, 24.0, ring);
      c.b = corner(iChannel2, p) * iChannelResolution[2].y / 32.0;
      c.a = 0.0;
    }"""
    small, clip = footage(9)[:20, :40], [footage(n) for n in (0, 10, 20)]
    Image.fromarray(small).save("small.png")
    channels = [{0: opengl.texture(frame), 2: opengl.texture(small)} for frame in clip]
    settings = {"code": code, "bind": "iChannel2=file:small.png", "params": "iMouse=<9,7,0,0>"}
    # At an odd size, the last squares of pixels overhang.
    for size in SIZE, (75, 37):
        expected = opengl.shadertoy(code, size, channels, iMouse=(9, 7, 0, 0))
        assert_same(run([clip], size, **settings), expected)


def test_shadertoy_sampler_modes():
    code = SHOW.replace("p / iResolution.xy", "p / vec2(41.3, 23.7) - 1.0")
    tile = footage()[:9, 16:27].copy()
    cases = {"wrap=repeat": (code, opengl.texture(tile, repeat=True))}
    cases["wrap=repeat,texels=nearest"] = code, opengl.texture(tile, repeat=True, nearest=True)
    mirrored = opengl.texture(np.pad(tile, [(9, 0), (0, 11), (0, 0)], "symmetric"), repeat=True)
    cases["wrap=mirror"] = (
        code.replace("p / vec2(41.3, 23.7) - 1.0", "p / vec2(82.6, 47.4) - 0.5"),
        mirrored,
    )
    for params, (reference, texture) in cases.items():
        expected = opengl.shadertoy(reference, SIZE, [{0: texture}])
        assert_same(run([[tile]], SIZE, code=code, params=params), expected)


def test_variables_start_at_zero_and_a_generator_needs_no_input():
    code = "float g; void mainImage(out vec4 c, vec2 p) { for (float i; i++ < 4.;) c += .1 + g; }"
    assert_same(
        run([[footage()]], (8, 4), code=code), [np.full((4, 8, 4), [102, 102, 102, 255])], 0
    )


def test_a_compute_shader_around_main_image_stays_one():
    Path("wrapper.glsl").write_text(
        """layout(local_size_x = 8) in; uniform writeonly image2D dst;
        void main() {
          vec4 c; mainImage(c, vec2(0)); imageStore(dst, ivec2(gl_GlobalInvocationID), c);
        }"""
    )
    code = 'void mainImage(out vec4 c, vec2 p) { c = vec4(0.2); }\n#include "wrapper.glsl"'
    assert_same(run([[footage()]], code=code), [np.full((64, 128, 4), 51)], 0)


def test_isf_passes_and_buffers():
    header = {
        "INPUTS": [
            {"NAME": "mask", "TYPE": "image"},
            {"NAME": "inputImage", "TYPE": "image"},
            {"NAME": "width", "TYPE": "long", "VALUES": [4, 8], "LABEL": '"\n#error'},
            {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0.5, 0.25, 1]},
            {"NAME": "shift", "TYPE": "point2D", "DEFAULT": [3, 5]},
            {"NAME": "on", "TYPE": "bool", "DEFAULT": 1.0},
        ],
        "IMPORTED": {"paper": {"PATH": "a, b=c.png"}},
        "PASSES": [
            {"TARGET": "small", "WIDTH": "$WIDTH / $width", "HEIGHT": "floor($HEIGHT / 2.0)"},
            {"TARGET": "sum", "PERSISTENT": True, "FLOAT": True},
            {"TARGET": "small", "WIDTH": "$WIDTH / $width", "HEIGHT": "floor($HEIGHT / 2.0)"},
            {},
        ],
    }
    code = """
    float distance(vec2 a, vec2 b) { return abs(a.x - b.x); }
    void main() {
      if (PASSINDEX == 0)
        gl_FragColor = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord) * tint;
      else if (PASSINDEX == 1)
        gl_FragColor = IMG_PIXEL(sum, gl_FragCoord.xy + shift) + 2.0 * IMG_THIS_PIXEL(small);
      else if (PASSINDEX == 2)
        gl_FragColor = IMG_PIXEL(small, RENDERSIZE - gl_FragCoord.xy) + TIME;
      else if (on)
        gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r / float(2 * FRAMEINDEX + 2),
            IMG_THIS_PIXEL(small).g, IMG_THIS_PIXEL(paper).b * IMG_THIS_PIXEL(mask).r,
            distance(vec2(0.0), isf_FragNormCoord));
    }"""
    Path("folder").mkdir()
    Path("folder/e.fs").write_text(f"/*{json.dumps(header)}*/{code}")
    Image.fromarray(footage(5)).save("folder/a, b=c.png")
    clips = [[footage(n) for n in (0, 10, 20)], [footage()[::-1]] * 3]
    frames = [{"inputImage": a, "mask": b} for a, b in zip(*clips, strict=True)]
    assert_same(run(clips, location="folder/e.fs"), opengl.isf("folder/e.fs", frames))
    assert_same(
        run(clips[:1], location=EXAMPLES / "echo.fs"), opengl.isf(EXAMPLES / "echo.fs", frames)
    )


def test_a_persistent_buffer_starts_again_after_a_flush():
    segment = Gst.Segment()
    segment.init(Gst.Format.TIME)
    caps, reds = video("RGBA", 8, 8), []
    with Harness(f"vulkancompute location={EXAMPLES / 'echo.fs'} params=fade=0.5", caps) as harness:
        for red, flushes in (200, False), (0, False), (0, True):
            if flushes:
                harness.source.push_event(Gst.Event.new_flush_start())
                harness.source.push_event(Gst.Event.new_flush_stop(True))
                harness.source.push_event(Gst.Event.new_segment(segment))
            reds.append(unpack(harness.caps, harness.run(pack(caps, [red])))[0][0, 0])
    assert reds == [200, 100, 0]


def test_glshader_against_the_element_itself():
    Path("new.frag").write_text(
        """#version 300 es
        precision highp float;
        in vec2 v_texcoord; out vec4 colour; uniform sampler2D tex; uniform float time, height;
        void main() {
          colour = vec4(texture(tex, v_texcoord).r, gl_FragCoord.y / height, time, 1);
        }"""
    )
    vertex = """#version 300 es
        in vec4 a_position; in vec2 a_texcoord; out vec2 v_texcoord;
        void main() { gl_Position = a_position; v_texcoord = a_texcoord; }"""
    clip = [footage(), footage(20)]
    np.array(clip).tofile("in")
    env = os.environ | {"GST_GL_WINDOW": "surfaceless", "GST_GL_PLATFORM": "egl"}
    env |= {"GST_GL_API": "gles2", "LIBGL_ALWAYS_SOFTWARE": "1"}
    for path, more in (EXAMPLES / "emboss.frag", []), (Path("new.frag"), [f'vertex="{vertex}"']):
        before = (
            "filesrc location=in ! rawvideoparse format=rgba width=128 height=64 framerate=10/1"
        )
        after = "! gldownload ! video/x-raw,format=RGBA ! filesink location=out"
        command = ["gst-launch-1.0", *before.split(), "!", "glupload", "!", "glshader", *more]
        command += [f'fragment="{path.read_text()}"', *after.split()]
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        if "context" in result.stderr:
            raise unittest.SkipTest("glshader has no OpenGL")
        assert result.returncode == 0, result.stderr
        assert_same(run([clip], location=path), np.fromfile("out", "u1").reshape(2, 64, 128, 4))


def test_errors_give_the_users_line_and_a_remedy():
    def isf(header, code="void main() { gl_FragColor = vec4(1.0); }"):
        return f"/*{header}*/\n{code}"

    cases = {
        "vec4 transition(vec2 uv) {\n\n  return nope; }": "e.fs:3: error: 'nope'",
        "#version 300 es\nvoid mainImage(out vec4 c, vec2 p) {\n c = nope; }": "e.fs:3: error",
        "varying vec2\n v_texcoord;\nvoid main() { gl_FragColor = nope; }": "e.fs:3: error",
        "\nuniform int n; // = 0.5\nvec4 transition(vec2 p) { return vec4(n); }": "e.fs:2: n",
        isf("{\n}", "void main() { gl_FragColor = nope; }"): "e.fs:3: error",
        "\n" + isf('{\n"INPUTS": [}'): "e.fs:3:",
        isf('{"INPUTS": [{"NAME": "a", "TYPE": "audioFFT"}]}'): "'a' is audio",
        isf('{"INPUTS": [{"NAME": "a; b", "TYPE": "float"}]}'): "not 'a; b'",
        isf('{"INPUTS": [7]}'): "the NAME of an input",
        isf('{"PASSES": {}}'): "must be lists",
        isf('{"PASSES": [{"TARGET": "t", "WIDTH": "$no"}]}'): "expected a number",
        isf("{}", "varying vec2 v; void main() {}"): "vertex shader",
        SHOW.replace(
            "; }", " + texture(iChannel1, p); }"
        ): "several inputs need vulkancomputemulti",
        (EXAMPLES / "iris.glsl").read_text(): "'to' has no input",
    }
    for code, expected in cases.items():
        Path("e.fs").write_text(code)
        assert expected in (message := refusal([[footage()]], location="e.fs")), message
    Path("e.fs").write_text(isf("{}"))
    Path("e.vs").touch()
    assert "vertex shader" in refusal([[footage()]], location="e.fs")


def test_pictures_as_people_save_them():
    picture = Image.fromarray(footage()[:31, :45, :3])
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.save("turned.jpg", exif=exif, subsampling=0)
    picture.save("progressive.jpg", progressive=True, subsampling=0)
    picture.convert("L").save("grey.png")
    picture.convert("P").save("palette", "PNG", transparency=0)
    code = """layout(local_size_x = 8) in; uniform sampler2D picture; uniform writeonly image2D dst;
    void main() {
      ivec2 at = ivec2(gl_GlobalInvocationID);
      imageStore(dst, at, texelFetch(picture, at, 0));
    }"""
    for name in "turned.jpg", "progressive.jpg", "grey.png", "palette":
        expected = ImageOps.exif_transpose(Image.open(name)).convert("RGBA")
        actual = run([[footage()]], expected.size, code=code, bind=f"picture=file:{name}")
        assert_same(actual, [np.array(expected)])


def test_bad_pictures():
    Image.fromarray(footage()).save("good.png")
    Image.fromarray(footage()[..., :3]).save("good.jpg")
    png, jpeg = Path("good.png").read_bytes(), Path("good.jpg").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60000, 60000) + png[24:29]
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    cases = {b"": "no PNG or JPEG", huge: "limit"}
    cases |= {
        data[:length]: "damaged" for data in (png, jpeg) for length in (20, len(data) * 3 // 4)
    }
    for data, expected in cases.items():
        Path("bad").write_bytes(data)
        message = refusal([[footage()]], code=SHOW, bind="iChannel0=file:bad")
        assert expected in message, message


if __name__ == "__main__":
    tap.main()
