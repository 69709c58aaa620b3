"""Runs a module's test_* functions, each in an empty folder, and reports them in TAP."""

import contextlib
import inspect
import os
import sys
import tempfile
import traceback
import unittest
from fnmatch import fnmatch


def no_gpu(reason: str) -> Exception:
    """A skip, unless a GPU is required."""
    required = os.environ.get("GPUBRIDGE_REQUIRE_GPU") == "1"
    return (RuntimeError if required else unittest.SkipTest)(reason)


def main() -> None:
    pattern = os.environ.get("GST_CHECKS", "*")
    members = inspect.getmembers(sys.modules["__main__"], inspect.isfunction)
    cases = [(n, f) for n, f in members if n.startswith("test_") and fnmatch(n, pattern)]
    failed = False
    print(f"1..{len(cases)}")
    for number, (name, function) in enumerate(cases, 1):
        try:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                function()
            print(f"ok {number} {name}", flush=True)
        except unittest.SkipTest as reason:
            print(f"ok {number} {name} # SKIP {reason}", flush=True)
        except Exception:
            traceback.print_exc()
            print(f"not ok {number} {name}", flush=True)
            failed = True
    sys.exit(failed)
