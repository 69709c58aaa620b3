#!/usr/bin/env python3
"""Checks the product's C source against its layers, and for circles between modules.

A module is a .c file with the .h of the same name. It uses the headers that it includes, and the
files that define the functions and variables that it names, whichever header declares those.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CORE = "gst/gpubridge"
# Folders from the lowest layer up. Those in one string do not use each other, and "." is the top
# folder's own files. A plugin that is not listed is one layer.
LAYERS = {
    f"{CORE}/internal": ["util", "format", "vk", "cuda compute", "memory", "element"],
    "ext/vulkan": ["spirv", "shader", "filter", "preprocess", "."],
    "ext/decompress": ["container", "cpu vulkan nvcomp", "."],
}
# What a part may use besides the core's internals. ext/wgsl is a library, not a plugin.
ALSO_USES = {"tools": CORE, "python": CORE, "ext/vulkan": "ext/wgsl"}
# Any layer may include these public headers for their types, and any that declares no function.
TYPE_HEADERS = {
    f"{CORE}/gstgpu{name}.h" for name in ("arrayinfo", "batchmeta", "error", "syncmeta", "types")
}
MAY_TEST_FOR_CUDA = f"{CORE}/internal/memory/methods.c"

COMMENT_OR_TEXT = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S
)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">]+)', re.M)
NAME = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
# These rely on clang-format, which starts a line with the name of a function that it defines.
DEFINITION = re.compile(
    r"^(?P<type>\w[^\n;(){}=]*)\n(?P<function>\w+) \([^;{}]*\)\n\{"
    r"|^(?!static|extern|typedef)\w[\w *]*[ *](?P<variable>\w+)(?:\[\w*\])* =",
    re.M,
)


@dataclass(frozen=True)
class Use:
    user: str
    line: int
    used: str
    how: str

    def __str__(self) -> str:
        return f"{self.user}:{self.line}: {self.how}"


def part_of(path: str) -> str:
    """The library, plugin or tool that holds a file."""
    if path.startswith(f"{CORE}/internal/"):
        return f"{CORE}/internal"
    return "/".join(path.split("/")[: 1 if path.startswith(("tools/", "python/")) else 2])


def layer_of(path: str) -> tuple[int, str] | None:
    """A file's height within its part, and its folder there."""
    part = part_of(path)
    if part not in LAYERS:
        return 0, "."
    inside = Path(path).relative_to(part).parts
    folder = inside[0] if len(inside) > 1 else "."
    return next(((n, folder) for n, row in enumerate(LAYERS[part]) if folder in row.split()), None)


def module_of(path: str) -> str:
    return path[: -len(".c")]


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def find_header(user: str, name: str, quoted: bool, sources: dict[str, str]) -> str | None:
    """The product's file that an include means: a quoted one may be in any include folder."""
    folders = [*Path(user).parents] if quoted else [Path()]
    exact = [os.path.normpath(folder / name) for folder in folders]
    elsewhere = [path for path in sources if quoted and path.endswith(f"/{name}")]
    elsewhere.sort(key=lambda path: part_of(path) != part_of(user))
    return next((path for path in exact + elsewhere if path in sources), None)


def holds_types(header: str, text: str) -> bool:
    has_functions = re.search(r"\bgst_\w+ \(", text) or header == f"{CORE}/gpubridge.h"
    return header in TYPE_HEADERS or (part_of(header) == CORE and not has_functions)


def includes(sources: dict[str, str]) -> Iterator[Use]:
    for user, text in sources.items():
        for match in INCLUDE.finditer(text):
            used = find_header(user, match[2], match[1] == '"', sources)
            if used and not holds_types(used, sources[used]):
                yield Use(user, line_at(text, match.start()), used, f"includes {used}")


