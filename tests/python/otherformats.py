"""gpudecompress on zlib, xz, bzip2, .Z and ZIP files."""

import bz2
import io
import lzma
import subprocess
import zipfile
import zlib
from pathlib import Path

import numpy as np
import tap
from launcher import launch

DATA = np.random.default_rng(1).integers(0, 40, 400_000, np.uint8).tobytes() + bytes(100_000)
FEEDS = ["! gpudecompress threads=4", "blocksize=1001 ! queue ! gpudecompress"]


def decompress(file, feed=FEEDS[0]):
    Path("in").write_bytes(file)
    return launch(f"filesrc location=in {feed} ! fdsink")


def assert_reads(file, data, options=""):
    for feed in FEEDS:
        result = decompress(file, f"{feed} {options}")
        assert result.returncode == 0 and result.stdout == data, result.stderr


def assert_reads_as_gzip(file, data):
    assert subprocess.run(["gzip", "-dc"], input=file, capture_output=True).stdout == data
    assert_reads(file, data)


def assert_refused(file, cause, options=""):
    result = decompress(file, f"{FEEDS[0]} {options}")
    assert result.returncode != 0 and cause in result.stderr.decode(), result.stderr


def lzw_codes(data, max_width, clears):
    """Yields each code with its width. A full table serves 3001 more codes before it is cleared."""
    first = 257 if clears else 256
    table, count, code = {}, 0, None
    for byte in [*data, None]:
        if code is None or (code, byte) in table:
            code = table.get((code, byte), byte)
            continue
        width = min(max((first + count - 1).bit_length(), 9), max(max_width, 10))
        yield code, width
        if first + count < 1 << max_width:
            table[code, byte] = first + count
        count, code = count + 1, byte
        if clears and first + count > (1 << max_width) + 3001:
            yield 256, width
            table, count = {}, 0


def compress(data, max_width=16, clears=True):
    file = bytearray([0x1F, 0x9D, max_width | clears << 7])
    group, n, width = 0, 0, 9
    for code, new_width in lzw_codes(data, max_width, clears):
        if n == 8 or new_width != width:
            file += group.to_bytes(width, "little")
            group, n, width = 0, 0, new_width
        group |= code << n * width
        n += 1
    return bytes(file + group.to_bytes((n * width + 7) // 8, "little"))


class Pipe(io.BytesIO):
    def seek(self, *args):
        raise OSError


def archive(*entries, method=zipfile.ZIP_DEFLATED, target=io.BytesIO, zip64=False):
    file = target()
    with zipfile.ZipFile(file, "w", method) as writer:
        for number, data in enumerate(entries):
            with writer.open(str(number), "w", force_zip64=zip64) as entry:
                entry.write(data)
    return file.getvalue()


def test_compress_equals_gzip():
    for max_width, clears in [(9, True), (12, True), (16, True)]:
        assert_reads_as_gzip(compress(DATA, max_width, clears), DATA)
    for data in [b"", b"a", b"aaaa"]:
        assert_reads_as_gzip(compress(data), data)


def test_damaged_compress_is_an_error():
    assert_refused(b"\x1f\x9d", "cut short")
    assert_refused(b"\x1f\x9d\x91" + bytes(99), ".Z file")
    assert_refused(compress(b"aaaa", clears=False), "compress 2.0")
    assert_refused(b"\x1f\x9d\x90a\xfe\x03" + bytes(99), ".Z file")


def test_zip_equals_gzip():
    for data in [DATA, b""]:
        for options in [{}, {"method": zipfile.ZIP_STORED}, {"target": Pipe}]:
            assert_reads_as_gzip(archive(data, **options), data)


def test_zip64():
    for options in [{}, {"method": zipfile.ZIP_STORED}, {"target": Pipe}]:
        assert_reads(archive(DATA, zip64=True, **options), DATA)


def test_npz_of_one_array():
    np.savez_compressed("in.npz", np.arange(3))
    result = launch(
        "filesrc location=in.npz ! gpudecompress ! arrayparse ! arrayenc format=text ! fdsink"
    )
    assert result.stdout == b"0\n1\n2\n", result.stderr


def flipped(file, at):
    file = bytearray(file)
    file[at] ^= 1
    return file


def test_entry_picks_from_any_kind_of_zip():
    parts = [DATA[:70_000], b"", DATA[5:90_000]]
    for method in [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]:
        assert_reads(archive(*parts, method=method), parts[2], "entry=2")
    for method in [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED]:
        file = archive(*parts, method=method, target=Pipe)
        assert_reads(file, parts[2], "entry=2")
        assert_refused(file, "more than one entry. Set entry to one of: 0, 1, 2")
    assert_refused(archive(*parts), "no entry 3. Set entry to one of: 0, 1, 2", "entry=3")
    assert_refused(zlib.compress(b"x"), "not a ZIP archive", "entry=3")


def test_entry_picks_from_an_npz():
    for save in [np.savez, np.savez_compressed]:
        save("in.npz", xy=np.ones(3), x=np.arange(3))
        result = launch(
            "filesrc location=in.npz ! gpudecompress entry=x ! arrayparse ! "
            "arrayenc format=text ! fdsink"
        )
        assert result.stdout == b"0\n1\n2\n", result.stderr


def test_a_folder_that_macos_has_zipped():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("données/", b"")
        writer.writestr("données/x", DATA)
        writer.writestr("__MACOSX/données/._x", b"attributes")
    assert_reads(file.getvalue(), DATA)


def test_other_zip_is_an_error():
    assert_refused(flipped(archive(DATA), 6), "encrypted")
    assert_refused(flipped(archive(DATA), 14), "CRC does not match")
    assert_refused(flipped(archive(DATA), 22), "length does not match")
    assert_refused(flipped(archive(DATA, method=zipfile.ZIP_STORED), 9999), "CRC")
    for method in [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED]:
        assert_refused(archive(DATA, method=method)[:9999], "cut short")


def test_zlib_xz_and_bzip2():
    part = DATA[350_000:450_000]
    for pack in [zlib.compress, lzma.compress, bz2.compress]:
        file = pack(part)
        assert_reads(file + pack(b"") + pack(b"more"), part + b"more")
        assert_reads(pack(b""), b"")
        assert_refused(file[:-3], "cut short")
        assert_refused(flipped(file, len(file) // 2), "damaged")
        assert_refused(file + flipped(file, 0), "sound copy")
    assert_refused(flipped(zlib.compress(DATA), -1), "checksum does not match")
    assert_reads(zlib.compress(DATA * 3), DATA * 3)


def test_the_largest_zstd_window():
    command = ["zstd", "--long=31"]
    assert_reads(subprocess.run(command, input=DATA, capture_output=True).stdout, DATA)


if __name__ == "__main__":
    tap.main()
