"""FFmpeg's libraries for the benchmark that compares with it.

A distribution's libavfilter links to 190 MB of codecs, fonts and speech engines that no GPU filter
calls. Each gives way to a stand-in whose functions abort, so a result can never rest on one.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Container
from pathlib import Path

import elf

REAL = re.compile(r"lib(avfilter|avutil|swscale)\.so")


def symbols(kind: str, *libraries: Path) -> set[str]:
    """NAME or NAME@VERSION of each dynamic symbol that is `defined` or `undefined`."""
    listing = elf.output_of("nm", "-Dj", f"--{kind}-only", *libraries)
    return set(listing.replace("@@", "@").split())


def make_stand_in(output: Path, wanted: set[str]) -> None:
    source = "#include <stdio.h>\n#include <stdlib.h>\n"
    source += (
        f'void stand_in (void) {{ fputs ("{output.name} is a stand-in\\n", stderr); abort (); }}\n'
    )
    versions = defaultdict(list)
    for symbol in wanted:
        name, _, version = symbol.partition("@")
        source += f'void {name} (void) __attribute__ ((alias ("stand_in")));\n'
        versions[version].append(f"{name};")
    command = ["cc", "-shared", "-fPIC", "-xc", "-", f"-Wl,-soname,{output.name}", f"-o{output}"]
    script = output.with_name("versions.map")
    if nodes := [
        f"{name} {{ {' '.join(members)} }};" for name, members in versions.items() if name
    ]:
        script.write_text("\n".join(nodes), encoding="utf-8")
        command.append(f"-Wl,--version-script={script}")
    subprocess.run(command, input=source, text=True, check=True)


def libraries_for(program: Path, bundled: Container[str], folder: Path) -> dict[str, Path]:
    """What `program` needs besides the `bundled` libraries. Stand-ins are made in `folder`."""
    system = elf.libraries_of([program], ("/",))
    real = {name: path for name, path in system.items() if REAL.match(name)}
    imported = symbols("undefined", *real.values())
    linked = set(re.findall(r"NEEDED.*\[(.*)\]", elf.output_of("readelf", "-d", *real.values())))
    folder.mkdir(exist_ok=True)
    libraries = dict(real)
    for name in linked & system.keys() - real.keys():
        if name not in bundled:
            make_stand_in(folder / name, imported & symbols("defined", system[name]))
            libraries[name] = folder / name
    return libraries