def references(sources: dict[str, str]) -> Iterator[Use]:
    code = {
        path: COMMENT_OR_TEXT.sub(lambda match: "\n" * match[0].count("\n"), text)
        for path, text in sources.items()
        if path.endswith(".c")
    }
    own: dict[str, set[str]] = {path: set() for path in code}
    homes: dict[str, list[str]] = {}
    for path, text in code.items():
        for match in DEFINITION.finditer(text):
            name = match["function"] or match["variable"]
            own[path].add(name)
            if "static" not in (match["type"] or "").split():
                homes.setdefault(name, []).append(path)
    for user, text in code.items():
        for match in NAME.finditer(text):
            for used in [] if match[0] in own[user] else homes.get(match[0], []):
                # Plugins export nothing, so another's name is a namesake.
                if part_of(used) == part_of(user) or used.startswith(f"{CORE}/"):
                    yield Use(
                        user, line_at(text, match.start()), used, f"uses {match[0]} of {used}"
                    )


def is_allowed(use: Use) -> bool:
    part, used_part = part_of(use.user), part_of(use.used)
    if part != used_part:
        is_type = f"{module_of(use.used)}.h" in TYPE_HEADERS
        return is_type or used_part in (f"{CORE}/internal", ALSO_USES.get(part))
    layer, used_layer = layer_of(use.user), layer_of(use.used)
    return not layer or not used_layer or layer == used_layer or used_layer[0] < layer[0]


def shortest_circle(start: str, uses: dict[str, list[Use]]) -> list[Use]:
    ways: list[list[Use]] = [[use] for use in uses[start]]
    seen = set()
    for way in ways:
        end = module_of(way[-1].used)
        if end == start:
            return way
        if end not in seen:
            seen.add(end)
            ways += [[*way, use] for use in uses.get(end, [])]
    return []


def circles(all_uses: list[Use]) -> Iterator[list[Use]]:
    """Enough circles to name every module that is in one."""
    uses: dict[str, list[Use]] = {}
    for use in all_uses:
        if module_of(use.user) != module_of(use.used):
            uses.setdefault(module_of(use.user), []).append(use)
    named: set[str] = set()
    for circle in sorted((shortest_circle(module, uses) for module in uses), key=len):
        if modules := {module_of(use.user) for use in circle} - named:
            named |= modules
            yield circle


def faults(sources: dict[str, str]) -> Iterator[tuple[list[str], str]]:
    """Each fault, with the files that it concerns."""
    for path, text in sources.items():
        if not layer_of(path):
            folders = " ".join(LAYERS[part_of(path)]).removesuffix(" .").replace(" ", ", ")
            yield [path], f"{path}: is in no layer; move it to one of {folders}"
        if path != MAY_TEST_FOR_CUDA and (match := re.search(r"\bHAVE_CUDA\b", text)):
            place = f"{path}:{line_at(text, match.start())}"
            yield [path], f"{place}: HAVE_CUDA belongs only in {MAY_TEST_FOR_CUDA}"

    first_uses: dict[tuple[str, str], Use] = {}
    for use in [*includes(sources), *references(sources)]:
        first_uses.setdefault((use.user, module_of(use.used)), use)
    for use in first_uses.values():
        if not is_allowed(use):
            yield [use.user], f"{use}, which is not in a layer below it"
    for circle in circles(list(first_uses.values())):
        yield [use.user for use in circle], "\n  ".join(["A circle of modules:", *map(str, circle)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parent.parent)
    parser.add_argument("paths", nargs="*", type=Path, help="report only on these files or folders")
    args = parser.parse_args()
    root = args.root.resolve()
    wanted = [path.resolve() for path in args.paths] or [root]
    sources = {
        str(path.relative_to(root)): path.read_text(encoding="utf-8")
        for top in ("gst", "ext", "python", "tools")
        for path in sorted((root / top).rglob("*.[ch]"))
        if "target" not in path.relative_to(root).parts  # Cargo's output
    }
    status = 0
    for files, message in faults(sources):
        if any((root / file).is_relative_to(path) for file in files for path in wanted):
            print(message)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
