"""Users' kernels give NumPy's answer or a remedy, with parts, totals, state and results."""

import gzip
import os
import re
import shlex
from pathlib import Path
from unittest import mock

import numpy as np
import tap
from filtercheck import Case, check
from harness import Gst
from launcher import launch

EXAMPLES = Path(__file__).parent.parent / "examples"
rng = np.random.default_rng(17)
names = (f"k{number}" for number in range(1000))


def wgsl(body, *buffers, head="", size="64"):
    """The settings for a kernel. `i` is its index, and a buffer is "NAME: TYPE"."""
    lines = [
        f"@group(0) @binding({n}) var<storage, read_write> {b};" for n, b in enumerate(buffers)
    ]
    lines += [f"@compute @workgroup_size({size}) fn main(@builtin(global_invocation_id) id: vec3u)"]
    path = Path(f"{next(names)}.wgsl")
    path.write_text("\n".join([head, *lines, f"{{ let i = id.x; {body} }}"]))
    return f"location={path}"


def glsl(text):
    path = Path(f"{next(names)}.comp")
    path.write_text(f"{text}\nlayout(local_size_x = 64) in;")
    return f"location={path}"


FLOATS = "a: array<f32>", "b: array<f32>"
WORDS = "a: array<u32>", "b: array<u32>"


def run(pipeline):
    result = launch(pipeline)
    assert result.returncode == 0, result.stderr.decode()


def refusal(pipeline):
    result = launch(pipeline)
    assert result.returncode, pipeline
    return result.stderr.decode()


def count_parts(array, settings):
    np.save("a.npy", array)
    result = launch(
        f"-v filesrc location=a.npy ! arrayparse part-size=64 ! vulkancompute {settings} ! "
        "multifilesink location=part%d"
    )
    assert result.returncode == 0, result.stderr.decode()
    parts = list(Path().glob("part*"))
    for part in parts:
        part.unlink()
    return len(parts)


def test_only_a_kernel_that_cannot_tell_gets_parts():
    floats, bytes_ = np.ones(64, "f4"), np.ones(256, "u1")
    packed = "b[i] = f32(a[i / 4] >> (i % 4 * 8) & 255);", WORDS[0], FLOATS[1]
    guarded = "buffer A { float a[]; }; void main() { uint i = gl_GlobalInvocationID.x; %s }"
    for array, settings, parts in [
        (floats, wgsl("if i < arrayLength(&a) { b[i] = sqrt(a[i]); }", *FLOATS), 4),
        (floats, glsl(guarded % "if (i >= a.length()) return; a[i] *= 2;"), 4),
        (bytes_, wgsl(*packed), 4),
        (floats, wgsl("b[i] = a[i + 1];", *FLOATS, head="//gst:halo 1"), 4),
        (floats, wgsl("b[i] = a[i + 1];", *FLOATS), 1),
        (floats, wgsl("b[i] = a[i] - a[0];", *FLOATS), 1),
        (floats, wgsl("b[i] = a[i] * f32(i);", *FLOATS), 1),
        (floats, wgsl("b[i] = a[i] / f32(arrayLength(&a));", *FLOATS), 1),
        (floats, wgsl("if i < 9 { b[i] = a[i]; }", *FLOATS), 1),
        (floats, wgsl("b[i] = a[i] * f32(i % 4);", *FLOATS), 1),
        (floats, wgsl("b[i] = a[i / 2];", *FLOATS), 1),
        (floats, glsl(guarded % "if (i > 0 && i < a.length()) a[i] = 0;"), 1),
        (floats, glsl(guarded % "i++; a[i] *= 2;"), 1),
        (bytes_, wgsl("b[i] = a[i];", *WORDS), 1),
    ]:
        assert count_parts(array, settings) == parts, Path(settings.partition("=")[2]).read_text()


