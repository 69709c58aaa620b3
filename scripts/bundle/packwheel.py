"""Packs the Python package with a GStreamer of its own, into a wheel that needs only a GPU driver.

A process may have the system's GLib and GStreamer too, as PyGObject and OpenCV load them. So each
library gets a name of its own, and so does each of its symbols.
"""

import argparse
import platform
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import archive
import elf
import licences
from archive import Files
from pack import SOURCE, entries, gstreamer_path, introspect

PREFIX = "gpubridge_"
# GPU drivers load these by name, so they keep theirs: see python/gpubridge/_libraries.py.
DRIVER_LIBRARY = re.compile(r"lib(vulkan|E?GL|OpenGL|X|xcb|wayland|drm|gbm)")
LOADED_BY_DRIVERS = ("libEGL.so.1", "libX11.so.6", "libXext.so.6")
# Debian's GLib names it and uses none of it. It is part of GCC.
UNUSED = "libatomic.so.1"
OWN_PLUGINS = ("array", "decompress", "vulkan")
FOLDERS = ("lib", "lib/driver")


def own_binaries(build: Path) -> Files:
    """By their path in the package."""
    built = [Path(name) for target in introspect(build, "targets") for name in target["filename"]]
    by_name = {path.name: path for path in built}
    names = {f"lib/gstreamer-1.0/libgstgpubridge{name}.so" for name in OWN_PLUGINS}
    return {name: by_name[Path(name).name] for name in [*names, "_native.abi3.so"]}


def private_name(soname: str) -> str:
    return f"lib{PREFIX}{soname.removeprefix('lib')}"


def defined_symbols(libraries: list[Path]) -> set[str]:
    listing = elf.output_of("nm", "--dynamic", "--defined-only", *libraries)
    return set(re.findall(r"^\w+ [^A] ([A-Za-z]\w*|_g\w*)", listing, re.MULTILINE))


def patch(binary: Path, package: Path, renamed: Files, symbols: Path) -> None:
    """One change a run, since patchelf does not combine them all."""
    up = "$ORIGIN" + "/.." * (len(binary.relative_to(package).parts) - 1)
    needed = elf.output_of("patchelf", "--print-needed", binary).split()
    replacements = [
        word
        for name in needed
        if name in renamed
        for word in ("--replace-needed", name, private_name(name))
    ]
    changes = [["--set-rpath", ":".join(f"{up}/{folder}" for folder in FOLDERS)]]
    if binary.parent.name != "driver":
        changes += [["--rename-dynamic-symbols", str(symbols)], replacements]
    if UNUSED in needed:
        changes.append(["--remove-needed", UNUSED])
    if binary.parent.name == "lib":
        changes.append(["--set-soname", binary.name])
    for change in filter(None, changes):
        subprocess.run(["patchelf", *change, binary], check=True)


def add_binaries(build: Path, package: Path, symbols: Path) -> list[Path]:
    """Returns those that come from the system."""
    files = own_binaries(build)
    for name in entries("wheel-plugins.txt"):
        files[f"lib/stock/libgst{name}.so"] = gstreamer_path("pluginsdir") / f"libgst{name}.so"
    libraries = elf.libraries_of(list(files.values()), (*elf.SYSTEM, str(build)))
    shared = {name: gstreamer_path("libdir") / name for name in LOADED_BY_DRIVERS}
    shared |= {name: path for name, path in libraries.items() if DRIVER_LIBRARY.match(name)}
    shared |= elf.libraries_of(list(shared.values()))
    renamed = {name: path for name, path in libraries.items() if name not in {*shared, UNUSED}}

    names = defined_symbols(list(renamed.values()))
    names -= defined_symbols([gstreamer_path("libdir") / "libc.so.6"])
    symbols.write_text("".join(f"{name} {PREFIX}{name}\n" for name in names), encoding="utf-8")
    files |= {f"lib/{private_name(name)}": path for name, path in renamed.items()}
    files |= {f"lib/driver/{name}": path for name, path in shared.items()}
    for name, path in files.items():
        if versions := elf.too_new_for_host(path):
            raise SystemExit(f"wheel: {path} needs {' '.join(versions)}. Pack on Debian 13.")
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_bytes(archive.contents(path))
        patch(package / name, package, renamed, symbols)
    return [path for path in files.values() if not path.is_relative_to(build)]


def write_metadata(version: str, folder: Path) -> None:
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    glibc = "_".join(map(str, elf.HOST_VERSIONS["GLIBC"]))
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {version}\n"
        f"Summary: {project['description']}\nRequires-Python: {project['requires-python']}\n"
        f"License: {project['license']}, with libraries under the licences in licenses/NOTICE\n"
        + "".join(f"Requires-Dist: {each}\n" for each in project["dependencies"]),
        encoding="utf-8",
    )
    (folder / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: gst-gpubridge\nRoot-Is-Purelib: false\n"
        f"Tag: cp311-abi3-manylinux_{glibc}_{platform.machine()}\n",
        encoding="utf-8",
    )


def pack(build: Path, work: Path, output: Path) -> None:
    version = introspect(build, "projectinfo")["version"]
    package, info = work / "wheel/gpubridge", work / f"wheel/gpubridge-{version}.dist-info"
    info.mkdir(parents=True)
    others = add_binaries(build, package, work / "symbols")
    for path in (SOURCE / "python/gpubridge").iterdir():
        if path.suffix in (".py", ".pyi", ".typed"):
            (package / path.name).write_bytes(path.read_bytes())
    licences.write(others, SOURCE, info / "licenses")
    write_metadata(version, info)
    subprocess.run([sys.executable, "-m", "wheel", "pack", "-d", output, info.parent], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("--build", "output"):
        parser.add_argument(argument, type=Path)
    args = parser.parse_args()
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as work:
            pack(args.build, Path(work), args.output)
    except OSError as error:
        raise SystemExit(f"wheel: {error}") from None


if __name__ == "__main__":
    main()
