"""Frames a second from 1080p H.264 files into PyTorch, as float16 letterboxes of 640x640.

Usage: video.py CLIP. The clip must be long enough for the start not to count: 2,000 frames will do.
The decoders' own rate and the peer are PyNvVideoCodec's, without and with PyTorch's operators.
"""

import importlib
import json
import statistics
import sys
import time

import gpubridge

EXIT_SKIPPED = 77
# The frames of each stream in a batch, and the batches at each end of a run that are not timed.
DEPTH, N_UNTIMED, N_RUNS = 8, 20, 3

try:
    torch = importlib.import_module("torch")
    nvc = importlib.import_module("PyNvVideoCodec")
except ImportError as error:
    print(f"Not run: {error}.", file=sys.stderr)
    sys.exit(EXIT_SKIPPED)


def ours(clips):
    size = DEPTH * len(clips)
    for batch in gpubridge.Video(clips, 640, fit="letterbox", dtype="float16", batch_size=size):
        yield torch.from_dlpack(batch)


def decode(clips, colours=nvc.OutputColorType.NATIVE):
    decoders = [nvc.ThreadedDecoder(clip, 2 * DEPTH, output_color_type=colours) for clip in clips]
    while frames := [frame for each in decoders for frame in each.get_batch_frames(DEPTH)]:
        yield frames


def peer(clips):
    functional = torch.nn.functional
    for frames in decode(clips, nvc.OutputColorType.RGBP):
        rgb = torch.stack([torch.from_dlpack(frame) for frame in frames]).half()
        small = functional.interpolate(rgb, (360, 640), mode="bilinear", antialias=True)
        yield functional.pad(small / 255, (0, 0, 140, 140))


def run(route, clips):
    """Gives the frames a second, the cores in use and the first batch."""
    marks, count, first = [], 0, None
    for batch in route(clips):
        first = first if count else batch
        count += len(batch)
        marks.append((count, time.perf_counter(), time.process_time()))
    torch.cuda.synchronize()
    frames, seconds, cpu = (b - a for a, b in zip(marks[N_UNTIMED], marks[-N_UNTIMED], strict=True))
    return frames / seconds, cpu / seconds, first


def measure(clip, n_streams):
    firsts = {}
    for name, route in {"decoders": decode, "gpubridge": ours, "pynvvideocodec": peer}.items():
        runs = [run(route, [clip] * n_streams) for _ in range(N_RUNS)]
        rates, cores, (firsts[name], *_) = zip(*runs, strict=True)
        line = {"benchmark": "video", "route": name, "streams": n_streams}
        line |= {"median_fps": statistics.median(rates), "min_fps": min(rates)}
        line |= {"max_fps": max(rates), "cores": statistics.median(cores)}
        print(json.dumps({k: round(v, 2) if isinstance(v, float) else v for k, v in line.items()}))
    assert firsts["gpubridge"].is_cuda
    difference = (firsts["gpubridge"][0] - firsts["pynvvideocodec"][0]).abs().mean().item()
    assert difference < 2 / 255, f"the two routes' pictures differ by {difference}"


for count in (1, 7):
    measure(sys.argv[1], count)
