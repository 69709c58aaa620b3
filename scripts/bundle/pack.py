"""Packs the build, and all that it needs of GStreamer, into relocatable archives."""

import argparse
import json
import re
import shutil
from pathlib import Path
from typing import Any

import archive
import elf
import ffmpeg
import jobs
from archive import TOP_FOLDER, Files

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
FFMPEG_PEER = "build/tests/benchmarks/ffmpeg/ffmpeg-peer"
# What is large and seldom needed goes into a second archive.
EXTRAS = (FFMPEG_PEER, "build/ext/wgpu/", "usr/share/datasets/")


def entries(name: str) -> list[str]:
    return re.sub("#.*", "", (HERE / name).read_text(encoding="utf-8")).split()


def introspect(build: Path, topic: str) -> Any:
    return json.loads((build / "meson-info" / f"intro-{topic}.json").read_text(encoding="utf-8"))


def gstreamer_path(variable: str) -> Path:
    return Path(elf.output_of("pkg-config", f"--variable={variable}", "gstreamer-1.0").strip())


def stock_files() -> Files:
    """The files that plugins.txt and files.txt name."""
    files = {
        f"usr/plugins/libgst{name}.so": gstreamer_path("pluginsdir") / f"libgst{name}.so"
        for name in entries("plugins.txt")
    }
    files["usr/bin/gst-plugin-scanner"] = gstreamer_path("pluginscannerdir") / "gst-plugin-scanner"
    for name in entries("files.txt"):
        if name.startswith("/"):
            files[name[1:]] = Path(name)
        elif ".so" in name:
            files[f"usr/lib/{name}"] = gstreamer_path("libdir") / name
        else:
            files[f"usr/bin/{name}"] = Path(shutil.which(name) or name)
    for path in files.values():
        if not path.is_file():
            raise SystemExit(f"bundle: {path} is listed in {HERE} but not installed")
    return files


def built_files(build: Path) -> Files:
    """Programs, libraries and generated data, at the same place in the tree so that rpaths hold."""
    suites = introspect(build, "tests")
    left_behind = {Path(job["cmd"][0]) for job in suites}
    left_behind -= {Path(job["cmd"][0]) for job in suites if jobs.needs_program(job)}
    files = {}
    for target in introspect(build, "targets"):
        for path in map(Path, target["filename"]):
            name = str(path.relative_to(build))
            unused = path in left_behind or path.suffix in {".a", ".c", ".h", ".gir", ".typelib"}
            if path.is_file() and not unused and not jobs.NOT_FOR_GPU_HOST.search(name):
                for alias in path.parent.glob(path.name.partition(".so")[0] + ".so.*"):
                    if alias.is_symlink():
                        files[f"build/{alias.relative_to(build)}"] = alias
                files[f"build/{name}"] = path
    return files


def source_files() -> Files:
    """What tests and examples read from the checkout."""
    return {
        f"src/{path.relative_to(SOURCE)}": path
        for folder in ("shaders", "tests")
        for path in (SOURCE / folder).rglob("*")
        if path.is_file() and not {"fakecuda", "__pycache__"} & set(path.relative_to(SOURCE).parts)
    }


def settings(build: Path, clips: Path, built: Files) -> str:
    """The shell code that tells `run` what this bundle holds."""
    relocate = jobs.Relocator(
        {build: "build", SOURCE: "src", clips: "clips", Path("/usr/share"): "usr/share"}
    )
    shared = {path for path in built.values() if ".so" in path.suffixes}
    plugins = {path.parent for path in shared if elf.is_gstreamer_plugin(path)}
    libraries = {path.parent for path in shared} - plugins
    programs = {
        path.parent for path in built.values() if ".so" not in path.name and elf.is_elf(path)
    }
    lines = [
        f"{name}={relocate(':'.join(sorted(map(str, dirs))))}\n"
        for name, dirs in (("plugins", plugins), ("libraries", libraries), ("programs", programs))
    ]
    for kind, topic in (("test", "tests"), ("bench", "benchmarks")):
        bundled = [job for job in introspect(build, topic) if jobs.is_bundled(job)]
        lines.append(jobs.table(kind, bundled, build, relocate))
    return "".join(lines)


def linked_libraries(files: Files, present: Files) -> Files:
    """The system libraries that `files` need and `present` lacks."""
    binaries = [path for name, path in files.items() if name != FFMPEG_PEER and elf.is_elf(path)]
    needed = {f"usr/lib/{name}": path for name, path in elf.libraries_of(binaries).items()}
    return {name: path for name, path in needed.items() if name not in present}


def ffmpeg_files(program: Path, present: Files) -> Files:
    """They go where only that program's rpath leads, so that no other meets a stand-in."""
    bundled = {Path(name).name for name in present}
    libraries = ffmpeg.libraries_for(program, bundled, program.with_name("stand-ins"))
    return {f"{Path(FFMPEG_PEER).parent}/lib/{name}": path for name, path in libraries.items()}


def take_extras(files: Files) -> Files:
    return {name: files.pop(name) for name in list(files) if name.startswith(EXTRAS)}


def pack(build: Path, clips: Path, cache: Path, output: Path) -> None:
    stock, built = stock_files(), built_files(build)
    table = build / "bundle-contents.sh"
    table.write_text(settings(build, clips, built), encoding="utf-8")
    extra_stock, extra_built = take_extras(stock), take_extras(built)

    stock |= linked_libraries(stock, {})
    more = linked_libraries(built, stock) | {f"clips/{clip.name}": clip for clip in clips.iterdir()}
    built |= source_files() | {"run": HERE / "run", "contents.sh": table}
    built["LICENSE"] = SOURCE / "LICENSE"
    main_archive = output / f"{TOP_FOLDER}.tar.xz"
    size = archive.write(main_archive, built, [stock, more], cache)
    print(f"{main_archive}: {size / 1e6:.1f} MB")

    extra_stock |= linked_libraries(extra_built, stock | more)
    if program := extra_built.get(FFMPEG_PEER):
        for name, path in ffmpeg_files(program, stock | more | extra_stock).items():
            (extra_built if path.is_relative_to(build) else extra_stock)[name] = path
    extras_archive = output / f"{TOP_FOLDER}-extras.tar.xz"
    size = archive.write(extras_archive, extra_built, [extra_stock], cache)
    print(f"{extras_archive}: {size / 1e6:.1f} MB, optional; unpack it in the same place")
    print(f"On the GPU host: tar -xf {main_archive.name} && cd {TOP_FOLDER} && ./run test")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("--build", "--clips", "--cache", "output"):
        parser.add_argument(argument, type=Path)
    args = parser.parse_args()
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        pack(args.build, args.clips, args.cache, args.output)
    except OSError as error:
        raise SystemExit(f"bundle: {error}") from None


if __name__ == "__main__":
    main()