def test_atomics_on_floats():
    # Whole numbers add up exactly in any order.
    array = rng.integers(-99, 100, 1000).astype("f4")
    head = """#extension GL_EXT_shader_atomic_float : require
        readonly buffer A { float a[]; }; buffer B { float total; }; shared float own;
        void main() { uint i = gl_GlobalInvocationID.x; float x = i < a.length() ? a[i] : 0;"""
    staged = """bool leads = gl_LocalInvocationIndex == 0; if (leads) own = 0; barrier();
        atomicAdd(own, x); barrier(); if (leads) atomicAdd(total, own);"""
    kernels = [
        glsl(f"{head} atomicAdd(total, x); }}"),
        glsl(f"{head} {staged} }}"),
        wgsl("atomicAdd(&total, a[i]);", FLOATS[0], "total: atomic<f32>"),
    ]
    check([Case(kernel, [array], array.sum(keepdims=True)) for kernel in kernels])


def test_halos_at_any_cut():
    array = rng.integers(0, 1000, (41, 3), "u4")
    padded = np.pad(array, [(2, 2), (0, 0)])
    stencil = wgsl("b[i] = a[i - 6] + 2 * a[i + 6];", *WORDS, head="//gst:halo 2")
    steps = wgsl(
        "if i / 3 >= p.gst_first_row && i / 3 < p.gst_end_row && a[i] < a[i + 3] { "
        "atomicAdd(&n, 1); }",
        WORDS[0],
        "n: atomic<u32>",
        head="//gst:halo 1\n//gst:total\nstruct P { gst_first_row: u32, gst_end_row: u32 }\n"
        "@group(1) @binding(0) var<uniform> p: P;",
    )
    rises = np.uint32([(array[:-1] < array[1:]).sum()])
    for cut in 0, 12, 24, 60, 480:
        check(
            [
                Case(stencil, [array], padded[:-4] + 2 * padded[4:], 0, cut),
                Case(steps, [array], rises, 0, cut),
            ]
        )


def test_a_kernel_knows_its_place_and_the_shapes():
    array = np.zeros((10, 3, 2), "u4")
    facts = "uniform uint gst_offset, gst_total_rows, gst_dim1, gst_dim2, gst_in1_dim1, gst_n_dims;"
    head = f"buffer A {{ uint a[]; }};\n{facts}\n#define i gl_GlobalInvocationID.x\n"
    place = glsl(
        f"//gst:halo 0\n{head}void main() {{ a[i] += gst_offset * gst_dim1 * gst_dim2 + i "
        f"+ 100 * gst_total_rows; }}"
    )
    shapes = glsl(
        f"{head}buffer B {{ uint b[]; }}; buffer C {{ uint c[2]; }};"
        "void main() { c[0] = gst_in1_dim1 + a[0] + b[0]; c[1] = gst_n_dims; }"
    )
    width = glsl(
        "buffer A { uvec2 a[]; }; uniform uint gst_width, gst_height; void main() { "
        "a[gl_GlobalInvocationID.x] += uvec2(gst_width, gst_height); }"
    )
    check(
        [
            Case(place, [array], 1000 + np.arange(60, dtype="u4").reshape(10, 3, 2), 0, 72),
            Case(shapes, [array, np.zeros((2, 7), "u4")], np.uint32([7, 3])),
            Case(width, [array], array + np.uint32([3, 10])),
        ]
    )


def test_dispatches_that_are_plainly_meant():
    array = rng.integers(1, 9, (50, 70), "u4")
    total = np.uint32([array.sum()])
    atomic = "n: array<atomic<u32>>"
    strided = "for (var k = i; k < arrayLength(&a); k += 64) { atomicAdd(&n[0], a[k]); }"
    pairs = "struct P { v: vec2u, w: array<u32, 2> }"
    temp = glsl(
        "//gst:temp t\n//gst:pass one\n//gst:pass two\n"
        "buffer A { uint a[]; }; buffer B { uint b[]; }; buffer T { uint t[]; };\n"
        "#define AT if (gl_GlobalInvocationID.x < 70)\n#define I gl_GlobalInvocationID.y "
        "* 70 + gl_GlobalInvocationID.x\n"
        "void one() { AT t[I] = a[I]; } void two() { AT b[I] = t[I]; }"
    )
    check(
        [
            Case(
                wgsl("atomicAdd(&n[0], a[i]);", WORDS[0], atomic) + " output-dims=1", [array], total
            ),
            Case(wgsl(strided, WORDS[0], atomic) + " output-dims=1", [array], total),
            Case(
                wgsl(
                    "let p = a[i]; atomicAdd(&n[0], p.v.x + p.v.y + p.w[0] + p.w[1]);",
                    "a: array<P>",
                    atomic,
                    head=pairs,
                )
                + " output-dims=1",
                [array],
                total,
            ),
            Case(
                wgsl("if i < 70 { b[id.y * 70 + i] = a[id.y * 70 + i]; }", *WORDS), [array], array
            ),
            Case(temp, [array], array),
        ]
    )


