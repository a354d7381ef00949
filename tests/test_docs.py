"""The manual's examples run, and its links lead somewhere. One example is the researcher's walk."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tdcore.cli import main
from tests.support.material import write_letters, write_pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TABLES = sorted((ROOT / "benchmarks").glob("*.md"))


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(pattern.findall(page.read_text(encoding="utf-8")))
    ]


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    """The files that the examples name, all simulated."""
    folder = tmp_path_factory.mktemp("examples")
    for name, count, books in [("reference", 600, range(1, 48, 4)), ("fragment", 40, range(1))]:
        shutil.unpack_archive(write_letters(folder / f"{name}.zip", count, books), folder / name)
    write_pages(folder / "pages", 1)
    return folder


@pytest.fixture
def folder(material, monkeypatch):
    monkeypatch.chdir(material)
    return material


@pytest.mark.parametrize("code", blocks("python"))
def test_python_example(code, folder, capsys):
    exec(code, {})
    if "figure-2.pdf" in code:
        scores = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
        assert len(scores) == 2
        assert min(scores) > 0.95
        assert (folder / "figure-2.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "code", [one for one in blocks("sh") if re.match("tdcore [a-z]", one[0][0])]
)
def test_command_example(code, folder, capsys):
    for line in code.splitlines():
        assert main(shlex.split(line)[1:]) == 0, capsys.readouterr().err


@pytest.mark.parametrize("page", [*PAGES, *TABLES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
