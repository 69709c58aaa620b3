"""Chains and fused shaders against float64 references, and against the same steps run apart."""

import os
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import tap
from filtercheck import Case, check, source
from launcher import launch
from rawvideo import frame, picture
from videofilters import BALANCE, balanced, through_rgb, tone_mapped, with_alpha, write_cube

PLAIN = """#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D src;
layout(binding = 1, rgba8) uniform image2D dst;
%s
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= imageSize(dst).x || p.y >= imageSize(dst).y) return;
  %s
}"""
MIXER = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.0, 0.3, 0.7]])


def nv12():
    return frame("NV12", picture(), cosited=True)


def write(name, text):
    Path(name).write_text(text)
    return name


def write_mixer(name, mixer):
    write_cube(name, ["LUT_3D_SIZE 2"], np.indices((2, 2, 2))[::-1].reshape(3, -1).T @ mixer.T)


def mixed(image, mixer=MIXER):
    return with_alpha(image[..., :3].clip(0, 1) @ mixer.T, image)


def run(item, elements):
    """The output's bytes, and how many steps each fused dispatch has."""
    with mock.patch.dict(os.environ, GST_DEBUG="vulkancompute:4"):
        result = launch(f"{source(item, 'in')} ! {elements} ! filesink location=out")
    log = result.stderr.decode()
    assert result.returncode == 0, log[-2000:]
    return Path("out").read_bytes(), [int(part.split()[0]) for part in log.split(" fused ")[1:]]


def test_a_chain_is_closer_than_separate_elements():
    image = picture()
    image[..., :3] = 0.2 + 0.1 * image[..., :3] + 0.4 * image[..., 1:2]
    item = frame("P010_10LE", image, matrix="bt2020", cosited=True, light="pq")
    model = replace(item, matrix="bt709")
    expected = model.holding(balanced(mixed(tone_mapped(item.rgba()))))
    write_mixer("a.cube", MIXER)
    table, params = "bind=lut=file:a.cube", f"params={BALANCE}"

    def worst(data):
        pairs = zip(model.like(data).components, expected.components, strict=True)
        return max(np.abs(actual - wanted).max() for actual, wanted in pairs)

    chain, fused = run(item, f"vulkancompute builtin=tonemap,lut,balance {table} {params}")
    steps = ["tonemap", f"lut {table}", f"balance {params}"]
    apart, _ = run(item, " ! ".join(f"vulkancompute builtin={step}" for step in steps))
    assert fused == [3] and worst(chain) < min(0.7, worst(apart)), (worst(chain), worst(apart))


def test_repeated_steps_and_files_have_their_own_settings():
    write_mixer("a.cube", MIXER)
    write_mixer("b, 2.cube", MIXER.T * 0.9)
    write("dim.glsl", "uniform float k;\nvec4 shade(ivec2 at, vec4 c) { return c * k; }")

    def chained(image):
        first = mixed(image)
        first = with_alpha(first[..., :3].clip(0, 1) * 0.8, image)
        return (first + mixed(first, MIXER.T * 0.9)) / 2

    settings = 'builtin="lut, dim.glsl, lut" params=k=0.8,lut2.amount=0.5 bind='
    check(
        [
            through_rgb(f'{settings}"lut=file:a.cube,lut2=file:b, 2.cube"', [nv12()], chained),
            through_rgb(
                'builtin=lut,dim.glsl,lut dim::k=0.8 lut2::amount=0.5 bind="lut2.lut=file:b, 2.cube'
                ',lut.lut=file:a.cube"',
                [nv12()],
                chained,
            ),
            through_rgb("location=dim.glsl params=k=0.5", [nv12()], lambda c: c.clip(0, 1) / 2),
        ]
    )


def test_other_steps_run_as_in_elements_of_their_own():
    item = nv12()
    for steps, caps, fused in [
        ("blur,balance,sharpen", "", [1]),
        ("flip,rotate", "", []),
        ("scale,sharpen", ",width=80,height=46", []),
        ("sharpen,balance", ",width=80,height=46", [1]),
    ]:
        first, *rest = (f"vulkancompute builtin={step}" for step in steps.split(","))
        sized = f"{first} ! video/x-raw{caps}" if "scale" in first else f"{first} ! {item.caps()}"
        sized = first if "rotate" in steps else sized
        apart, _ = run(item, " ! ".join([sized, *rest, f"video/x-raw{caps}"]))
        chain = run(item, f"vulkancompute builtin={steps} ! video/x-raw{caps}")
        difference = np.frombuffer(chain[0], "u1") - np.frombuffer(apart, "u1").astype(int)
        assert chain[1] == fused and np.abs(difference).max() <= 1, steps


