"""flip, rotate and //gst:orients: the pixels, and the caps, flags, tags and metas around them."""

import ctypes
import itertools
import math
from pathlib import Path

import gi
import numpy as np
import tap
from harness import GLib, Gst, GstVideo, Harness, components, pack, unpack, video

gi.require_version("GstAnalytics", "1.0")
from gi.repository import GstAnalytics  # noqa: E402

TAGS = [f"{flip}rotate-{angle}" for flip in ("", "flip-") for angle in (0, 90, 180, 270)]
AUTO = "vulkancompute builtin=rotate params=angle=auto"
MOVES = {
    "flip": np.fliplr,
    "flip params=direction=vertical": np.flipud,
    "flip params=direction=both": np.flip,
    "rotate": lambda values: np.rot90(values, -1),
    "rotate params=angle=0": np.copy,
    "rotate params=angle=180": np.flip,
    "rotate params=angle=270": np.rot90,
}
TFF, INTERLACED = GstVideo.VideoBufferFlags.TFF, GstVideo.VideoBufferFlags.INTERLACED
HAS_ANGLES_AND_MASKS = Gst.version() >= (1, 26)
rng = np.random.default_rng(15)


def upright(values, tag):
    values = np.fliplr(values) if tag.startswith("flip") else values
    return np.rot90(values, -int(tag.split("-")[-1]) // 90)


def noise(caps):
    return [rng.integers(0, 256, view.shape) for view in components(caps)[1]]


def flagged(buffer, flags):
    buffer.set_flags(Gst.BufferFlags(int(flags)))
    return buffer


def has_flag(buffer, flag):
    return bool(int(buffer.get_flags()) & int(flag))


def test_samples_that_land_on_samples_are_exact():
    for (name, move), caps in zip(
        MOVES.items(),
        itertools.cycle([video("NV12", 38, 22, chroma_site="jpeg"), video("Y444", 37, 21)]),
    ):
        planes = noise(caps)
        with Harness(f"vulkancompute builtin={name}", caps) as element:
            result = element.run(pack(caps, planes))
            for got, plane in zip(unpack(element.caps, result), planes, strict=True):
                np.testing.assert_array_equal(got, move(plane), name)


def test_auto_agrees_with_videoflip():
    caps = video("BGRA", 7, 5)
    planes = noise(caps)
    with Harness(AUTO, caps) as ours, Harness("videoflip method=automatic", caps) as theirs:
        for tag in TAGS:
            results = []
            for element in ours, theirs:
                element.tag(tag)
                result = element.run(pack(caps, planes))
                results.append(unpack(element.caps, result))
            np.testing.assert_array_equal(*results, tag)
            np.testing.assert_array_equal(results[0][0], upright(planes[0], tag), tag)
            assert ours.tags() == ["rotate-0"]


def sites(shape, sub, site):
    """The rows and columns, in pixels, at which chroma samples sit."""
    cosited = site in ("cosited", "v-cosited"), site in ("cosited", "mpeg2")
    axes = zip(shape, sub, cosited, strict=True)
    return [np.arange(n) * step + (0 if first else (step - 1) / 2) for n, step, first in axes]


def check_chroma(element, format, sub, site, width, height, tags, **fields):
    """U and V hold each sample's column and row, so they tell where an output sample came from."""
    caps = video(format, width, height, chroma_site=site, **fields)
    views = components(caps)[1]
    unit = 6 * 256 ** (views[1].itemsize - 1)
    rows, columns = sites(views[1].shape, sub, site)
    places = np.indices((height, width))
    element.set_caps(caps)
    for tag in tags:
        element.tag(tag)
        result = element.run(pack(caps, [0, unit * (columns + 1), unit * (rows[:, None] + 1)]))
        _, u, v = unpack(element.caps, result)
        assert element.field("chroma-site") == site and element.field("format") == format
        y, x = np.meshgrid(*sites(u.shape, sub, site), indexing="ij")
        for got, place in zip((v, u), places, strict=True):
            moved = upright(place, tag)
            corner = moved[0, 0]
            wanted = corner + y * (moved[1, 0] - corner) + x * (moved[0, 1] - corner)
            inside = (wanted >= 8) & (wanted <= place.max() - 8)
            worst = np.abs(got / unit - 1 - wanted)[inside].max()
            assert worst <= 0.1, f"{caps} {tag}: chroma is {worst:.2f} pixels off"


def test_chroma_stays_on_luma():
    with Harness(AUTO, video("NV12", 2, 2)) as element:
        for site, size in [("mpeg2", (36, 22)), ("cosited", (35, 22)), ("jpeg", (35, 21))]:
            check_chroma(element, "NV12", (2, 2), site, *size, TAGS)
        check_chroma(element, "P010_10LE", (2, 2), "mpeg2", 36, 21, ["rotate-90"])


def test_fields_keep_their_order():
    """The first field is dark and the second bright, in chroma too."""
    with Harness("vulkancompute builtin=rotate params=angle=180", video("I420", 2, 2)) as element:
        for height, order in itertools.product([12, 14, 13], ["top", "bottom", "flag", "mixed"]):
            fields = {"interlace_mode": "mixed" if order == "mixed" else "interleaved"}
            if order in ("top", "bottom"):
                fields["field_order"] = f"{order}-field-first"
            flags = {"flag": TFF, "mixed": INTERLACED}.get(order, 0)
            caps = video("I420", 8, height, chroma_site="mpeg2", **fields)
            element.set_caps(caps)

            def lines(planes, top_first):
                return [200 * (np.indices(p.shape)[0] % 2 == top_first) for p in planes]

            planes = lines(components(caps)[1], order in ("top", "flag"))
            result = element.run(flagged(pack(caps, planes), flags))
            top_first = has_flag(result, TFF)
            if "field_order" in fields:
                assert not top_first or element.field("field-order") == "top-field-first"
                top_first = element.field("field-order") == "top-field-first"
            got = unpack(element.caps, result)
            for plane, wanted in zip(got, lines(got, top_first), strict=True):
                np.testing.assert_array_equal(plane, wanted, caps)


def test_chroma_stays_on_luma_in_fields():
    with Harness(AUTO, video("NV12", 2, 2)) as element:
        for height in 32, 34, 33:
            fields = {"interlace_mode": "interleaved"}
            check_chroma(element, "NV12", (2, 2), "mpeg2", 22, height, TAGS[::2], **fields)


def test_a_quarter_turn_of_fields_is_refused():
    for mode in "interleaved", "mixed":
        caps = video("RGBA", 4, 4, interlace_mode=mode)
        with Harness("vulkancompute builtin=rotate", caps) as element:
            if mode == "mixed":
                assert element.run(pack(caps))
            error = element.refusal(flagged(pack(caps), INTERLACED))
            assert "interlaced" in error and "deinterlace" in error, error


def test_a_quarter_turn_keeps_shape_and_colours():
    """Without these fields, the defaults at 600 rows are not those at 16."""
    caps = video("NV12", 600, 16, pixel_aspect_ratio="4/3")
    with Harness("vulkancompute builtin=rotate", caps) as element:
        element.run(pack(caps))
        wanted = video("NV12", 16, 600, pixel_aspect_ratio="3/4", colorimetry="bt601")
        assert element.caps.is_subset(Gst.Caps.from_string(wanted)), element.caps.to_string()
        assert element.field("chroma-site") == "jpeg"


def test_the_tag_tells_what_remains_to_be_done():
    """Except that an edit, which cannot have been meant to set the video upright, must show."""
    caps = video("RGBA", 3, 2)
    planes = noise(caps)
    for name, move in MOVES.items():
        mirrors = name in ("flip", "flip params=direction=vertical")
        with Harness(f"vulkancompute builtin={name}", caps) as element:
            for tag in TAGS:
                element.tag(tag)
                result = element.run(pack(caps, planes))
                (sent,) = element.tags()
                wanted = upright(planes[0], tag)
                if tag == "rotate-0" or (mirrors and "flip" not in tag):
                    wanted = move(wanted)
                shown = upright(unpack(element.caps, result)[0], sent)
                np.testing.assert_array_equal(shown, wanted, f"{name} {tag}")


def test_the_tag_follows_changes():
    caps = video("RGBA", 3, 2)
    with Harness("vulkancompute builtin=rotate", caps) as element:
        element.run(pack(caps))
        assert element.tags() == []
        element.tag("rotate-180")
        element.tag("rotate-270", Gst.TagScope.GLOBAL)
        element.run(pack(caps))
        assert set(element.tags()) == {"rotate-90"}
        for angle, tag in [("270", "rotate-270"), ("auto", "rotate-0")]:
            element.element.set_property("params", f"angle={angle}")
            element.run(pack(caps))
            assert element.tags() == [tag]


def test_a_new_stream_is_upright_until_it_has_a_tag():
    caps = video("RGBA", 3, 2)
    with Harness(AUTO, caps) as element:
        element.tag("rotate-90")
        result = element.run(pack(caps))
        assert unpack(element.caps, result)[0].shape == (3, 2)
        element.start_stream("second", caps)
        result = element.run(pack(caps))
        assert unpack(element.caps, result)[0].shape == (2, 3)


def test_several_inputs_have_the_tag_of_the_first():
    source = (
        f"videotestsrc num-buffers=1 ! {video('RGBA', 4, 4)} ! taginject tags=image-orientation"
    )
    pipeline = Gst.parse_launch(
        "vulkancomputemulti name=m builtin=blend ! fakesink "
        f"{source}=rotate-90 ! m.sink_0 {source}=rotate-180 ! m.sink_1"
    )
    pipeline.set_state(Gst.State.PLAYING)
    kinds = Gst.MessageType.TAG | Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, kinds)
    pipeline.set_state(Gst.State.NULL)
    assert message.parse_tag().get_string("image-orientation")[1] == "rotate-90"


