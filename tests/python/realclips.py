"""Real footage of each kind from decodebin through a filter to an encoder, against FFmpeg.

The encoders are lossless. With GPUBRIDGE_TEST_PICTURES=DIR, each result is saved beside FFmpeg's.
"""

import json
import os
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
import tap
from launcher import launch

FRAMES = 4
X264 = "x264enc pass=quant quantizer=0 speed-preset=ultrafast ! h264parse"
X265 = "x265enc option-string=lossless=1:log-level=none speed-preset=ultrafast ! h265parse"
MAKE_H264 = "-c:v libx264 -preset ultrafast -crf 12"
MAKE_H265 = "-c:v libx265 -preset ultrafast -crf 12 -x265-params log-level=error"
LANCZOS = "flags=lanczos+accurate_rnd"
BT709 = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709"
# The cosited chroma of H.264 and H.265, which swscale must be told of.
LEFT = "in_chroma_loc=left:out_chroma_loc=left"
GAIN = 'builtin=balance params="gain=<1,0.8,0.6>"'


def ffmpeg(arguments, program="ffmpeg -nostdin -y"):
    # Left to itself, libplacebo refuses a software device.
    program += " -init_hw_device vulkan" * ("libplacebo" in arguments)
    command = shlex.split(f"{program} -v error {arguments}")
    # FFmpeg's own use of Vulkan is not on trial.
    env = os.environ | {"VK_INSTANCE_LAYERS": ""}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, env=env).stdout


def make(filters, options, name="in.mp4"):
    recording = Path(os.environ.get("GPUBRIDGE_CLIPS", ""), "recording.mp4")
    if not recording.exists() or not shutil.which("ffmpeg"):
        raise unittest.SkipTest("no clips, or no FFmpeg")
    ffmpeg(
        f"-i {shlex.quote(str(recording))} -an -frames:v {FRAMES} -r 25 "
        f"-vf {filters} {options} {name}"
    )
    return name


def probe(path):
    return json.loads(ffmpeg(f"-show_streams -of json {path}", "ffprobe"))["streams"][0]


def samples(path, filters, is_deep):
    data = ffmpeg(f"-i {path} -vf {filters} -fps_mode passthrough -f rawvideo -")
    return np.frombuffer(data, "<u2" if is_deep else "u1").astype(float)


def save_picture(name, clip, reference):
    if folder := os.environ.get("GPUBRIDGE_TEST_PICTURES"):
        graph = f"[0]format=rgb24[a];[1]{reference},format=rgb24[b];[a][b]hstack"
        path = shlex.quote(f"{folder}/{name}.png")
        ffmpeg(f"-i out.mp4 -i {clip} -filter_complex {graph} -frames:v 1 {path}")


def check(name, clip, settings, reference, least=45, **labels):
    """`labels` are what ffprobe must find in the encoded result."""
    is_deep = "10" in labels["pix_fmt"]
    expected = samples(clip, reference, is_deep)
    element, _, caps = settings.partition(" ! ")
    for converter in ("identity", "videoconvert"):
        result = launch(
            f"filesrc location={clip} ! decodebin ! {converter} ! vulkancompute {element} ! "
            f"{caps or 'identity'} ! {converter} ! {X265 if is_deep else X264} ! mp4mux ! "
            "filesink location=out.mp4"
        )
        assert result.returncode == 0, result.stderr.decode()
        stream = probe("out.mp4")
        assert {key: stream.get(key) for key in labels} == labels, stream

        actual = samples("out.mp4", "null", is_deep)
        assert actual.size == expected.size, f"{actual.size} samples, not {expected.size}"
        with np.errstate(divide="ignore"):
            psnr = 10 * np.log10(
                (1023 if is_deep else 255) ** 2 / np.mean((actual - expected) ** 2)
            )
        print(f"# {name}, between {converter}: {psnr:.1f} dB", flush=True)
        save_picture(name, clip, reference)
        assert psnr >= least, f"{name}: {psnr:.1f} dB"


def gain(format):
    """In floats, since swscale's integer routes to RGB are coarser than the filter."""
    return (
        "zscale=filter=bilinear,format=gbrpf32le,colorchannelmixer=gg=0.8:bb=0.6,"
        f"zscale=filter=bilinear:matrix=709:chromal=left:range={'full' if 'j' in format else 'tv'},"
        f"format={format}"
    )


