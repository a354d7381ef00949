"""Each parser refuses input past its real limit, in a process with little memory and time."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from tdcore import limits

CAPPED = """
import json, resource, sys
from pathlib import Path
import cv2, openpyxl, pillow_heif, tifffile
import tdcore.analysis.recogniser, tdcore.corpus.sources, tdcore.folios.harvest
from tdcore.cli import main

def cap(kind, value):
    resource.setrlimit(kind, (value, resource.getrlimit(kind)[1]))

cv2.setNumThreads(0)
for arguments in json.loads(sys.argv[1]):
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    cap(resource.RLIMIT_AS, pages * resource.getpagesize() + 400 * 1024**2)
    cap(resource.RLIMIT_CPU, int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 10)
    try:
        main(arguments)
    except SystemExit:
        pass
    print(chr(0), file=sys.stderr)
"""


def sparse(path, size):
    with path.open("wb") as stream:
        stream.truncate(size + 1)


def huge_png(path, crop):
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 0, 0, 0, 0)
    path.write_bytes(crop[:12] + header + struct.pack(">I", zlib.crc32(header)) + crop[33:])


def swelling_zip(path, size):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a/1.png", "xl/sharedStrings.xml"):
            archive.writestr(name, b"0")
            archive.getinfo(name).file_size = size


def alto(path, lines, length):
    line = f'<TextLine HPOS="1" VPOS="1" WIDTH="25" HEIGHT="20"><String CONTENT="{"a" * length}"/>'
    path.write_text(f"<alto><Page>{f'{line}</TextLine>' * lines}</Page></alto>", "utf-8")


def table(path, rows, columns):
    path.write_text(f"file{',x' * columns}\n" + "1.png\n" * rows, "utf-8")


CASES = {
    "400 megapixels": ("big.png", lambda p: huge_png(p, p.with_name("1.png").read_bytes())),
    "The limit is 2 GB": ("big.png", lambda p: sparse(p, limits.MAX_FILE_BYTES)),
    "limit of 8 GB": ("big.zip", lambda p: swelling_zip(p, limits.MAX_ARCHIVE_BYTES)),
    "The limit is 256 MB": ("big.csv", lambda p: sparse(p, limits.MAX_TABLE_BYTES)),
    "limit of 256 MB": ("big.xlsx", lambda p: swelling_zip(p, limits.MAX_TABLE_BYTES)),
    "too many rows": ("big.csv", lambda p: table(p, 10 * limits.MAX_ROWS, 1)),
    "too many columns": ("big.csv", lambda p: table(p, 1, 100 * limits.MAX_COLUMNS)),
    "larger than 64 MB": ("1.xml", lambda p: sparse(p, 16 * limits.MAX_XML_BYTES)),
    "1,500 characters": ("1.xml", lambda p: alto(p, 1, 100 * limits.MAX_LINE_SIGNS)),
    "200,000 characters": ("1.xml", lambda p: alto(p, limits.MAX_PAGE_SIGNS // 100, 1000)),
    "is past the limit": ("big.model", lambda p: sparse(p, limits.MAX_FILE_BYTES)),
}


def test_input_past_each_limit_is_refused_in_little_memory_and_time(folder_of):
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces a cap on memory.")
    commands = []
    for name, write in CASES.values():
        path = folder_of({"1.png": 1}) / name
        write(path)
        commands.append(
            {
                ".xml": ["harvest", str(path), "-o", str(path.with_name("out"))],
                ".csv": ["inspect", str(path.parent)],
                ".xlsx": ["inspect", str(path.parent)],
                ".model": ["classify", str(path), str(path.with_name("1.png"))],
            }.get(path.suffix, ["inspect", str(path)])
        )
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, json.dumps(commands)],
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert run.returncode == 0, run.stderr
    for words, message in zip(CASES, run.stderr.split("\0")[:-1], strict=True):
        assert words in message
