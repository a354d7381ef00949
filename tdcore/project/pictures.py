"""How a project keeps pictures: files under their digests, and letters in about a kilobyte each.

A letter cut from a page has no file. Its crop is made again, exactly, from the photograph and a
mask. Since that means decoding the photograph, sheets show a small JPEG instead.
"""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from imagecodecs import zlibng_encode

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.io.reader import decode_crop
from tdcore.corpus.letters import INK_LEVELS, ink_levels
from tdcore.folios.cutting.crops import masked, piece
from tdcore.folios.layout import Box, Cut
from tdcore.imaging.decode import decode_image, encode_compactly
from tdcore.imaging.ink import INK_VERSION, SIDE, NormalisedCrop, normalise_crop
from tdcore.project.rows import Row, insert

_EFFORT = 5  # of compression: less is no quicker on a kilobyte
_PREVIEW_SIDE, _PREVIEW_QUALITY = 56, 60
_START, _FRAME, _SCAN = b"\xff\xd8", b"\xff\xc0", b"\xff\xda"  # markers in a JPEG


class Picture(NamedTuple):
    """A row of `pictures`, with the letter's `fingerprint` and, if it has no mask, its `file`."""

    row: Row
    fingerprint: int
    file: bytes | None = None


def content_digest(data: bytes) -> str:
    """The name under which bytes are stored."""
    return hashlib.sha256(data).hexdigest()[:32]


def store_content(db: sqlite3.Connection, data: bytes) -> str:
    """Keep a file's bytes, once however often they are given."""
    digest = content_digest(data)
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
    return digest


def read_content(db: sqlite3.Connection, digest: str) -> bytes:
    """Stored bytes, checked against their digest."""
    row = db.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).fetchone()
    if row is None or not isinstance(row[0], bytes) or content_digest(row[0]) != digest:
        raise sqlite3.DatabaseError("a stored picture or model is not as it was saved")
    return row[0]


def drop_unused(db: sqlite3.Connection) -> None:
    """Delete the files and pictures that no letter, page or model names. Undo may need them."""
    db.execute(
        "DELETE FROM contents WHERE digest NOT IN (SELECT crop FROM letters "
        "UNION SELECT untouched FROM letters UNION SELECT photograph FROM pages "
        "UNION SELECT content FROM models)"
    )
    db.execute("DELETE FROM pictures WHERE id NOT IN (SELECT picture FROM letters)")


def fingerprint(image: Floats) -> int:
    """A number that is the same for the same normalised letter, however it is stored."""
    return int.from_bytes(hashlib.sha1(ink_levels(image).tobytes()).digest()[:8], signed=True)


def packed_form(form: NormalisedCrop, compact: bool) -> Row:
    """The columns that hold a normalised letter: in whole steps of ink, or else exactly."""
    image = ink_levels(form.image) if compact else np.asarray(form.image, "<f4")
    return {
        "ink_version": INK_VERSION,
        "aspect": float(form.aspect),
        "ground_tone": float(form.ground_tone),
        "ink_tone": float(form.ink_tone),
        "form": zlibng_encode(image.tobytes(), _EFFORT),
    }


def _inflated(packed: Any, most: int) -> bytes:
    """Compressed bytes, or none if they are damaged or longer than they should be."""
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(packed, most + 1)
    except zlib.error, TypeError:
        return b""
    return data if stream.eof else b""


def unpack_form(packed: Any, out: Floats) -> bool:
    """Write a stored form into a flat image, and say whether it was intact."""
    data = _inflated(packed, 4 * SIDE**2)
    if len(data) == SIDE**2:
        out[:] = np.frombuffer(data, np.uint8)
        out /= INK_LEVELS
    elif len(data) == 4 * SIDE**2:
        out[:] = np.frombuffer(data, "<f4")
    return len(data) in (SIDE**2, 4 * SIDE**2)


def _jpeg(pixels: Pixels) -> tuple[bytes, bytes]:
    """A JPEG as its tables and the rest. The tables are always the same, and the larger part."""
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    data = cv2.imencode(".jpg", ordered, (cv2.IMWRITE_JPEG_QUALITY, _PREVIEW_QUALITY))[1].tobytes()
    frame, scan = data.index(_FRAME), data.index(_SCAN)
    codes = frame + 2 + int.from_bytes(data[frame + 2 : frame + 4])
    return data[:frame] + data[codes:scan], _START + data[frame:codes] + data[scan:]


@cache
def _jpeg_tables() -> bytes:
    return _jpeg(np.zeros((8, 8, 3), np.uint8))[0]


