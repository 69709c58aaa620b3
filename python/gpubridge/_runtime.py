"""Starts GStreamer and the GPU when they are first needed."""

import contextlib
import functools
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from . import _libraries, _native

# A wheel's own GStreamer must not load the system's plugins, nor its GLib the system's modules.
ISOLATION = {
    "GST_REGISTRY_DISABLE": "yes",
    "GIO_MODULE_DIR": os.devnull,
    "GIO_EXTRA_MODULES": "",
    "GIO_USE_VFS": "local",
}

lock = threading.RLock()
started_in: int | None = None


@contextlib.contextmanager
def environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


@functools.cache
def load_plugin(path: Path) -> None:
    _native.load_plugin(os.fsencode(path))


@functools.cache
def open_gpu() -> bool:
    global started_in
    started_in = os.getpid()
    with environment(ISOLATION if _libraries.STOCK_PLUGINS else {}):
        _native.init()
    for path in _libraries.OWN_PLUGINS:
        load_plugin(path)
    return _native.open_gpu()


def start(with_pipelines: bool = False) -> bool:
    """Tells whether arrays can be in CUDA memory."""
    if started_in not in (None, os.getpid()):
        raise _native.Error(
            "This process was forked after the GPU was opened, and cannot use it. Start processes "
            'with multiprocessing\'s "spawn" method, or use threads.'
        )
    with lock:
        has_cuda = open_gpu()
        for path in _libraries.STOCK_PLUGINS if with_pipelines else ():
            load_plugin(path)
    return has_cuda
