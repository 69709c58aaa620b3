"""Finds objects in a video with DETR, and hides them: python3 redact.py IN.mp4 OUT.mp4 LABEL...

It needs PyTorch, transformers, timm and PyGObject. The labels are COCO's, such as person or car.
"""

import bisect
import sys
from typing import Any

import gi
import gpubridge
import torch
from transformers import DetrForObjectDetection

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstVideo  # noqa: E402

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SIZE, THRESHOLD = (1333, 750), 0.5

# For each frame its time, and its boxes as left, top, right and bottom.
Boxes = list[tuple[float, list[list[float]]]]


@torch.no_grad()
def detect(path: str, labels: list[str]) -> Boxes:
    model = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
    wanted = [model.config.label2id[label] for label in labels]
    found: Boxes = []
    for batch in gpubridge.Video(path, SIZE, fit="letterbox", mean=MEAN, std=STD, fill=114):
        pixels = torch.from_dlpack(batch)
        result = model.to(pixels.device)(pixels)
        centres, sizes = (result.pred_boxes * pixels.new_tensor(SIZE * 2)).split(2, -1)
        boxes = batch.to_source(torch.cat([centres - sizes / 2, centres + sizes / 2], -1))
        sure = result.logits.softmax(-1)[..., wanted].sum(-1) > THRESHOLD
        found.append((batch.times[0], boxes[0][sure[0]].tolist()))
    return found


def redact(path: str, output: str, found: Boxes) -> None:
    Gst.init([])
    # The boxes are those of upright frames.
    pipeline = Gst.parse_launch(
        "filesrc name=in ! decodebin ! vulkancompute builtin=rotate params=angle=auto ! "
        "video/x-raw ! identity name=mark ! vulkancompute builtin=redact,boxes ! "
        "video/x-raw,format=I420 ! x264enc speed-preset=veryfast ! mp4mux ! filesink name=out"
    )
    pipeline.get_by_name("in").set_property("location", path)
    pipeline.get_by_name("out").set_property("location", output)

    def add_boxes(element: Any, buffer: Any) -> None:
        segment = element.srcpad.get_sticky_event(Gst.EventType.SEGMENT, 0).parse_segment()
        time = segment.to_stream_time(Gst.Format.TIME, buffer.pts) / Gst.SECOND
        _, boxes = found[bisect.bisect(found, time + 1e-6, key=lambda each: each[0]) - 1]
        for left, top, right, bottom in boxes:
            box = int(left), int(top), int(right - left) + 2, int(bottom - top) + 2
            GstVideo.buffer_add_video_region_of_interest_meta(buffer, "hidden", *box)

    pipeline.get_by_name("mark").connect("handoff", add_boxes)
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
    )
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    redact(sys.argv[1], sys.argv[2], detect(sys.argv[1], sys.argv[3:]))
