"""The notices for others' code in the wheel."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from elf import output_of

HERE = Path(__file__).resolve().parent
COMMON = ("Apache-2.0", "GPL-3", "LGPL-2", "LGPL-2.1", "LGPL-3")
# It is linked statically, so no library leads to it.
STATIC_PACKAGES = {"spirv-tools"}
HEADING = """\
This wheel holds libraries from these Debian packages, whose notices are in debian/. Only their
names, and those of their symbols, have been changed. `apt-get source NAME=VERSION` has the source.
The LGPL version 3 refers to the text of the GPL, which is here for that reason alone.

"""


def read_allowed() -> dict[str, str]:
    lines = (HERE / "wheel-licences.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if line and not line.startswith("#"))


def copy_debian(files: Iterable[Path], folder: Path) -> list[str]:
    owners = output_of("dpkg-query", "--search", *(path.resolve() for path in files))
    packages = {line.partition(":")[0] for line in owners.splitlines()} | STATIC_PACKAGES
    fields = "${Package} ${source:Package} ${source:Version}\n"
    allowed, lines = read_allowed(), set()
    folder.mkdir()
    for line in output_of("dpkg-query", "--show", "--showformat", fields, *packages).splitlines():
        package, source, version = line.split()
        if source not in allowed:
            raise SystemExit(f"wheel: check the licence of {source}, and add it in {HERE}")
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / source)
        lines.add(f"{source} {version}: {allowed[source]}\n")
    for name in COMMON:
        shutil.copy(f"/usr/share/common-licenses/{name}", folder)
    return sorted(lines)


def copy_crates(manifest: Path, folder: Path) -> list[str]:
    command = "cargo", "metadata", "--format-version=1", "--locked", "--manifest-path"
    lines = []
    for crate in json.loads(output_of(*command, manifest))["packages"]:
        if crate["source"]:
            lines.append(f"{crate['name']} {crate['version']}: {crate['license']}\n")
            (folder / crate["name"]).mkdir(parents=True, exist_ok=True)
            for notice in Path(crate["manifest_path"]).parent.glob("LICEN[SC]E*"):
                shutil.copy(notice, folder / crate["name"])
    return lines


def write(files: Iterable[Path], checkout: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copy(checkout / "LICENSE", folder)
    lines = [HEADING, *copy_debian(files, folder / "debian")]
    lines.append("\nThe WGSL compiler is built from Rust's standard library and these crates:\n\n")
    lines += copy_crates(checkout / "ext/wgsl/Cargo.toml", folder / "crates")
    (folder / "NOTICE").write_text("".join(lines), encoding="utf-8")
