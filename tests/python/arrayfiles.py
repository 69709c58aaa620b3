"""arrayparse and arrayenc on files that NumPy writes and reads."""

import io
import os
import signal
import subprocess
import time
import warnings
from pathlib import Path

import numpy as np
import tap
from launcher import launch

TYPES = ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]
PULLED = "filesrc location=in"
PUSHED = "filesrc location=in blocksize=7 ! queue"
rng = np.random.default_rng(3)


def run(pipeline):
    result = launch(pipeline)
    assert result.returncode == 0 and not result.stderr, (pipeline, result.stderr.decode())
    return result.stdout


def npy(array, version=None):
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def noise(dtype, shape):
    size = np.dtype(dtype).itemsize * int(np.prod(shape))
    return np.frombuffer(rng.bytes(size), dtype).reshape(shape)


def assert_same(actual, expected):
    expected = np.asarray(expected)
    if not expected.dtype.isnative:
        expected = expected.astype(expected.dtype.newbyteorder("="))
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (actual, expected)
    assert actual.tobytes() == expected.tobytes()


def check(data, expected, settings="", sources=(PULLED, PUSHED)):
    Path("in").write_bytes(data)
    for source in sources:
        run(f"{source} ! arrayparse {settings} ! arrayenc ! filesink location=out")
        assert_same(np.load("out"), expected)


def check_error(data, cause, settings=""):
    Path("in").write_bytes(data)
    for source in PULLED, PUSHED:
        result = launch(f"{source} ! arrayparse {settings} ! arrayenc ! filesink location=out")
        text = result.stderr.decode()
        assert result.returncode in (1, 255) and text.count(cause) == 1, (cause, text)


def buffer_sizes(pipeline):
    run(f"{pipeline} ! multifilesink location=part%05d")
    parts = sorted(Path().glob("part*"))
    sizes = [part.stat().st_size for part in parts]
    for part in parts:
        part.unlink()
    return sizes


def test_every_type_in_either_byte_order():
    for name in TYPES:
        for order, source in ("<", PULLED), (">", PUSHED):
            array = noise(order + name, (3, 5))
            check(npy(array), array, sources=[source])


def test_versions():
    array = noise("f4", (4, 2))
    for version in (1, 0), (2, 0), (3, 0):
        check(npy(array, version), array)


def test_python_2_header():
    check(
        npy(np.arange(6).reshape(2, 3)).replace(b"(2, 3), }", b"(2L, 3L)}"), [[0, 1, 2], [3, 4, 5]]
    )


def test_fortran_order():
    for dtype, shape in ("u1", (5, 3)), (">f8", (2, 3, 4)), ("i2", (3, 1, 2, 5)):
        array = np.asfortranarray(noise(dtype, shape))
        check(npy(array), array)
        check(npy(array) * 2, np.concatenate([array, array]), "rows-per-buffer=2")


def test_single_value():
    check(npy(np.float32(2.5)), np.float32(2.5))
    check(npy(np.int16(1)) + npy(np.int16(2)), np.array([1, 2], "i2"))


def test_empty():
    for shape in (0,), (0, 3):
        check(npy(np.zeros(shape, "f4")), np.zeros(shape, "f4"))
    check(b"", np.zeros((0, 2), "u2"), "type=uint16 dims=0,2")


def test_booleans_and_complex_numbers():
    check(npy([True, False]), [True, False])
    array = np.asfortranarray((rng.random((2, 3)) + 1j * rng.random((2, 3))).astype(">c8"))
    check(npy(array), array)
    check(npy(array), array, "part-size=8", [PULLED])
    check(npy(np.complex128(1 + 2j)), np.complex128(1 + 2j), sources=[PULLED])
    check(npy(np.complex64(1j)) * 2, np.complex64([1j, 1j]), sources=[PULLED])
    check(npy(np.complex64([1j, 2])), np.float32([0, 1, 2, 0]), "dims=0", [PULLED])


def test_other_spellings_of_a_type():
    for descr in "float64", "<d", "B", "=i2", "?", "complex64", "<l", ">H", "intc":
        header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (2,), }}\n".encode()
        data = b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + np.ones(2, descr).tobytes()
        check(data, np.load(io.BytesIO(data)), sources=[PULLED])


