"""Tells a video file that was cut short, which GStreamer's demuxers play as far as it goes."""

import os
import struct
from typing import BinaryIO

MATROSKA, SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
# An MP4's boxes that can only be there for the video's sake.
MEDIA_BOXES = (b"mdat", b"moof", b"moov")


def lacks_part_of_mp4(file: BinaryIO, size: int) -> bool:
    at = 0
    while at + 16 <= size:
        file.seek(at)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        if length < 8:
            return False
        at += length
        if at > size:
            return kind in MEDIA_BOXES
    return False


def read_length(file: BinaryIO) -> int:
    """Of a Matroska element, or 0 for the value that means "unknown"."""
    first = file.read(1) or b"\xff"
    n_bytes = 9 - first[0].bit_length()
    unknown = (1 << 7 * n_bytes) - 1
    length = int.from_bytes(first + file.read(n_bytes - 1)) & unknown
    return 0 if length == unknown else length


def lacks_part_of_matroska(file: BinaryIO, size: int) -> bool:
    file.seek(len(MATROSKA))
    file.seek(min(read_length(file), size), os.SEEK_CUR)
    return file.read(4) == SEGMENT and read_length(file) + file.tell() > size


def is_cut_short(path: str) -> bool:
    """Whether an MP4, QuickTime, Matroska or WebM file is shorter than it says."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start, size = file.read(8), os.path.getsize(path)
        if start.startswith(MATROSKA):
            return lacks_part_of_matroska(file, size)
        return start[4:] == b"ftyp" and lacks_part_of_mp4(file, size)