def test_ten_bits():
    clip = make(f"scale=640:360,format=yuv420p10le,{BT709}", MAKE_H265)
    labels = {"pix_fmt": "yuv420p10le", "color_space": "bt709"}
    smaller = f"scale=426:240:{LANCZOS}:{LEFT}"
    check("10-bit-scale", clip, "builtin=scale ! video/x-raw,height=240", smaller, **labels)
    check("10-bit-balance", clip, GAIN, gain("yuv420p10le"), **labels)


def test_hdr():
    to_pq = "zscale=t=smpte2084:p=bt2020:m=bt2020nc:npl=600,format=yuv420p10le"
    clip = make(f"scale=640:360,{BT709},{to_pq}", MAKE_H265)
    check(
        "hdr-scale",
        clip,
        "builtin=scale ! video/x-raw,width=320",
        f"scale=320:180:{LANCZOS}:{LEFT}",
        pix_fmt="yuv420p10le",
        color_transfer="smpte2084",
        color_primaries="bt2020",
    )
    # Only libplacebo has the curve. It applies it to intensity, where tonemap applies it to the
    # brightest channel, and it lifts black for a display of finite contrast.
    mapped = (
        "libplacebo=tonemapping=bt.2390:tonemapping_param=0.5:peak_detect=0:gamut_mode=clip:"
        "contrast_recovery=0:dithering=none:colorspace=bt709:color_primaries=bt709:color_trc=bt709:"
        "range=tv:format=yuv420p"
    )
    settings = "builtin=tonemap ! video/x-raw,format=I420,colorimetry=bt709"
    check("hdr-tonemap", clip, settings, mapped, 25, pix_fmt="yuv420p", color_transfer="bt709")


def test_full_range():
    clip = make(
        "scale=640:360:out_range=pc,format=yuvj420p,setparams=colorspace=unknown", MAKE_H264
    )
    smaller = f"scale=320:180:{LANCZOS}:{LEFT}"
    check("full-scale", clip, "builtin=scale output-dims=320,180", smaller, pix_fmt="yuvj420p")

    clip = make(f"scale=640:360:out_range=pc,format=yuvj420p,{BT709}", MAKE_H264)
    check("full-balance", clip, GAIN, gain("yuvj420p"), pix_fmt="yuvj420p")
    limited = "scale=out_range=tv:flags=accurate_rnd,format=yuv420p"
    settings = "builtin=sharpen params=amount=0 ! video/x-raw,colorimetry=bt709"
    check("full-to-limited", clip, settings, limited, pix_fmt="yuv420p")

    clip = make(f"scale=640:360:out_range=pc,format=yuvj422p,{BT709}", MAKE_H264)
    check("full-422-balance", clip, GAIN, gain("yuvj422p"), pix_fmt="yuvj422p")


def test_interlaced():
    pan = "scale=800:450,crop=640:360:16*n:8*n"
    clip = make(f"{pan},interlace=lowpass=0,{BT709}", f"{MAKE_H264} -flags +ilme+ildct")
    settings = "builtin=scale ! video/x-raw,height=240"
    smaller = f"scale=426:240:interl=1:{LANCZOS}:{LEFT}"
    check("interlaced-scale", clip, settings, smaller, pix_fmt="yuv420p", field_order="tt")


def test_anamorphic():
    clip = make(f"scale=720:480,setsar=32/27,{BT709}", MAKE_H264)
    labels = {"pix_fmt": "yuv420p", "sample_aspect_ratio": "32:27"}
    check("anamorphic-balance", clip, GAIN, gain("yuv420p"), **labels)
    labels["sample_aspect_ratio"] = "1:1"
    settings = "builtin=scale ! video/x-raw,pixel-aspect-ratio=1/1"
    check("anamorphic-scale", clip, settings, f"scale=854:480:{LANCZOS}:{LEFT}", **labels)


def test_rotated():
    make(f"scale=640:360,transpose=cclock,{BT709}", MAKE_H264, "sideways.mp4")
    ffmpeg("-display_rotation -90 -i sideways.mp4 -c copy in.mp4")
    # FFmpeg turns the clip as it decodes it.
    settings = "builtin=rotate params=angle=auto"
    check("rotated", "in.mp4", settings, "null", pix_fmt="yuv420p", width=640, side_data_list=None)


tap.main()
