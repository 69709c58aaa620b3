"""The role `regions`, the built-ins that use it, and samplers' modes."""

from pathlib import Path

import gi
import harness
import numpy as np
import tap
from effectcheck import assert_same, footage, run
from harness import GstVideo, Harness, pack, video
from PIL import Image
from scipy import ndimage

gi.require_version("GstAnalytics", "1.0")
from gi.repository import GstAnalytics  # noqa: E402

rng = np.random.default_rng(20)
NV12 = video("NV12", 128, 64)


def unpack(buffer, element):
    return harness.unpack(element.caps, buffer)


def noise():
    return [rng.integers(16, 236, shape, "u1") for shape in ((64, 128), (32, 64), (32, 64))]


def with_boxes(buffer, *boxes):
    for box in boxes:
        GstVideo.buffer_add_video_region_of_interest_meta(buffer, "face", *box)
    return buffer


def test_redact_leaves_cell_means_and_nothing_else_changes():
    planes = noise()
    for style, order in ("pixelate", 0), ("blur", 1):
        with Harness(f"vulkancompute builtin=redact params=style={style}", NV12) as element:
            untouched = unpack(element.run(pack(NV12, planes)), element)
            luma, *chroma = unpack(
                element.run(with_boxes(pack(NV12, planes), (10, 8, 24, 16))), element
            )

        means = planes[0][8:24, 10:34].reshape(4, 4, 6, 4).mean((1, 3))
        expected = planes[0].astype(float)
        expected[8:24, 10:34] = ndimage.zoom(means, 4, order=order, grid_mode=True, mode="nearest")
        assert np.abs(luma - expected).max() <= 0.6
        for actual, before in zip(chroma, planes[1:], strict=True):
            changed = np.argwhere(actual != before)
            assert (*changed.min(0), *changed.max(0)) == (4, 5, 11, 16)
        assert all(np.array_equal(a, b) for a, b in zip(untouched, planes, strict=True))


def test_boxes_outlines_detections_and_regions():
    caps = video("RGBA", 128, 64)
    planes = list(np.moveaxis(footage(), 2, 0))
    buffer = with_boxes(pack(caps, planes), (120, 60, 50, 50))
    GstAnalytics.buffer_add_analytics_relation_meta(buffer).add_od_mtd(0, -5, 10, 25, 30, 0.9)
    settings = 'builtin=boxes params="thickness=3,colour=<1,0,1,1>"'
    with Harness(f"vulkancompute {settings}", caps) as element:
        actual = np.dstack(unpack(element.run(buffer), element))

    expected = footage().copy()
    expected[60:, 120:] = expected[10:40, :20] = 255, 0, 255, 255
    expected[13:37, 3:17] = footage()[13:37, 3:17]
    np.testing.assert_array_equal(actual, expected)


def test_boxes_that_would_be_missed_are_an_error():
    with Harness("vulkancompute builtin=flip,redact", NV12) as element:
        assert "moves the picture" in element.refusal(pack(NV12))
    with Harness("vulkancompute builtin=redact", NV12) as element:
        assert "at most 2048" in element.refusal(with_boxes(pack(NV12), *[(0, 0, 9, 9)] * 2049))


def test_sampler_modes():
    tile = footage()[:8, 16:32]
    Image.fromarray(tile).save("tile.png")
    for mode, padding in ("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric"):
        Path("tiles.comp").write_text(
            f"""//gst:sampler tile {mode} nearest
            //gst:bind tile=file:tile.png
            #include <gst/shade.glsl>
            layout(binding = 0) uniform sampler2D tile;
            vec4 shade(ivec2 at, vec4 own) {{ return texture(tile, (at + 0.5) / vec2(32, 16)); }}"""
        )
        expected = np.pad(tile, [(0, 24), (0, 48), (0, 0)], padding).repeat(2, 0).repeat(2, 1)
        assert_same(run([[footage()]], location="tiles.comp"), [expected], 0)


if __name__ == "__main__":
    tap.main()
