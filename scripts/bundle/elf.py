"""What binaries need from the system that loads them."""

import re
import subprocess
from pathlib import Path

# The C and C++ run-time libraries stay the host's: NVIDIA's driver loads into the same process.
HOST_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so")
SYSTEM = ("/usr/lib", "/lib")
# The newest symbol versions on Ubuntu 24.04, the oldest host that a bundle serves.
HOST_VERSIONS = {"GLIBC": (2, 39), "GLIBCXX": (3, 4, 33), "CXXABI": (1, 3, 15)}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def is_gstreamer_plugin(library: Path) -> bool:
    return bool(re.search(r" gst_plugin_\w+_get_desc$", output_of("nm", "-D", library), re.M))


def libraries_of(binaries: list[Path], folders: tuple[str, ...] = SYSTEM) -> dict[str, Path]:
    """What `binaries` load from `folders`, directly or not, less the libraries that a host has."""
    listing = output_of("ldd", *binaries) if binaries else ""
    found = {}
    for name, path in re.findall(r"^\t(\S+) => (\S+)", listing, re.MULTILINE):
        if path == "not":
            raise SystemExit(f"bundle: {name} is needed but not installed")
        if path.startswith(folders) and not HOST_LIBRARY.match(name):
            found[name] = Path(path)
    return found


def too_new_for_host(binary: Path) -> set[str]:
    """The symbol versions that `binary` needs and the oldest host lacks."""
    needs = re.findall(r"Name: ([A-Z]+)_([\d.]+)  Flags", output_of("readelf", "-VW", binary))
    return {
        f"{library}_{version}"
        for library, version in needs
        if library in HOST_VERSIONS and tuple(map(int, version.split("."))) > HOST_VERSIONS[library]
    }
