"""Fixtures that write folders and zips of scribbles."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw


@pytest.fixture(scope="session")
def crop():
    """Makes the file of a scribble, a different one for each seed."""

    def make(seed, kind="PNG", ink=40, ground=220):
        image = Image.new("L", (30, 36), ground)
        points = np.random.default_rng(seed).integers(6, 25, 10).tolist()
        ImageDraw.Draw(image).line(points, ink, 3)
        stream = io.BytesIO()
        image.save(stream, kind)
        return stream.getvalue()

    return make


@pytest.fixture
def folder_of(tmp_path_factory, crop):
    """Writes {path: content} to a new folder. A number is a crop's seed."""

    def make(files):
        top = tmp_path_factory.mktemp("letters")
        for name, content in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(_bytes(content, crop))
        return top

    return make


@pytest.fixture
def zip_of(tmp_path_factory, crop):
    """As `folder_of`, but a zip, which can hold names that a file system cannot."""

    def make(files, name="letters.zip"):
        path = tmp_path_factory.mktemp("zip") / name
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in files.items():
                archive.writestr(member, _bytes(content, crop))
        return path

    return make


def _bytes(content, crop):
    if isinstance(content, int):
        return crop(content)
    return content.encode() if isinstance(content, str) else content
