"""PyTorch's time for the jobs of arrays.c and preprocess.c, with their inputs and their method."""

import importlib.util
import itertools
import json
import statistics
import sys
import time

EXIT_SKIPPED = 77
SIZE, N_WARMUPS, N_SAMPLES, N_RUNS = 256 << 20, 3, 7, 200

torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
if not torch or not torch.cuda.is_available():
    print("Not run: it needs PyTorch and an NVIDIA GPU.", file=sys.stderr)
    sys.exit(EXIT_SKIPPED)


def measure(line, job, n_runs, n_frames=1):
    times = []
    for _ in range(N_WARMUPS + N_SAMPLES):
        start = time.perf_counter()
        for _ in range(n_runs):
            result = job()
        result.reshape(-1)[0].item()
        times.append(round((time.perf_counter() - start) / n_runs / n_frames * 1e6, 1))
    del times[:N_WARMUPS]
    line |= {"median_us": statistics.median(times), "min_us": min(times), "max_us": max(times)}
    print(json.dumps(line | {"route": "pytorch"}))


def letterbox(nv12):
    """Shrinks the planes before it converts them, which is the cheaper order."""
    functional, size = torch.nn.functional, (360, 640)
    planes = nv12[:, None, :1080], nv12[:, 1080:].view(-1, 540, 960, 2).permute(0, 3, 1, 2)
    y, uv = (
        functional.interpolate(p.half(), size, mode="bilinear", antialias=True) for p in planes
    )
    y, (u, v) = (y - 16) / 219, ((uv - 128) / 224).split(1, 1)
    rgb = torch.cat([y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u], 1)
    return functional.pad(rgb.clamp(0, 1), (0, 0, 140, 140))


values = torch.randint(1 << 24, (SIZE // 4,), device="cuda").float() / 512
jobs = {
    "affine": lambda: values * 10,
    "cast": values.half,
    "max": values.max,
    "sum": values.sum,
    "scan": lambda: values.cumsum(0),
    "compact": lambda: values[values < 16384],
    "sort": lambda: values.sort()[0],
}
for name, job in jobs.items():
    line = {"benchmark": "arrays", "job": name, "input_bytes": SIZE}
    measure(line, job, N_RUNS // 10 if name == "sort" else N_RUNS)

batches = itertools.cycle(torch.randint(256, (2, 16, 1620, 1920), device="cuda", dtype=torch.uint8))
measure({"benchmark": "preprocess"}, lambda: letterbox(next(batches)), 100, 16)
