"""Users' shaders on the profiles of other GPUs: each works, or one error names what is missing.

The built-ins run on the profiles as variants of their own suites.
"""

import itertools
import os
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np
import tap
from arrayfilters import TYPES, saturated
from filtercheck import Case, check
from launcher import launch
from rawvideo import frame

PROFILES = ["gen9", "gen12", "v3d"]
rng = np.random.default_rng(15)


def on(profile):
    return mock.patch.dict(os.environ, FAKE_CUDA_PROFILE=profile)


def shader(name, code):
    Path(name).write_text(code)
    return f"location={name}"


def noise(format):
    return frame(format, rng.random((10, 18, 4)))


def mirror(values, _):
    return np.fliplr(values)


def glsl(declarations, body, extensions=()):
    lines = [f"#extension GL_{name} : require" for name in extensions]
    lines += ["layout(local_size_x = 8) in;", declarations]
    lines += [f"void main() {{ ivec2 at = ivec2(gl_GlobalInvocationID); {body} }}"]
    return "\n".join(["#version 460", *lines, ""])


def test_storage_images_are_read_and_written_in_every_kind_of_plane():
    # The declared formats are wrong for most planes.
    each = glsl(
        "//gst:planes each\nlayout(rgba8) uniform image2D src; layout(r32f) uniform image2D dst;",
        "imageStore(dst, at, imageLoad(src, ivec2(imageSize(src).x - 1 - at.x, at.y)));",
    )
    # It tells red from blue both in reading and in writing.
    turn = """
        alias Image = texture_storage_2d<rgba8unorm, read>;
        @group(0) @binding(0) var src: Image;
        @group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
        fn load(image: Image, at: vec2u) -> vec4f { return textureLoad(image, at); }
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
          textureStore(dst, id.xy, load(src, id.xy).gbra);
        }"""
    in_place = glsl("uniform image2D image;", "imageStore(image, at, imageLoad(image, at).gbra);")
    planes = glsl(
        "uniform image2D y, uv; uniform image2D out_y, out_uv;",
        "imageStore(out_y, at, 1 - imageLoad(y, at));"
        "imageStore(out_uv, at, imageLoad(uv, at).yxzw);",
    )

    def reordered(item, order):
        return item.map(lambda _, i: item.components[order[i]])

    cases = [
        Case(shader("each.comp", each), [item], item.map(mirror))
        for item in map(noise, ["BGRA", "NV12", "P010_10LE"])
    ]
    cases += [
        Case(settings, [item], reordered(item, [1, 2, 0, 3]))
        for settings in [shader("turn.wgsl", turn), shader("in-place.comp", in_place)]
        for item in map(noise, ["RGBA", "BGRA"])
    ]
    nv12 = noise("NV12")
    negative = reordered(nv12, [0, 2, 1]).map(lambda values, i: values if i else 255 - values)
    cases.append(Case(shader("planes.comp", planes), [nv12], negative))
    for profile in PROFILES:
        with on(profile):
            check(cases)


def test_libplacebo_writes_bgra():
    item = noise("BGRA").map(lambda values, i: np.full_like(values, 255) if i == 3 else values)
    for profile in PROFILES:
        with on(profile):
            check(
                [Case("builtin=flip ! vulkanplacebo options=dither=no", [item], item.map(mirror))]
            )


def expect_error(pipeline, *words):
    result = launch(f"{pipeline} ! fakesink")
    printed = (result.stdout + result.stderr).decode()
    ours = [line for line in printed.splitlines() if "ERROR: from" in line and "compute" in line]
    assert result.returncode in (1, 255) and "Validation" not in printed, printed
    assert len(ours) == 1 and all(word in ours[0] for word in words), printed


def on_array(code):
    np.save("in.npy", np.arange(8, dtype="u4"))
    return f"filesrc location=in.npy ! arrayparse ! vulkancompute {shader('array.comp', code)}"


def on_video(code, format, size=16):
    caps = f"video/x-raw,format={format},width={size},height=16"
    return f"videotestsrc num-buffers=2 ! {caps} ! vulkancompute {shader('video.comp', code)}"


def doctor():
    result = subprocess.run(os.environ["GPUBRIDGE_DOCTOR"], capture_output=True, text=True)
    assert result.returncode == 0 and "Validation" not in result.stdout, result.stdout
    return " ".join(result.stdout.split())


def test_a_missing_shader_feature_is_named_by_the_error_and_the_doctor():
    wide = ["ARB_gpu_shader_int64", "EXT_shader_atomic_int64"]
    needs = {
        "shaderFloat64": ("", "v[at.x] = uint(double(v[at.x]) * 0.1lf);", []),
        "shaderInt64": ("", "v[at.x] = uint(uint64_t(v[at.x]) * 3 >> 1);", wide[:1]),
        "shaderSharedInt64Atomics": ("shared uint64_t s;", "v[0] += uint(atomicAdd(s, 1));", wide),
        "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT": (
            "",
            "v[at.x] = subgroupAdd(v[at.x]);",
            ["KHR_shader_subgroup_arithmetic"],
        ),
        "scalarBlockLayout": (
            "layout(scalar, push_constant) uniform P { uvec2 a; uvec3 b; };",
            "v[at.x] += b.x;",
            ["EXT_scalar_block_layout"],
        ),
    }
    lacks = {
        "gen9": ["shaderSharedInt64Atomics"],
        "gen12": ["shaderFloat64"],
        "v3d": [name for name in needs if name != "shaderSharedInt64Atomics"],
    }
    for profile, names in lacks.items():
        with on(profile):
            findings = doctor()
            assert ("shaderFloat64" in findings) == (profile != "gen9"), findings
            assert "WITHOUT_FORMAT_BIT for" in findings, findings
            for name in names:
                declarations, body, extensions = needs[name]
                code = glsl(f"buffer B {{ uint v[]; }}; {declarations}", body, extensions)
                expect_error(on_array(code), name)
                assert name in findings, findings


