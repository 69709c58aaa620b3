"""Portable shaders on arrays, and video and compressed files into a model, all on the GPU."""

from . import _libraries  # noqa: F401 (It must run before the extension loads.)
from ._array import Array
from ._kernel import Kernel
from ._load import load
from ._native import Error
from ._video import Batch, Video, formats

__all__ = ["Array", "Batch", "Error", "Kernel", "Video", "formats", "load"]
