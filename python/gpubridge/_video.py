"""Video files and streams as batches for a model."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native, _pipeline, _runtime, _text
from ._array import Array
from ._cutshort import is_cut_short
from ._text import FilePath

LIVE_SCHEMES = ("rtsp", "rtmp", "rtp", "udp", "srt", "v4l2")
DECODE = "uridecodebin name=source{} caps=video/x-raw(ANY) expose-all-streams=false"
QUEUE = "queue max-size-buffers=4 max-size-bytes=0 max-size-time=0 silent=true"


class Batch(Array):
    """Frames, one in each row."""

    sources: NDArray[np.int64]
    """For each row, the index of its source."""
    times: NDArray[np.float64]
    """For each row, the time of its frame in seconds."""
    sizes: NDArray[np.int64]
    """For each row, the width and height of its frame, once that is upright."""

    def __init__(self, sample: _native.Sample) -> None:
        super().__init__(sample)
        rows = np.array(_native.get_rows(sample))
        self.sources, self.times = rows[:, 0].astype(np.int64), rows[:, 1]
        self.sizes = rows[:, 2:4].astype(np.int64)
        # The size, scale and offset, each for x, y, x and y.
        self._maps = np.tile(rows[:, 2:].reshape(-1, 3, 2), 2)

    def to_source(self, boxes: Any) -> Any:
        """Maps boxes from the pixels of the rows to those of the upright frames.

        `boxes` is an array or a PyTorch tensor whose first dimension is the batch's, or a list with
        one for each row. The last dimension starts with left, top, right and bottom.
        """
        if len(boxes) != len(self):
            raise ValueError(f"There are boxes for {len(boxes)} rows, but {len(self)} rows.")
        if isinstance(boxes, list | tuple):
            return [map_boxes(own, maps) for own, maps in zip(boxes, self._maps, strict=True)]
        return map_boxes(boxes, self._maps.reshape(len(self), *[1] * (boxes.ndim - 2), 3, 4))


def map_boxes(boxes: Any, maps: Any) -> Any:
    if hasattr(boxes, "new_tensor"):
        mapped = boxes.float().clone()
        maps = mapped.new_tensor(maps)
    else:
        mapped = np.array(boxes, np.float32)
    if mapped.shape == (0,):
        return mapped
    if mapped.shape[-1] < 4:
        raise ValueError("A box has four numbers: left, top, right and bottom.")
    size, scale, offset = (maps[..., i, :] for i in range(3))
    mapped[..., :4] = (mapped[..., :4] * scale + offset).clip(0 * size, size)
    return mapped


def to_uri(source: FilePath) -> str:
    if isinstance(source, str) and re.match(r"[a-zA-Z][\w+.-]*://", source):
        return source
    os.stat(source)
    return Path(source).absolute().as_uri()


def nanoseconds(seconds: float | None) -> int | None:
    if seconds is not None and seconds < 0:
        raise ValueError(f"A time cannot be negative, as {seconds} is.")
    return None if seconds is None else round(seconds * 1e9)


class Video:
    """Decodes files and streams, on the GPU if it can, and gives batches when iterated over.

    Sources take turns. Files are read in full and in order. A live source that is late is left out
    of a batch, and one that is faster than the loop loses its oldest frames.

    `size` is a width and a height. `mean` and `std` apply to R, G and B from 0 to 1. A batch has
    `batch_size` rows, or else a frame from each source. `filters` is a chain of built-ins and
    shaders that frames pass first, with their `params` and `bind`. Of the frames from `start` up to
    `end` seconds, every `stride`th is taken, and at most `fps` a second.
    """

    def __init__(
        self,
        sources: FilePath | Sequence[FilePath],
        size: int | tuple[int, int] | None = None,
        *,
        fit: Literal["stretch", "letterbox", "crop"] = "stretch",
        layout: Literal["nchw", "nhwc"] = "nchw",
        dtype: DTypeLike = "float32",
        mean: float | Sequence[float] = 0,
        std: float | Sequence[float] = 1,
        interpolation: Literal["bilinear", "bicubic"] = "bilinear",
        fill: int = 0,
        batch_size: int | None = None,
        filters: FilePath | Sequence[FilePath] | None = None,
        params: Mapping[str, Any] | None = None,
        bind: Mapping[str, FilePath] | None = None,
        start: float = 0,
        end: float | None = None,
        stride: int = 1,
        fps: float | None = None,
    ) -> None:
        self.sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
        if not self.sources:
            raise ValueError("A Video needs at least one source.")
        if (params or bind) and not filters:
            raise ValueError("params and bind are for filters, but there are none.")
        steps = [filters] if isinstance(filters, str | os.PathLike) else filters or []
        self._uris = [to_uri(source) for source in self.sources]
        self._start = nanoseconds(start) or 0
        self._filter = {
            "builtin": ",".join(os.fspath(step) for step in steps),
            "params": _text.params(params or {}),
            "bind": _text.bind(bind or {}),
        }
        self._settings = {
            "size": None if size is None else _text.numbers(size),
            "fit": fit,
            "layout": layout,
            "type": np.dtype(dtype).name,
            "mean": _text.numbers(mean),
            "std": _text.numbers(std),
            "filter": interpolation,
            "fill": fill,
            "batch-size": batch_size,
            "start": self._start,
            "end": nanoseconds(end),
            "stride": stride,
            "max-rate": fps,
        }

    def _describe_branch(self, index: int) -> str:
        is_live = self._uris[index].lower().startswith(LIVE_SCHEMES)
        steps = [DECODE.format(index), QUEUE + " leaky=downstream" * is_live]
        if self._filter["builtin"]:
            steps.append(f"vulkancompute name=filter{index}")
        return " ! ".join([*steps, f"batch.sink_{index}"])

    def _configure_branch(self, pipeline: _native.Pipeline, index: int) -> None:
        uri = self._uris[index]
        label = os.fsencode(re.sub("(?<=//)[^/]*@", "", os.fspath(self.sources[index])))
        if uri.startswith("file:") and is_cut_short(
            unquote(urlsplit(uri).path, errors="surrogateescape")
        ):
            raise _native.Error(
                f"{os.fsdecode(label)}: The file is cut short. Get a whole copy, or keep what "
                "there is with ffmpeg -i FILE -c copy NEW."
            )
        # A camera is not waited for long, and a file does not lose frames in silence.
        preset = ("latency", "200") if uri.lower().startswith(LIVE_SCHEMES) else ("max-errors", "0")
        _pipeline.configure(pipeline, f"source{index}", {"uri": uri})
        _native.mark_source(pipeline, f"source{index}", label, *preset)
        if self._filter["builtin"]:
            _pipeline.configure(pipeline, f"filter{index}", self._filter)
            _native.mark_source(pipeline, f"filter{index}", label)

    def __iter__(self) -> Iterator[Batch]:
        caps = _pipeline.array_caps(_runtime.start(with_pipelines=True))
        indices = range(len(self._uris))
        pipeline = _native.new_pipeline(
            f"vulkanpreprocess name=batch ! {caps} ! {_pipeline.SINK} "
            + " ".join(map(self._describe_branch, indices))
        )
        _pipeline.configure(pipeline, "batch", self._settings)
        for index in indices:
            self._configure_branch(pipeline, index)
        return map(Batch, _pipeline.samples(pipeline, self._start))


def formats() -> dict[str, list[str]]:
    """The `decoders`, `containers` and `protocols` that a `Video` can use on this machine."""
    _runtime.start(with_pipelines=True)
    lists = (sorted(set(names)) for names in _native.list_elements())
    return dict(zip(("decoders", "containers", "protocols"), lists, strict=True))