def test_float_atomics_are_refused_where_the_gpu_has_none():
    code = glsl(
        "buffer B { uint v[]; }; shared float s;",
        "v[0] += uint(atomicAdd(s, 1));",
        ["EXT_shader_atomic_float"],
    )
    with on("v3d"):
        expect_error(on_array(code), "shaderSharedFloat32AtomicAdd")


def temporary(read):
    """Copies a frame by way of an image of 32-bit floats."""
    return f"""#version 460
        //gst:pass fill
        //gst:pass drain
        //gst:temp mid/mid_in
        layout(local_size_x = 8) in;
        uniform sampler2D src, mid_in;
        layout(rgba32f) uniform writeonly image2D mid;
        uniform writeonly image2D dst;
        ivec2 at = ivec2(gl_GlobalInvocationID);
        void fill() {{ imageStore(mid, at, texelFetch(src, at, 0)); }}
        void drain() {{ imageStore(dst, at, {read}); }}"""


def test_what_v3d_cannot_do_with_an_image_is_named():
    history = glsl(
        "//gst:bind old=previous-output\n//gst:output 8, 8\n"
        "uniform sampler2D src, old; uniform writeonly image2D dst;",
        "imageStore(dst, at, texelFetch(src, at, 0) + texelFetch(old, at, 0));",
    )
    shared = glsl(
        "uniform sampler2D y, uv; uniform writeonly image2D out_y, out_uv;"
        "void put(writeonly image2D image, ivec2 at, vec4 v) { imageStore(image, at, v); }",
        "put(out_y, at, texelFetch(y, at, 0)); put(out_uv, at, texelFetch(uv, at, 0));",
    )
    item = noise("RGBA")
    with on("v3d"):
        check([Case(shader("fetch.comp", temporary("texelFetch(mid_in, at, 0)")), [item], item)])
        sampled = temporary("texture(mid_in, vec2(at) / 16)")
        expect_error(on_video(sampled, "RGBA"), "'mid_in'", "FILTER_LINEAR", "R32G32B32A32_SFLOAT")
        expect_error(on_video(history, "NV12"), "VK_FORMAT_FEATURE_BLIT_DST_BIT")
        expect_error(on_video(shared, "NV12"), "one function", "WriteWithoutFormat")


def test_the_limits_of_v3d_are_named():
    def with_buffers(count):
        temps = "".join(
            f"//gst:temp t{i} 8\nbuffer T{i} {{ uint t{i}[]; }};\n" for i in range(count - 1)
        )
        body = "".join(f"t{i}[at.x] = 1; v[at.x] += t{i}[at.x];" for i in range(count - 1))
        return glsl(f"buffer B {{ uint v[]; }};\n{temps}", body)

    array = np.arange(8, dtype="u4")
    with on("v3d"):
        check([Case(shader("eight.comp", with_buffers(8)), [array], array + 7)])
        expect_error(on_array(with_buffers(9)), "9 storage buffers", "StorageBuffers")
        copy = glsl("uniform image2D image;", "imageStore(image, at, imageLoad(image, at));")
        expect_error(on_video(copy, "RGBA", 4100), "4096")
        expect_error(
            "fakesrc num-buffers=1 sizetype=fixed sizemax=1073745920 ! "
            "tensor/strided,type=uint8,dims=<1073745920> ! vulkancompute builtin=reduce",
            "maxMemoryAllocationSize",
        )


def any_bits(dtype, count=3000):
    """Every exponent, runs of equal bits as ties have them, and the special values."""
    words = np.frombuffer(rng.bytes(count * dtype.itemsize), f"u{dtype.itemsize}")
    cut = rng.integers(0, 8 * dtype.itemsize, count).astype(words.dtype)
    array = np.concatenate([words, words >> cut << cut, words >> cut, ~(words >> cut)]).view(dtype)
    if dtype.kind != "f":
        return array
    with np.errstate(over="ignore"):
        near = (any_bits(np.dtype("i8"), 500) * 2.0 ** rng.integers(-90, 3, 2000)).astype(dtype)
    return np.concatenate([array, near, np.array([0, -0.0, np.inf, -np.inf, np.nan], dtype)])


def test_every_cast_is_exact_with_and_without_doubles():
    def case(source, target):
        array = any_bits(source)
        return Case(f"builtin=cast params=type={target}", [array], saturated(array, target))

    # Only pairs with a double have other code where the GPU has those.
    pairs = list(itertools.permutations(TYPES, 2))
    for profile, chosen in {"v3d": pairs, "gen9": [p for p in pairs if "f8" in p]}.items():
        with on(profile), np.errstate(invalid="ignore"):
            check(itertools.starmap(case, chosen))


def test_doubles_are_exact_without_64_bit_types():
    array = any_bits(np.dtype("f8"))
    factors = [
        (0.1, -3.0),
        (1.0, 2.0**-1060),
        (-1e-300, 0.0),
        (1.5, -1.5),
        (0.0, 1.0),
        (3e300, 1e308),
    ]
    with np.errstate(all="ignore"), on("v3d"):
        check(
            Case(f"builtin=affine params=scale={a!r},offset={b!r}", [array], array * a + b)
            for a, b in factors
        )


def test_code_without_doubles_must_bind_the_same():
    code = glsl(
        "buffer B { uint v[]; };\n#ifdef GST_NO_FLOAT64\nuniform uint extra;\n#else\n"
        "const uint extra = 1;\n#endif",
        "v[at.x] += extra;",
    )
    expect_error(on_array(code), "other resources", "GST_NO_FLOAT64")


if __name__ == "__main__":
    tap.main()