def _preview(crop: Pixels) -> bytes:
    scale = _PREVIEW_SIDE / max(crop.shape[:2])
    if scale < 1:
        size = [max(1, round(side * scale)) for side in crop.shape[1::-1]]
        method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
        crop = np.asarray(cv2.resize(crop, size, interpolation=method))
    return _jpeg(crop)[1]


def whole_picture(
    crop: Pixels | bytes, negative: bool = False, form: NormalisedCrop | None = None
) -> Picture:
    """A letter that is kept as a file. A blank crop is an InputError."""
    file = crop if isinstance(crop, bytes) else encode_compactly(crop)
    form = form or normalise_crop(decode_crop(file, negative))
    return Picture(packed_form(form, compact=False), fingerprint(form.image), file)


def cut_pictures(cuts: Sequence[Cut], forms: Sequence[NormalisedCrop]) -> list[Picture]:
    """Letters that are kept as masks, if they have them."""
    # One kind of work at a time: taken letter by letter, it is half as fast.
    previews = [_preview(cut.crop) for cut in cuts]
    masks = [
        None if cut.mask is None else zlibng_encode(cut.mask.tobytes(), _EFFORT) for cut in cuts
    ]
    rows = [packed_form(form, compact=True) for form in forms]
    return [
        Picture(
            row | {"preview": preview, "mask": mask, "light_ink": bool(cut.negative)},
            fingerprint(form.image),
        )
        if mask
        else whole_picture(cut.crop, form=form)
        for cut, form, row, preview, mask in zip(cuts, forms, rows, previews, masks, strict=True)
    ]


def store_picture(db: sqlite3.Connection, picture: Picture) -> Row:
    """Keep a picture, and give the columns by which a letter names it."""
    return {
        "picture": insert(db, "pictures", picture.row),
        "fingerprint": picture.fingerprint,
        "crop": "" if picture.file is None else store_content(db, picture.file),
    }


def quick_crop(db: sqlite3.Connection, letter: Mapping[str, Any]) -> Pixels:
    """A letter's crop, to be shown."""
    if letter["crop"]:
        return decode_crop(read_content(db, letter["crop"]), letter["negative"])
    query = "SELECT CAST(preview AS BLOB) FROM pictures WHERE id = ?"
    (preview,) = db.execute(query, (int(letter["picture"]),)).fetchone() or [None]
    return decode_crop(_jpeg_tables() + (preview or b"").removeprefix(_START), letter["negative"])


class Originals:
    """Gives letters' pictures as they were brought or cut. It keeps one photograph decoded."""

    def __init__(self, decode: Callable[[str], Pixels] | None = None) -> None:
        self._decode = decode
        self._last: tuple[str, Pixels] | None = None

    def untouched(self, db: sqlite3.Connection, letter: Mapping[str, Any]) -> Pixels | bytes | None:
        """The letter with its neighbours, if that is known."""
        digest, last = letter["photograph"], self._last
        if letter["untouched"] or not digest:
            return read_content(db, letter["untouched"]) if letter["untouched"] else None
        if last is None or last[0] != digest:
            pixels = (
                self._decode(digest) if self._decode else decode_image(read_content(db, digest))
            )
            last = self._last = digest, pixels
        inside = piece(last[1], Box(*(int(letter[side]) for side in Box._fields)))
        if not inside.size:
            raise sqlite3.DatabaseError("a letter lies off its photograph")
        return np.ascontiguousarray(np.rot90(inside, int(letter["turns"])))

    def crop(self, db: sqlite3.Connection, letter: Mapping[str, Any]) -> Pixels | bytes:
        """The letter's file, or its pixels if it was cut here. `negative` is not applied."""
        if letter["crop"]:
            return read_content(db, letter["crop"])
        untouched = self.untouched(db, letter)
        query = "SELECT mask, light_ink FROM pictures WHERE id = ?"
        packed, light_ink = db.execute(query, (int(letter["picture"]),)).fetchone() or (b"", 0)
        if isinstance(untouched, np.ndarray):
            height, width = untouched.shape[:2]
            mask = np.frombuffer(_inflated(packed, height * width), np.uint8)
            if mask.size == height * width:
                return masked(untouched, mask.reshape(height, width), bool(light_ink))
        raise sqlite3.DatabaseError("a letter's mask is not as it was saved")

    def form(self, db: sqlite3.Connection, letter: Mapping[str, Any]) -> NormalisedCrop:
        """The letter normalised afresh."""
        crop, negative = self.crop(db, letter), letter["negative"]
        if isinstance(crop, bytes):
            return normalise_crop(decode_crop(crop, negative))
        return normalise_crop(255 - crop if negative else crop)
