import io
import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tdcore.errors import InputError
from tdcore.imaging import decode
from tdcore.imaging.decode import count_pages, decode_image, encode_png

pillow_heif.register_heif_opener()


def letter_f():
    image = Image.new("L", (48, 64), 202)
    ImageDraw.Draw(image).line([(38, 10), (12, 10), (12, 56), (12, 30), (30, 30)], 35, 6)
    return image


F = letter_f()
INK = np.asarray(F) < 100


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def tiff(samples, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, samples, **options)
    return stream.getvalue()


def deep(ink, ground, dtype):
    return np.where(INK, ink, ground).astype(dtype)


def in_alpha(mode):
    image = Image.new(mode, F.size)
    image.putalpha(Image.fromarray(deep(255, 0, np.uint8)))
    return image


def with_hole():
    samples = deep(0.1, 0.8, np.float32)
    samples[0, 0] = np.nan
    return samples


FILES = {
    "16-bit TIFF": lambda: tiff(deep(9000, 52000, np.uint16)),
    "big-endian": lambda: tiff(deep(9000, 52000, np.uint16), byteorder=">"),
    "white is zero": lambda: tiff(deep(52000, 9000, np.uint16), photometric="miniswhite"),
    "12 bits in 16": lambda: tiff(deep(500, 3300, np.uint16)),
    "16-bit colour": lambda: tiff(np.dstack([deep(9000, 52000, np.uint16)] * 3)),
    "16-bit PNG": lambda: saved(Image.fromarray(deep(9000, 52000, np.uint16)), "PNG"),
    "signed": lambda: tiff(deep(-20000, 20000, np.int16)),
    "32-bit": lambda: tiff(deep(9e6, 52e6, np.int32)),
    "float to 1": lambda: tiff(deep(0.14, 0.8, np.float32)),
    "float to 65535": lambda: tiff(deep(9000, 52000, np.float32)),
    "float with NaN": lambda: tiff(with_hole()),
    "double": lambda: tiff(deep(0.14, 0.8, np.float64)),
    "float colour": lambda: tiff(np.dstack([deep(0.14, 0.8, np.float32)] * 3), photometric="rgb"),
    "float colour, LZW": lambda: tiff(
        np.dstack([deep(0.14, 0.8, np.float32)] * 3), photometric="rgb", compression="lzw"
    ),
    "planes apart": lambda: tiff(
        np.array([deep(150, 820, np.uint16)] * 3), photometric="rgb", planarconfig="separate"
    ),
    "16-bit CMYK": lambda: tiff(
        np.dstack([deep(0, 0, np.uint16)] * 3 + [deep(60000, 9000, np.uint16)]),
        photometric="separated",
    ),
    "10-bit colour PNG": lambda: imagecodecs.png_encode(np.dstack([deep(150, 820, np.uint16)] * 3)),
    "16-bit alpha": lambda: imagecodecs.png_encode(
        np.dstack([deep(0, 0, np.uint16), deep(65535, 0, np.uint16)])
    ),
    "16-bit keyed out": lambda: saved(
        Image.fromarray(deep(17000, 0, np.uint16)), "PNG", transparency=0
    ),
    "ink in alpha": lambda: saved(in_alpha("RGBA"), "PNG"),
    "grey in alpha": lambda: saved(in_alpha("LA"), "PNG"),
    "black keyed out": lambda: saved(Image.fromarray(deep(35, 0, np.uint8)), "PNG", transparency=0),
    "palette": lambda: saved(F.convert("RGB").quantize(4), "PNG"),
    "GIF": lambda: saved(F, "GIF"),
    "1-bit": lambda: saved(Image.fromarray(~INK), "TIFF", compression="group4"),
    "CMYK JPEG": lambda: saved(F.convert("CMYK"), "JPEG"),
    "CMYK TIFF": lambda: saved(F.convert("CMYK"), "TIFF"),
    "Lab": lambda: saved(Image.merge("LAB", (F, F, F)), "TIFF"),
    "WebP": lambda: saved(F, "WEBP"),
    "JPEG 2000": lambda: saved(F, "JPEG2000"),
    "HEIC": lambda: saved(F.convert("RGB"), "HEIF"),
    "BMP": lambda: saved(F, "BMP"),
}


def assert_is_the_letter(pixels):
    assert pixels.dtype == np.uint8
    grey = np.atleast_3d(pixels).mean(axis=2)
    assert grey.shape == INK.shape
    assert grey[~INK].mean() - grey[INK].mean() > 120
    assert ((grey < 120) == INK).mean() > 0.99


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_the_same_letter(kind):
    assert_is_the_letter(decode_image(FILES[kind]()))