def test_state_lasts_and_an_accumulator_starts_from_zeros():
    np.save("a.npy", np.ones((3, 4), "u4"))
    state = wgsl(
        "if i < 4 { s[i] += a[i]; b[i] = s[i]; }",
        *WORDS,
        "s: array<u32>",
        head="//gst:bind s=state",
    )
    history = wgsl(
        "b[i] = p[i] + a[i];",
        WORDS[0],
        "b: array<u32, 4>",
        "p: array<u32, 4>",
        head="//gst:bind p=previous-output",
    )
    for settings in state, history:
        run(
            f"filesrc location=a.npy ! arrayparse dims=4 ! vulkancompute {settings} ! "
            "arrayenc ! filesink location=out"
        )
        assert np.load("out").tolist() == [1] * 4 + [2] * 4 + [3] * 4


def test_a_count_gives_the_rows():
    array = rng.integers(0, 10, 300, "u4")
    head = "//gst:halo 0\nstruct Found { n: atomic<u32>, items: array<vec2u> }"
    body = "if i < arrayLength(&a) && a[i] < %d { b.items[atomicAdd(&b.n, %d)] = vec2(a[i], 7); }"
    np.save("a.npy", array)
    line = (
        "filesrc location=a.npy ! arrayparse part-size=40 ! vulkancompute %s ! arrayenc ! "
        "filesink location=out"
    )
    run(line % wgsl(body % (2, 1), WORDS[0], "b: Found", head=head))
    assert sorted(np.load("out").tolist()) == sorted([v, 7] for v in array[array < 2])
    assert "has room for 10" in refusal(
        line % wgsl(body % (10, 2), WORDS[0], "b: Found", head=head)
    )


def test_two_outputs():
    points = rng.normal(size=(999, 2)).astype("f4")
    np.save("a.npy", points)
    for cut in 0, 800:
        run(
            f"filesrc location=a.npy ! arrayparse part-size={cut} ! vulkancompute "
            f"location={EXAMPLES}/polar.wgsl ! tee name=t "
            "t. ! queue ! arrayenc ! filesink location=radius "
            "t. ! queue ! gpuresult result=angle ! tee name=u u. ! queue ! arrayenc ! "
            "filesink location=angle "
            "u. ! queue ! vulkancompute builtin=reduce params=op=argmax ! arrayenc ! "
            "filesink location=most"
        )
        np.testing.assert_allclose(np.load("radius"), np.hypot(*points.T), 1e-5)
        np.testing.assert_allclose(np.load("angle"), np.arctan2(*points.T[::-1]), atol=1e-4)
        assert np.load("most") == np.load("angle").argmax()
    line = "filesrc location=a.npy ! arrayparse ! %s gpuresult result=x ! fakesink"
    assert "results: angle" in refusal(line % f"vulkancompute location={EXAMPLES}/polar.wgsl !")
    assert "has no result" in refusal(line % "")


PICTURE = """layout(local_size_x = 8, local_size_y = 8) in;
uniform sampler2D src; uniform writeonly image2D dst; uniform writeonly image2D mask;
layout(r32f) uniform image2D seen; buffer Score { uint bright; };
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec4 colour = texelFetch(src, at, 0);
  float times = imageLoad(seen, at).r + 1;
  imageStore(seen, at, vec4(times));
  imageStore(dst, at, colour);
  imageStore(mask, at, vec4(times / 255));
  atomicAdd(bright, uint(times) * uint(colour.r > 0.5));
}"""


