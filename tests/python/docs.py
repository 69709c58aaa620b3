"""Runs the gst-launch-1.0 examples of the README and docs/, a page at a time in one folder.

A shader listed on a page is saved under the name that the next example asks for, and the gallery
gets the inputs that it shows. NVDEC and windows give way to stand-ins. What still cannot run here
has its elements and properties checked, and is reported as skipped.
"""

import os
import re
import runpy
import shlex
import shutil
import string
import subprocess
import sys
import tempfile
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

SOURCE = Path(os.environ["GPUBRIDGE_TEST_DATA"])
LEAST_RUN, MOST_SKIPPED = 45, 7
LAUNCH = "gst-launch-1.0"
LANGUAGES = {"glsl": ".comp", "wgsl": ".wgsl"}
STAND_INS = {
    r"(^| )# .*": "",
    r"^(\./dev run( --test-driver)?|\./run) ": "",
    r"\bnvh264dec\b": "avdec_h264 ! cudaupload",
    r"\b(autovideosink|vulkansink)\b": "fakesink",
    r"\bvideotestsrc\b(?![^!]*num-buffers)": "videotestsrc num-buffers=2",
    LAUNCH: f"{LAUNCH} --no-fault",
}
# Only examples made of these run, so none installs anything or reaches a device or a network.
PROGRAMS = {LAUNCH, "bgzip", "gzip", "lz4", "python3", "seq", "zstd"}
ENDPOINTS = re.compile(r"(file|multifile|fd|fake|videotest|cudapattern)(src|sink)")
NEEDS_NVIDIA = re.compile(r"nv\w+|cuda(convert|scale|convertscale|compositor)")


def commands(script):
    lines = shlex.shlex(script.replace("\\\n", " "), posix=True, punctuation_chars="\n|;>")
    lines.whitespace, lines.whitespace_split, lines.commenters = " \t", True, ""
    words = []
    for word in [*lines, "\n"]:
        if word.strip("\n|;"):
            words.append(word)
        elif words:
            yield words
            words = []


def elements(command):
    """Each element of a gst-launch-1.0 command, as its name and its properties."""
    found = []
    for word in command[1 : command.index(">") if ">" in command else None]:
        if re.fullmatch(r"[a-z]\w+", word):
            found.append((word, {}))
        elif re.match(r"[\w:-]+=", word) and found:
            found[-1][1].update([word.split("=", 1)])
    return found


def check_element(name, properties):
    """Returns why the element keeps an example from running, if it does."""
    if not Gst.ElementFactory.find(name):
        assert NEEDS_NVIDIA.fullmatch(name), f"there is no element {name}"
        return f"{name} needs an NVIDIA GPU"
    element = Gst.ElementFactory.make(name)
    for key in properties:
        assert "::" in key or element.find_property(key), f"{name} has no property {key}"
    if name.endswith(("src", "sink")) and not ENDPOINTS.fullmatch(name):
        return f"{name} reaches outside"
    return None


def supply_files(script, listings):
    """Makes the files that `script` reads. Returns the name of one that it cannot make, if any."""
    for name in re.findall(r"[\w./-]+\.(?:comp|wgsl)\b", script):
        path = Path(name)
        if path.suffix in listings and not (SOURCE / path).exists():
            path.write_text(listings.pop(path.suffix))
        elif name == "my.comp" and not path.exists():
            shutil.copy(SOURCE / "scripts/demo.comp", path)
        elif not path.exists():
            return name
    for name in re.findall(r"(?:\bfilesrc location=|file:)([\w./-]+)", script):
        clip = Path(os.environ.get("GPUBRIDGE_CLIPS", "")) / (
            "recording.mp4" if "sound" in name else "h264-360p.mp4"
        )
        if not Path(name).exists() and name.endswith(".mp4") and clip.exists():
            shutil.copy(clip, name)
        made_here = script.index(name) < script.index(LAUNCH) or script.count(name) > 1
        if not Path(name).exists() and not made_here:
            return name
    return None


def run_example(script, listings):
    """Returns why the example was only checked, or None if it ran."""
    for pattern, stand_in in STAND_INS.items():
        script = re.sub(pattern, stand_in, script, flags=re.MULTILINE)
    reasons = ["it is a fragment" if "..." in script else None]
    for command in commands(script):
        if command[0] == LAUNCH:
            reasons += [check_element(*element) for element in elements(command)]
        elif command[0] not in PROGRAMS:
            reasons.append(f"it runs {command[0]}")
    if missing := supply_files(script, listings):
        reasons.append(f"it reads the user's {missing}")
    if any(reasons):
        return next(filter(None, reasons))
    result = subprocess.run(
        ["timeout", "300", "bash", "-eo", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    messages = "".join(re.findall(r"Validation Error.*\n.*\n", result.stdout))
    assert result.returncode == 0, f"exit status {result.returncode}\n{messages}{result.stderr}"
    return None


def expand(script, variables):
    """Applies NAME=VALUE lines, which hold for the rest of the page."""
    assignment = re.compile(r"^(\w+)=(\S+)$", re.MULTILINE)
    variables.update(assignment.findall(script))
    return string.Template(assignment.sub("", script)).safe_substitute(variables)


def check_page(page):
    """Yields a TAP verdict for each example."""
    for name in ("scripts", "shaders", "tests"):
        Path(name).symlink_to(SOURCE / name)
    if page.name in ("effects.md", "filters.md"):
        runpy.run_path(str(SOURCE / "scripts/gallery.py"))["write_inputs"]()
    text, listings, variables = page.read_text(), {}, {}
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        language, code = block.groups()
        if language in LANGUAGES:
            listings[LANGUAGES[language]] = code
        elif language == "sh" and LAUNCH in code:
            line = text.count("\n", 0, block.start()) + 1
            place = f"{page.relative_to(SOURCE)}:{line}"
            try:
                reason = run_example(expand(code, variables), listings)
                yield "ok", f"{place} # SKIP {reason}" if reason else place
            except AssertionError as error:
                print(f"{place}: {error}", file=sys.stderr)
                yield "not ok", place


def check_counts(verdicts):
    """A pattern that stops matching, or a reason to skip that always holds, must not pass."""
    n_run = sum(verdict == "ok" and "# SKIP" not in name for verdict, name in verdicts)
    n_skipped = sum("# SKIP" in name for _, name in verdicts)
    name = f"{n_run} examples ran (least {LEAST_RUN}), {n_skipped} did not (most {MOST_SKIPPED})"
    return "ok" if n_run >= LEAST_RUN and n_skipped <= MOST_SKIPPED else "not ok", name


def check_manual():
    verdicts = []
    for page in sorted([*SOURCE.glob("README.md"), *SOURCE.glob("docs/**/*.md")]):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for verdict in check_page(page):
                verdicts.append(verdict)
                yield verdict
    yield check_counts(verdicts)


def main():
    Gst.init([])
    verdicts = []
    for verdict, name in check_manual():
        verdicts.append(verdict)
        print(verdict, len(verdicts), name, flush=True)
    print(f"1..{len(verdicts)}")
    sys.exit("not ok" in verdicts)


if __name__ == "__main__":
    main()