def test_records():
    fields = [
        (("title", "pos'"), "f4", (3,)),
        ("é→", "u1"),
        ("in", [("a", "i2"), ("s", "U2")], (2,)),
    ]
    array = noise(np.dtype(fields, align=True), (5,))
    records = array.view(f"V{array.itemsize}")
    check(npy(array), array)
    check(array.tobytes(), records, f"type=struct stride={array.itemsize}")


def test_npy_reshaped():
    array = noise("i4", (4, 6))
    check(npy(array), array.reshape(8, 3), "dims=0,3")
    check_error(npy(array), "16 bytes left over", "dims=0,5")


def test_npy_refused():
    good = npy(np.arange(10, dtype="f4"))
    check_error(npy(np.array([{}, 1], object)), "pickled")
    check_error(npy(np.array(["ab"])), "'<U2'")
    check_error(npy(np.zeros(2, [("a", ">f4")])), "other byte order")
    check_error(npy(np.zeros((3, 0))), "Dimension 2")
    check_error(npy(np.zeros((1,) * 9)), "more than 8 dimensions")
    check_error(good, "holds float32 [10], but type=uint8", "type=uint8")
    check_error(good[:-1], "39 of its 40 bytes")
    check_error(good[:50], "cut short in its header")
    check_error(good + b"x", "not another .npy")
    check_error(good[:6] + b"\4" + good[7:], "version 4.0")
    check_error(good.replace(b"shape", b"shope"), "damaged")
    check_error(good.replace(b"(10,), }" + b" " * 13, b"(100000000000000,), }"), "cut short")
    check_error(good.replace(b"(10,), }" + b" " * 18, b"(4000000000,4000000000,9)}"), "Dimension 2")
    check_error(good + npy(np.zeros(2, "u1")), "change from float32 [10] to uint8 [2]")


def test_raw_refused():
    check_error(bytes(8), "set `type`")
    check_error(bytes(10), "2 bytes left over", "type=float32")
    check_error(bytes(40), "16 bytes left over", "type=float32 dims=2,3")
    check_error(bytes(40), "16 bytes left over", "type=float32 dims=2,3 rows-per-buffer=1")
    check_error(bytes(8), "fewer than `offset`", "type=uint8 offset=9")
    check_error(bytes(8), "needs `stride`", "type=struct")
    check_error(bytes(8), "not a list of dimensions", "type=uint8 dims=2x4")
    check_error(bytes(8), "larger than any memory", "type=uint64 dims=2000000000,2000000000")


def test_raw_that_starts_like_a_npy():
    for data in b"\x93", b"\x93NUMP", b"\x93NUMPx and more":
        check(data, np.frombuffer(data, "u1"), "type=uint8")


def test_any_blocksize_gives_the_same_rows():
    for _ in range(12):
        array = noise(rng.choice(TYPES), (rng.integers(1, 90), rng.integers(1, 8)))
        offset, rows, blocksize = rng.integers(0, 40), rng.integers(0, 20), rng.integers(1, 300)
        check(
            bytes(int(offset)) + array.tobytes(),
            array,
            f"type={array.dtype} dims=0,{array.shape[1]} offset={offset} rows-per-buffer={rows}",
            [PULLED, f"filesrc location=in blocksize={blocksize} ! queue"],
        )


def test_buffer_sizes():
    for source in PULLED, "filesrc location=in ! queue":
        Path("in").write_bytes(bytes(18_000_000))
        block = (8 << 20) // 12 * 12
        sizes = buffer_sizes(f"{source} ! arrayparse type=float32 dims=0,3")
        assert sizes == [block, block, 18_000_000 - 2 * block]
        assert buffer_sizes(f"{source} ! arrayparse type=uint8 dims=3,3000000") == [9_000_000] * 2
        Path("in").write_bytes(npy(np.zeros((5, 2_000_000), "u1")))
        assert buffer_sizes(f"{source} ! arrayparse") == [10_000_000]
        assert buffer_sizes(f"{source} ! arrayparse rows-per-buffer=3") == [6_000_000, 4_000_000]