def bounds(values):
    y, x = np.nonzero(values > 127)
    return x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1


def marked(caps, box, mask):
    """A clear frame with a white box, and each kind of meta around that."""
    x, y, width, height = box
    plane = np.zeros(components(caps)[1][0].shape)
    plane[y : y + height, x : x + width] = 255
    buffer = pack(caps, [plane] * 4)
    GstVideo.buffer_add_video_region_of_interest_meta(buffer, "face", *box)
    crop = buffer.add_meta(GstVideo.VideoCropMeta.get_info(), None)
    fields_of(crop)[:] = box
    results = GstAnalytics.buffer_add_analytics_relation_meta(buffer)
    face = GLib.quark_from_string("face")
    results.add_one_cls_mtd(0.5, face)
    if HAS_ANGLES_AND_MASKS:
        results.add_oriented_od_mtd(face, *box, 0.25, 0.75)
        masks = pack(video("GRAY8", *mask.shape[::-1]), [mask])
        GstVideo.buffer_add_video_meta(masks, 0, GstVideo.VideoFormat.GRAY8, *mask.shape[::-1])
        results.add_segmentation_mtd(masks, GstAnalytics.SegmentationType.INSTANCE, [3, 4], *box)
    else:
        results.add_od_mtd(face, *box, 0.75)
    results.set_relation(GstAnalytics.RelTypes.RELATE_TO, 1, 0)
    return buffer


