#!/usr/bin/env python3
"""Draws the round trip of each route as an SVG bar chart.

Usage: chart.py RESULTS.jsonl TITLE > chart.svg
"""

import json
import math
import sys
from html import escape
from pathlib import Path

LABELS = {
    "cuda alone": "CUDA alone, no Vulkan",
    "bare": "Bare CUDA and Vulkan calls",
    "gpubridge": "gst-gpubridge",
    "ffmpeg": "FFmpeg, at its best depth",
    "opengl": "GStreamer, OpenGL (RGBA)",
    "system-memory": "GStreamer, system memory (BGRA)",
}
PANELS = {1080: "1080p", 2160: "4K"}
LABEL_WIDTH, PANEL_WIDTH, BAR_WIDTH, ROW, TOP = 225, 290, 225, 26, 58


def read_times(path: Path) -> dict[tuple[str, int], float]:
    """Each route at its best setting, and ours at its default. Later lines replace earlier."""
    latest: dict[tuple[str, int, int], float] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        result = json.loads(line)
        if result["benchmark"] != "throughput" or result["shaders"] != 1 or result.get("builtin"):
            continue
        route, depth = result["route"], result["max_in_flight"]
        if route != "gpubridge" or (depth == 0 and result["format"] == "NV12"):
            latest[route, result["height"], depth] = result["median_us"]

    times: dict[tuple[str, int], float] = {}
    for (route, height, _), time in latest.items():
        key = (route.partition(",")[0], height)
        times[key] = min(times.get(key, math.inf), time)
    return times


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def draw(times: dict[tuple[str, int], float], title: str) -> str:
    width, height = LABEL_WIDTH + PANEL_WIDTH * len(PANELS), TOP + ROW * len(LABELS) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12" fill="#222">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(8, 20, title, 'font-size="13" font-weight="bold"'),
    ]
    for row, label in enumerate(LABELS.values()):
        parts.append(text(LABEL_WIDTH - 8, TOP + row * ROW + 13, label, 'text-anchor="end"'))
    for column, (lines, name) in enumerate(PANELS.items()):
        left = LABEL_WIDTH + column * PANEL_WIDTH
        longest = max((time for (_, size), time in times.items() if size == lines), default=1)
        parts.append(text(left, TOP - 10, name, 'font-weight="bold"'))
        for row, route in enumerate(LABELS):
            top, time = TOP + row * ROW, times.get((route, lines))
            if time is None:
                parts.append(text(left, top + 13, "not measured"))
                continue
            length = max(BAR_WIDTH * time / longest, 1)
            colour = "#1f77b4" if route == "gpubridge" else "#aaa"
            parts.append(
                f'<rect x="{left}" y="{top}" width="{length:.1f}" height="18" fill="{colour}"/>'
            )
            parts.append(text(left + length + 5, top + 13, f"{time:,.0f} µs"))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    if len(sys.argv[1:]) != 2:
        sys.exit(__doc__)
    print(draw(read_times(Path(sys.argv[1])), sys.argv[2]))