def test_memory_is_bounded():
    with open("in", "wb") as file:
        file.truncate(400 << 20)
    for source in PULLED, "filesrc location=in blocksize=65536 ! queue":
        line = (
            f"gst-launch-1.0 -q {source} ! arrayparse type=struct stride=16 ! arrayenc ! fakesink"
        )
        _, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, "gst-launch-1.0", line.split()), 0)
        assert status == 0 and usage.ru_maxrss < 200 << 10, usage


def test_npy_through_a_pipe():
    array = noise("u2", (1000, 3))
    Path("in").write_bytes(npy(array))
    output = run(f"{PULLED} ! arrayparse rows-per-buffer=64 ! arrayenc ! fdsink")
    assert_same(np.load(io.BytesIO(output)), array)


def test_a_npy_cut_short_leaves_the_rows_so_far():
    array = noise("u2", (100, 3))
    Path("in").write_bytes(npy(array)[:-50])
    result = launch(f"{PULLED} ! arrayparse part-size=60 ! arrayenc ! filesink location=out")
    assert result.returncode and b"cut short" in result.stderr
    assert_same(np.load("out"), array[:90])


def test_ctrl_c_leaves_the_rows_so_far():
    array = np.arange(100_000, dtype="f4")
    Path("in").write_bytes(npy(array))
    line = f"{PULLED} ! arrayparse part-size=400 ! identity sleep-time=20000 ! arrayenc ! filesink"
    for name, options in ("with", "-qe"), ("without", "-q"):
        command = ["gst-launch-1.0", options, *line.split(), f"location={name}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            while process.poll() is None and not (
                Path(name).exists() and Path(name).stat().st_size > 2000
            ):
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            assert b"ERROR" not in process.communicate(timeout=60)[1]
        rows = np.load(name)
        assert 0 < len(rows) < len(array)
        assert_same(rows, array[: len(rows)])


def test_appending():
    array = noise("i4", (10, 2))
    Path("in").write_bytes(npy(array))
    line = f"{PULLED} ! arrayparse part-size=16 ! arrayenc"
    run(f"{line} ! filesink location=out append=true")
    run(f"{line} ! filesink location=out file-mode=2")
    with open("out", "ab") as file:
        subprocess.run(
            ["gst-launch-1.0", "-q", *line.split(), "!", "fdsink"], stdout=file, check=True
        )
    with open("out", "rb") as file:
        for _ in range(3):
            assert_same(np.load(file), array)
        assert not file.read()


def test_text_follows_what_a_log_holds():
    Path("in").write_bytes(npy([1, 2]))
    command = f"gst-launch-1.0 -q {PULLED} ! arrayparse ! arrayenc format=text ! fdsink"
    subprocess.run(f"{{ echo before; {command}; echo after; }} > log", shell=True, check=True)
    assert Path("log").read_text() == "before\n1\n2\nafter\n"


def test_arrayenc_feeds_arrayparse():
    array = noise("f4", (9, 2))
    check(npy(array), array, "rows-per-buffer=2 ! arrayenc ! arrayparse", [PULLED])


def test_raw_output():
    array = noise(">i4", (7, 3))
    Path("in").write_bytes(npy(array))
    run(f"{PULLED} ! arrayparse rows-per-buffer=2 ! arrayenc format=raw ! filesink location=out")
    assert_same(np.fromfile("out", "i4").reshape(7, 3), array)


def as_text(array):
    Path("in").write_bytes(npy(array))
    return run(f"{PULLED} ! arrayparse ! arrayenc format=text ! fdsink").decode()


def test_text_reads_back_exactly():
    for name in TYPES:
        array = noise(name, (200, 4))
        np.testing.assert_array_equal(np.loadtxt(io.StringIO(as_text(array)), name), array)


def test_text_is_short():
    assert as_text(np.array([[10, 0.1], [np.nan, -np.inf]], "f4")) == "10 0.1\nnan -inf\n"
    assert as_text(np.array([-1, 2], "i1")) == "-1\n2\n"
    assert as_text(np.array([b"\x01\xff"], "V2")) == "01ff\n"


if __name__ == "__main__":
    tap.main()
