import numpy as np
import pytest
from joblib import parallel_config

from tdcore.analysis.paleography.codex.stored import project_book
from tdcore.corpus.teaching.codex import NAME, STINTS, codex_files
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project


@pytest.fixture(autouse=True, scope="module")
def one_process():
    with parallel_config(n_jobs=1):
        yield


@pytest.fixture(scope="session")
def codex_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("codex")
    (folder / NAME).mkdir()
    for path, data in codex_files().items():
        (folder / path).write_bytes(data)
    return folder / NAME


@pytest.fixture(scope="session")
def cut_codex(codex_folder):
    project = Project.create(codex_folder.parent / "cut.tdproject")
    with parallel_config(n_jobs=1):
        add_pages(project, codex_folder)
    return project


@pytest.fixture
def project(cut_codex, tmp_path):
    return Project.from_bytes(cut_codex.to_bytes(), tmp_path / "codex.tdproject")


@pytest.fixture(scope="session")
def book(cut_codex):
    return project_book(cut_codex, NAME)


@pytest.fixture(scope="session")
def truth():
    """The scribe of each line of the simulated codex, from 0."""
    return np.array(["ABC".index(hand) for hand in "".join(STINTS.values()).upper()])
