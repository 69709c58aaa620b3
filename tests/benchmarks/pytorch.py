"""PyTorch's time for the array built-ins, with the input and the method of arrays.c."""

import importlib.util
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
    times, n_runs = [], N_RUNS // 10 if name == "sort" else N_RUNS
    for _ in range(N_WARMUPS + N_SAMPLES):
        start = time.perf_counter()
        for _ in range(n_runs):
            result = job()
        result.reshape(-1)[0].item()
        times.append(round((time.perf_counter() - start) / n_runs * 1e6, 1))
    del times[:N_WARMUPS]
    line = {"benchmark": "arrays", "job": name, "route": "pytorch", "input_bytes": SIZE}
    line |= {"median_us": statistics.median(times), "min_us": min(times), "max_us": max(times)}
    print(json.dumps(line))
