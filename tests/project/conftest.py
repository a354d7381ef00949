import shutil

import pytest

from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.folios.harvest import harvest_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.imaging.decode import encode_png
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project


@pytest.fixture(scope="session")
def written():
    return write_page(documents()[15], lines=8)


@pytest.fixture(scope="session")
def files(written):
    return {
        "books/Psalter/1r.png": encode_png(written.pixels),
        "books/Psalter/1r.xml": alto_bytes(written, "1r.png"),
        "books/documents.csv": b"document,hand,date\nPsalter,Anna,s. xii\n",
    }


@pytest.fixture(scope="session")
def cuts(files):
    return harvest_page(discover_pages(files).pages[0]).cuts


@pytest.fixture(scope="session")
def harvested(files, tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("pages") / "first.tdproject")
    add_pages(project, files)
    return project.path


@pytest.fixture
def project(harvested, tmp_path):
    return Project(shutil.copy(harvested, tmp_path / "copy.tdproject"))


@pytest.fixture
def empty(tmp_path):
    return Project.create(tmp_path / "empty.tdproject")