def test_sixteen_bits_give_the_tones_of_eight():
    assert np.array_equal(decode_image(FILES["16-bit TIFF"]()), F)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG", "WEBP"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, "FLIP_LEFT_RIGHT"),
        (3, "ROTATE_180"),
        (5, "TRANSPOSE"),
        (6, "ROTATE_90"),
        (8, "ROTATE_270"),
    ],
)
def test_orientation_is_applied_exactly_once(kind, orientation, stored, tmp_path):
    exif = Image.Exif()
    exif[274] = orientation
    data = saved(F.transpose(Image.Transpose[stored]), kind, exif=exif)
    (tmp_path / "wrong.BMP").write_bytes(data)
    assert_is_the_letter(decode_image(data))
    assert_is_the_letter(decode_image(tmp_path / "wrong.BMP"))


@pytest.mark.parametrize("kind", ["16-bit TIFF", "ink in alpha", "palette", "CMYK TIFF"])
def test_converting_in_strips_changes_nothing(kind, monkeypatch):
    whole = decode_image(FILES[kind]())
    monkeypatch.setattr(decode, "_STRIP_PIXELS", 500)
    assert np.array_equal(decode_image(FILES[kind]()), whole)


def white_png(width, height, rows):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    body = chunk(b"IDAT", zlib.compress((b"\0" + b"\xff" * (width // 8)) * rows, 1))
    return b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b"")


def test_a_scan_of_200_megapixels_opens():
    assert decode_image(white_png(16000, 12500, 12500), longest=1000).shape == (781, 1000)


def test_past_the_limit_only_the_header_is_read():
    with pytest.raises(InputError, match="400 megapixels"):
        decode_image(white_png(80000, 80000, 1))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"file,letter", "not an image"),
        (saved(F, "PNG")[:100], "truncated"),
        (saved(F, "JPEG")[:-150], "truncated"),
        (saved(F, "TIFF")[:-500], "truncated"),
    ],
    ids=["empty", "text", "PNG", "JPEG", "TIFF"],
)
def test_a_bad_file_names_its_fault(data, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(data)


def test_pixels_survive_being_stored():
    pixels = np.random.default_rng(0).integers(0, 256, (9, 7, 3), np.uint8)
    assert np.array_equal(decode_image(encode_png(pixels)), pixels)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(["palette", "GIF", "CMYK JPEG", "WebP", "double"]),
    st.integers(0, 400),
    st.integers(0, 255),
)
def test_a_damaged_file_gives_a_picture_or_a_message(kind, place, value):
    data = bytearray(FILES[kind]())
    data[place % len(data)] = value
    try:
        pixels = decode_image(bytes(data))
    except InputError:
        return
    assert pixels.dtype == np.uint8
    assert pixels.shape[2:] in ((), (3,))


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("compression", [None, "zlib", "lzw"])
def test_deep_colour_keeps_all_its_tones(bits, compression):
    tones = np.random.default_rng(0).integers(30, 220, (20, 30, 3))
    stream = io.BytesIO()
    samples = (tones * ((2**bits - 1) / 255)).round().astype(np.uint16)
    tifffile.imwrite(stream, samples, photometric="rgb", compression=compression)
    assert np.abs(decode_image(stream.getvalue()) - tones).max() <= 1


def book(dtype):
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream) as writer:
        for page in range(3):
            writer.write(np.zeros((8, 6), np.uint8), subfiletype=1)
            writer.write(np.full((40 + page, 30), np.iinfo(dtype).max // 5 * page, dtype))
    return stream.getvalue()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_pages_of_a_tiff_are_counted_and_read_without_its_thumbnails(dtype):
    assert count_pages(book(dtype)) == 3
    assert [len(decode_image(book(dtype), page=page)) for page in range(3)] == [40, 41, 42]
    assert count_pages(FILES["GIF"]()) == 1


def test_a_tiff_that_breaks_off_names_its_lost_page():
    data = book(np.uint8)
    with tifffile.TiffFile(io.BytesIO(data)) as whole:
        cut = data[: whole.pages[4].offset]
    assert count_pages(cut) == 3
    with pytest.raises(InputError, match="truncated"):
        decode_image(cut, page=2)


def test_a_deep_tiff_is_turned_upright():
    samples = np.rot90(deep(9000, 52000, np.uint16))
    assert_is_the_letter(decode_image(tiff(samples, extratags=[(274, "H", 1, 6)])))
