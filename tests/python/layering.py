"""scripts/layers.py on small trees that keep or break each of its rules."""

import subprocess
import sys
import tempfile
from pathlib import Path

import tap

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/layers.py"
INTERNAL = "gst/gpubridge/internal"
API = "void gst_gpu_run (void);"


def check(files, *paths):
    """What the script says about a tree."""
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        command = [sys.executable, SCRIPT, "--root", root, *paths]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (bool(result.stdout), ""), result
    return result.stdout


def refused(pairs):
    """Those of the pairs of folders in which the first may not include from the second."""
    files = {}
    for n, (user, used) in enumerate(pairs):
        files |= {f"{user}/a{n}.c": f'#include "{used}/b{n}.h"\n', f"{used}/b{n}.h": API}
    report = check(files)
    return [pair for n, pair in enumerate(pairs) if f"/a{n}.c:1: includes" in report]


def function(name, body="", storage=""):
    return f"{storage}void\n{name} (void)\n{{\n  {body}\n}}\n"


def test_a_layer_includes_only_from_those_below():
    core = [f"{INTERNAL}/{name}" for name in ("util", "format", "vk", "cuda", "memory", "element")]
    for chain in (
        [*core, "gst/gpubridge", "tools"],
        [f"{INTERNAL}/vk", f"{INTERNAL}/compute", f"{INTERNAL}/memory", "gst/array"],
        ["ext/vulkan/spirv", "ext/vulkan/shader", "ext/vulkan/filter", "ext/vulkan"],
        ["ext/decompress/container", "ext/decompress/cpu", "ext/decompress"],
    ):
        pairs = [(user, used) for user in chain for used in chain]
        assert refused(pairs) == [(a, b) for a, b in pairs if chain.index(a) < chain.index(b)]


def test_neighbours_do_not_include_each_other():
    pairs = [
        (f"{INTERNAL}/cuda", f"{INTERNAL}/compute"),
        ("ext/decompress/vulkan", "ext/decompress/nvcomp"),
        ("ext/decompress/vulkan", "ext/vulkan/spirv"),
        ("gst/array", "ext/cuda"),
        ("gst/array", "gst/gpubridge"),
    ]
    pairs += [(b, a) for a, b in pairs]
    assert refused(pairs) == pairs


def test_every_spelling_of_an_include_counts():
    for name in ('"../vk/b.h"', '"vk/b.h"', '"b.h"', f"<{INTERNAL}/vk/b.h>"):
        assert check({f"{INTERNAL}/util/a.c": f"# include {name}", f"{INTERNAL}/vk/b.h": ""}), name
    assert not check({f"{INTERNAL}/util/a.c": "#include <b.h>", f"{INTERNAL}/vk/b.h": ""})


def test_any_layer_may_include_the_public_types():
    def check_with(name, text):
        header = f"gst/gpubridge/{name}"
        return check({f"{INTERNAL}/util/a.c": f"#include <{header}>", header: text})

    assert not check_with("gstgpuerror.h", API)
    assert not check_with("gstgputypes.h", "typedef int GstGpuNumber;")
    assert check_with("gstgpucontext.h", API)
    assert check_with("gpubridge.h", "")


def test_a_file_needs_a_layer():
    assert "no layer" in check({f"{INTERNAL}/a.c": ""})
    assert "no layer" in check({"ext/vulkan/other/a.c": ""})


def test_a_circle_goes_through_sources_and_headers():
    files = {f"ext/x/{name}.h": "" for name in "abc"}
    files |= {"ext/x/a.c": '#include "a.h"\n#include "b.h"', "ext/x/b.h": '#include "c.h"'}
    assert not check(files)
    report = check(files | {"ext/x/c.c": '#include "a.h"'})
    assert report.count("circle") == 1 and "ext/x/a.c:2: includes ext/x/b.h" in report


def test_a_shared_header_hides_no_circle():
    def check_with(b):
        a = function("a_run", "b_run ();") + "const Table a_table = { 0 };\n"
        return check({"ext/x/all.h": "void a_run (void);", "ext/x/a.c": a, "ext/x/b.c": b})

    assert "uses a_run of ext/x/a.c" in check_with(function("b_run", "a_run ();"))
    assert "uses a_table of ext/x/a.c" in check_with(function("b_run", "f (&a_table);"))
    assert not check_with(function("b_run", '/* a_run () */ f ("a_run", self->a_run);'))
    assert not check_with(function("a_run", storage="static ") + function("b_run", "a_run ();"))


def test_only_the_table_of_methods_tests_for_cuda():
    assert not check({f"{INTERNAL}/memory/methods.c": "#ifdef HAVE_CUDA"})
    for path in (f"{INTERNAL}/memory/methods.h", "gst/array/a.c", "tools/a.c"):
        assert f"{path}:2: HAVE_CUDA" in check({path: "\n#if defined(HAVE_CUDA)"})


def test_paths_narrow_the_report():
    files = {"ext/x/a.c": "HAVE_CUDA", "ext/y/a.c": ""}
    assert check(files, "ext/x") and not check(files, "ext/y/a.c")


if __name__ == "__main__":
    tap.main()