def test_a_picture_with_its_score_its_mask_and_a_state():
    Path("a.comp").write_text(PICTURE)
    pipeline = Gst.parse_launch(
        "videotestsrc pattern=white num-buffers=3 ! "
        "video/x-raw,format=NV12,width=16,height=8,framerate=10/1 ! "
        "vulkancompute location=a.comp bind=mask=result,seen=state post-messages=true ! "
        "videoconvert ! "
        "gpuresult result=mask ! filesink location=masks"
    )
    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.EOS | Gst.MessageType.ERROR
    scores = []
    while (
        message := pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, wanted)
    ).type == Gst.MessageType.ELEMENT:
        fields = message.get_structure()
        scores.append((fields.get_value("timestamp") // Gst.MSECOND, fields.get_value("bright")))
    pipeline.set_state(Gst.State.NULL)
    assert message.type == Gst.MessageType.EOS, message.parse_error()
    assert scores == [(0, 128), (100, 256), (200, 384)]
    assert np.array_equal(np.fromfile("masks", "u1"), np.repeat([1, 2, 3], 16 * 8 * 4))


def heat(field, rate, steps):
    field = field.astype("f8")
    inner = (slice(1, -1),) * field.ndim
    for _ in range(steps):
        around = sum(np.roll(field, side, axis) for axis in range(field.ndim) for side in (-1, 1))
        field[inner] += rate * (around - 2 * field.ndim * field)[inner]
    return field.astype("f4")


def test_heat_equations():
    plate, block = (1 + rng.random(shape, "f4") for shape in [(45, 70), (19, 21, 23)])
    check(
        [
            Case(f"location={EXAMPLES}/heat-2d.wgsl", [plate], heat(plate, 0.2, 1000), 1e-4, 100),
            Case(f"location={EXAMPLES}/heat-3d.comp", [block], heat(block, 0.1, 1000), 1e-4),
            Case(f"location={EXAMPLES}/heat-3d.comp params=steps=0", [block], block),
            Case(
                glsl(
                    "//gst:repeat 4\nbuffer A { float a[]; }; uniform float gst_pass; "
                    "void main() { a[gl_GlobalInvocationID.x] += gst_pass; }"
                ),
                [plate],
                plate + 6,
                1e-6,
            ),
        ]
    )


def test_fastq():
    def record(number):
        sequence = bytes(rng.choice(list(b"ACGTN"), rng.integers(1, 200)).astype("u1"))
        sequence += b"GATGATTACA" * (number % 37 == 0)
        quality = bytes(rng.choice(list(b"@+ACGT#"), len(sequence)).astype("u1"))
        return b"@GATTACA%d\n%s\n+\n%s\n" % (number, sequence, quality)

    records = [record(number) for number in range(1500)]
    sequences = [item.split()[1] for item in records]
    Path("reads.gz").write_bytes(gzip.compress(b"".join(records)))
    for cut, bridge in (
        (0, ""),
        (9999, ""),
        (50_001, "cudatovulkan !" * bool(Gst.ElementFactory.find("cudatovulkan"))),
    ):
        start = (
            "filesrc location=reads.gz ! gpudecompress ! arrayparse lines-per-record=4 "
            f"part-size={cut} ! {bridge} vulkancompute"
        )
        run(
            f"{start} location={EXAMPLES}/fastq-bases.comp ! arrayenc ! filesink location=bases "
            f"{start} location={EXAMPLES}/fastq-match.comp ! vulkancompute "
            "builtin=compact ! filesink location=matches"
        )
        assert np.load("bases").tolist() == [b"".join(sequences).count(base) for base in b"ACGT"]
        assert Path("matches").read_bytes() == b"".join(
            r for r, s in zip(records, sequences, strict=True) if b"GATTACA" in s
        )


def test_inputs_stay_in_step():
    rows = np.arange(500, dtype="f4")
    rows.repeat(3).tofile("a")
    rows.repeat(4).tofile("b")
    settings = wgsl(
        "c[i] = a[3 * i] + b[4 * i];", *FLOATS, "c: array<f32>", head="//gst:output height"
    )
    run(
        f"vulkancomputemulti name=m {settings} ! arrayenc ! filesink location=out "
        "filesrc location=a ! arrayparse type=float32 dims=0,3 part-size=100 ! m.sink_0 "
        "filesrc location=b ! arrayparse type=float32 dims=0,4 part-size=100 ! m.sink_1"
    )
    assert np.array_equal(np.load("out"), 2 * rows)


def test_types_are_checked_and_kept():
    records = np.array([(7, 1.5, 2.5)], [("id", "u4"), ("x", "f4"), ("y", "f4")])
    halves = wgsl("b[i] = unpack2x16float(a[i / 2])[i % 2];", WORDS[0], FLOATS[1])
    same = wgsl("a[i].id += 0;", "a: array<P>", head="struct P { id: u32, x: f32, y: f32 }")
    check([Case(halves, [np.float16([1, 2.5, 3])], np.float32([1, 2.5, 3]))])
    np.save("a.npy", records)
    line = (
        "filesrc location=a.npy ! arrayparse ! vulkancompute %s ! arrayenc ! filesink location=out"
    )
    run(line % same)
    assert np.load("out").dtype == records.dtype
    for members in "x: f32, id: u32, y: f32", "id: u32, y: f32, x: f32", "n: f32, m: u32, y: f32":
        settings = wgsl("a[i].y += 1;", "a: array<P>", head=f"struct P {{ {members} }}")
        assert "declared otherwise" in refusal(line % settings)

    (np.float32([1.5, -3e30]).view("u4") >> 16).astype("u2").tofile("brain")
    run(
        "filesrc location=brain ! arrayparse type=bfloat16 ! vulkancompute builtin=cast "
        "! arrayenc ! filesink location=out"
    )
    np.testing.assert_allclose(np.load("out"), [1.5, -3e30], 2**-7)


def test_the_log_has_each_pass():
    np.save("a.npy", np.ones(20_000, "u4"))
    with mock.patch.dict(os.environ, GST_DEBUG="gputime:6"):
        log = launch(
            "filesrc location=a.npy ! arrayparse ! vulkancompute builtin=scan ! fakesink"
        ).stderr.decode()
    passes = re.findall(r"pass (\w+): (\d+)x1x1 workgroups, [\d.]+ us", log)
    assert passes == [("gather", "3"), ("carry", "1"), ("spread", "3")], log


def test_the_port_from_cuda():
    array = rng.integers(0, 1000, (37, 1000), "u4")
    check([Case(f"location={EXAMPLES}/row-sums.wgsl", [array], array.sum(1, "u4"), 0, 12_000)])


def test_mistakes_are_named():
    np.save("a.npy", np.ones(64, "f4"))
    one = "b: array<f32, 1>"
    for settings, cause in [
        (wgsl("b[i] += a[i];", *FLOATS, head="//gst:total"), "needs a size"),
        (wgsl("b[0] = a[0];", FLOATS[0], one, head="//gst:halo 0"), "Add //gst:total"),
        (wgsl("b[0] = a[0];", FLOATS[0], one, head="//gst:repeat 2"), "same type, format and size"),
        (
            wgsl("b[i] = a[i]; c[0] = 1;", *FLOATS, "c: array<f32, 1>", head="//gst:halo 0"),
            "once for each part",
        ),
        (
            wgsl("b[i] = a[i];", *FLOATS, head="//gst:require n_dims == 2 -- give a matrix"),
            "give a matrix",
        ),
    ]:
        line = (
            "filesrc location=a.npy ! arrayparse part-size=64 ! vulkancompute "
            f"{shlex.quote(settings)} ! fakesink"
        )
        assert cause in refusal(line), cause


if __name__ == "__main__":
    tap.main()