def fields_of(crop):
    """Python has no way from a GstMeta to a GstVideoCropMeta, whose numbers follow its header."""
    address = hash(crop) + 2 * ctypes.sizeof(ctypes.c_void_p)
    return (ctypes.c_uint * 4).from_address(address)


def check_metas(element, caps, tag):
    mask = rng.integers(0, 5, (3, 5))
    result = element.run(marked(caps, (4, 2, 8, 6), mask))
    box = bounds(unpack(element.caps, result)[3])
    region = GstVideo.buffer_get_video_region_of_interest_meta_id(result, 0)
    assert (region.x, region.y, region.w, region.h) == box, tag
    assert tuple(fields_of(result.get_meta(GstVideo.video_crop_meta_api_get_type()))) == box, tag

    results = GstAnalytics.buffer_get_analytics_relation_meta(result)
    assert results.get_relation(1, 0) == GstAnalytics.RelTypes.RELATE_TO
    detection = results.get_od_mtd(1)[1]
    if not HAS_ANGLES_AND_MASKS:
        assert detection.get_location()[1:] == (*box, 0.75), tag
        return
    _, *place, angle, confidence = detection.get_oriented_location()
    assert (tuple(place), confidence) == (box, 0.75), tag
    assert math.isclose(angle, 2 * math.pi - 0.25 if "flip" in tag else 0.25, rel_tol=1e-6)
    masks, *place = results.get_segmentation_mtd(2)[1].get_mask()
    assert tuple(place) == box, tag
    meta = GstVideo.buffer_get_video_meta(masks)
    grey = Gst.Caps.from_string(video("GRAY8", meta.width, meta.height))
    np.testing.assert_array_equal(unpack(grey, masks)[0], upright(mask, tag))


def test_metas_move_with_the_picture():
    caps = video("RGBA", 32, 16)
    with Harness(AUTO, caps) as element:
        for tag in TAGS:
            element.tag(tag)
            check_metas(element, caps, tag)
    with Harness("vulkancompute builtin=scale output-dims=64,48", caps) as element:
        check_metas(element, caps, "rotate-0")


def test_a_users_shader_may_say_how_it_orients():
    code = """//gst:orients 7
        layout(local_size_x = 8, local_size_y = 8) in;
        uniform sampler2D src;
        uniform writeonly image2D dst;
        void main() {
          ivec2 at = ivec2(gl_GlobalInvocationID.xy);
          if (all(lessThan(at, imageSize(dst))))
            imageStore(dst, at, texelFetch(src, at.yx, 0));
        }"""
    caps = video("RGBA", 32, 16)
    Path("transpose.comp").write_text(code)
    with Harness("vulkancompute location=transpose.comp", caps) as element:
        element.tag("flip-rotate-270")
        check_metas(element, caps, "flip-rotate-270")
        assert element.tags() == ["rotate-0"]

    Path("wrong.comp").write_text(code.replace("orients 7", "orients 90"))
    with Harness("vulkancompute location=wrong.comp", caps) as element:
        assert "'90' is not an orientation" in element.refusal(pack(caps))


def test_a_result_is_no_gap():
    caps = video("RGBA", 4, 4)
    with Harness("vulkancompute builtin=invert", caps) as element:
        result = element.run(flagged(pack(caps), Gst.BufferFlags.GAP | Gst.BufferFlags.MARKER))
        assert has_flag(result, Gst.BufferFlags.MARKER)
        assert not has_flag(result, Gst.BufferFlags.GAP)


if __name__ == "__main__":
    tap.main()
