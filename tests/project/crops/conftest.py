"""A project of a few imported crops, with no pages."""

import pytest

from tdcore.corpus.io.reader import read_corpus
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus

TABLE = """file,letter,document,hand,date,page,x,confidence,status,untouched
a/1.png,a,0012,,s. xii,1r,10,0.123456789,accepted,whole/1.png
A/1.png,A,0012,,s. xii,,,,,
aux/x?.png,=1+1,12.10,Hugo,AH 600,,,,doubtful,
b.png,ꝛ,12.10,Hugo,AH 600,,,,,
"""


@pytest.fixture
def source(zip_of, crop):
    images = {"a/1.png": 1, "A/1.png": 2, "aux/x?.png": 3, "whole/1.png": 5}
    return zip_of(images | {"b.png": crop(4, ink=230, ground=20), "letters.csv": TABLE})


@pytest.fixture
def project(tmp_path, source):
    project = Project.create(tmp_path / "Mes lettres #1 é%20.tdproject")
    add_corpus(project, read_corpus(source))
    return project