def test_a_plain_shader_is_fused_only_if_that_changes_nothing():
    def rolled(image):
        return np.concatenate([image[:, 1:], image[:, -1:]], 1)

    def left_half(image):
        return image * (np.arange(image.shape[1]) < 80)[:, None]

    def ramp(image):
        return image * np.arange(image.shape[0])[:, None, None] / image.shape[0]

    def shaded_by_group(image):
        return image * (np.arange(image.shape[1]) % 8)[:, None] / 8

    load = "imageLoad(src, p)"
    push = "layout(push_constant) uniform P { vec3 unused; float k; };"
    block = "layout(binding = 2) uniform U { float k; };"
    constant = "layout(constant_id = 0) const float k = 1.0;"
    half = f"imageStore(dst, p, {load} * k);"
    moved = "ivec2 q = p; q.x = min(q.x + 1, imageSize(src).x - 1);"
    cases = [
        (True, push, half, lambda c: c / 2),
        (True, block, half, lambda c: c / 2),
        (True, constant, half, lambda c: c / 2),
        (True, "", f"imageStore(dst, p, {load} * 2.0);", lambda c: (c * 2).clip(0, 1)),
        (True, "", f"if (p.x < 80) imageStore(dst, p, {load});", left_half),
        (True, "", "imageStore(dst, p, 1.0 - imageLoad(dst, p));", lambda c: 1 - c),
        (True, "", f"imageStore(dst, p, {load} * p.y / imageSize(src).y);", ramp),
        (False, "", f"{moved} imageStore(dst, p, imageLoad(src, q));", rolled),
        (False, "", f"imageStore(dst, p, {load} * gl_LocalInvocationID.x / 8);", shaded_by_group),
        (
            True,
            "",
            f"imageStore(dst, p, {load} * (p.x % gl_WorkGroupSize.x) / 8);",
            shaded_by_group,
        ),
    ]
    item = nv12()
    for is_fused, declaration, body, function in cases:
        write("a.comp", PLAIN % (declaration, body))
        data, fused = run(item, f"vulkancompute location=a.comp {'params=k=0.5' * (body == half)}")
        expected = item.holding(function(item.rgba()))
        pairs = zip(item.like(data).components, expected.components, strict=True)
        assert max(np.abs(a - b.clip(0, 255)).max() for a, b in pairs) < 0.7, body
        assert bool(fused) == is_fused, body


def test_wgsl_joins_a_chain():
    if os.environ.get("HAVE_WGSL") == "false":
        raise unittest.SkipTest("built without WGSL")
    write(
        "dim.wgsl",
        """@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
        @group(1) @binding(0) var<uniform> k: f32;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
          textureStore(dst, id.xy, textureLoad(src, id.xy, 0) * k); }""",
    )
    settings = f"builtin=dim.wgsl,balance params=k=0.5,{BALANCE}"
    check([through_rgb(settings, [nv12()], lambda image: balanced(image.clip(0, 1) / 2))])
    assert run(nv12(), f"vulkancompute {settings}")[1] == [2]


def test_steps_that_do_not_fit_one_dispatch_run_apart():
    code = "layout(push_constant) uniform P { vec4 unused[6]; float k; };\n"
    write("a.glsl", f"//gst:param k = 0.9\n//gst:param unused = <{'0,' * 23}0>\n{code}")
    with open("a.glsl", "a") as file:
        file.write("vec4 shade(ivec2 at, vec4 c) { return c * k; }")
    item = frame("RGBA", picture())
    expected = item.holding(item.rgba() * 0.9**3)
    check([Case("builtin=a.glsl,a.glsl,a.glsl", [item], expected, 1.6)])


def test_a_first_step_may_have_two_inputs():
    first, second = frame("RGBA", picture()), frame("RGBA", picture(number=29))

    def chained(a, b):
        return balanced(with_alpha((a + b[..., 3:] * (b - a) / 2)[..., :3], a))

    check(
        [
            through_rgb(
                f"builtin=blend,balance params={BALANCE}", [first, second], chained, None, 1.2
            )
        ]
    )


def test_mistakes_are_named():
    for settings, cause in {
        "builtin=balance,,blur": "empty step",
        "builtin=balance,blurr": "no built-in shader called 'blurr'",
        "builtin=balance,missing.comp": "missing.comp",
        "builtin=balance,histogram": "element of its own",
        "builtin=sharpen,lut params=amount=2 bind=lut=file:a.cube": "as in lut.amount",
        "builtin=blur,balance params=blur.hue=2": "balance.hue",
        "builtin=blur,balance bind=lut=file:a.cube": "no step of the chain",
        "builtin=blur,balance workgroups=4": "workgroups cannot",
        f"builtin={'invert,' * 32}invert": "at most 32 steps",
    }.items():
        write_mixer("a.cube", MIXER)
        result = launch(f"videotestsrc num-buffers=1 ! vulkancompute {settings} ! fakesink")
        assert result.returncode and cause in result.stderr.decode(), (settings, result.stderr)


if __name__ == "__main__":
    tap.main()
