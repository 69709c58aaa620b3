"""Turns Meson's tests and benchmarks into the table of shell commands that `run` reads."""

import re
import shlex
from pathlib import Path
from typing import Any

# Files and settings of the stand-ins for NVIDIA's libraries and of lavapipe, which stay behind.
NOT_FOR_GPU_HOST = re.compile("fakecuda|fakenvcomp|lvp_icd")
# Settings that `run` makes for every command.
SET_BY_RUN = {"GST_REGISTRY", "GST_PLUGIN_PATH", "LD_LIBRARY_PATH"}


class Relocator:
    """Quotes text for the shell, with paths of this machine replaced by the bundle's."""

    def __init__(self, places: dict[Path, str]) -> None:
        self._places = {str(path): place for path, place in places.items()}
        longest_first = sorted(self._places, key=len, reverse=True)
        self._pattern = re.compile(f"({'|'.join(map(re.escape, longest_first))})(?=$|[/:])")

    def __call__(self, text: str) -> str:
        parts = [part for part in self._pattern.split(text) if part]
        return "".join(self._quote(part) for part in parts) or "''"

    def _quote(self, part: str) -> str:
        return f'"$bundle"/{self._places[part]}' if part in self._places else shlex.quote(part)


def is_bundled(job: dict[str, Any]) -> bool:
    return not any(suite.endswith(":no-bundle") for suite in job["suite"])


def needs_program(test: dict[str, Any]) -> bool:
    """A rehearsal stays behind, but its program is a benchmark."""
    return is_bundled(test) or "--rehearse" in test["cmd"]


def command_line(job: dict[str, Any], build: Path, relocate: Relocator) -> str:
    """`NAME SECONDS PROGRAM COMMAND...` for one entry of Meson's introspection."""
    words = [shlex.quote(job["name"]), str(max(job["timeout"] or 0, 0)), relocate(job["cmd"][0])]
    words += ["env", "-C", relocate(job["workdir"] or str(build))]
    for name, value in job["env"].items():
        kept = [part for part in value.split(":") if not NOT_FOR_GPU_HOST.search(part)]
        if kept and name not in SET_BY_RUN:
            words.append(f"{name}={relocate(':'.join(kept))}")
    return " ".join(words + [relocate(word) for word in job["cmd"]])


def table(kind: str, jobs: list[dict[str, Any]], build: Path, relocate: Relocator) -> str:
    return "".join(f"job {kind} {command_line(job, build, relocate)}\n" for job in jobs)
