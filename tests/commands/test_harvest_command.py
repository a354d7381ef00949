import json
import shutil
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from tdcore.cli import main
from tdcore.corpus.sources import open_corpus
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.errors import InputError
from tdcore.folios.io import harvest_folder as writing
from tdcore.folios.io.discovery import discover_pages
from tdcore.project.file import Project

PAGES = {
    name: write_page(documents()[n], lines=5, x_height=16) for name, n in (("A", 3), ("B", 30))
}


@pytest.fixture
def pages(tmp_path):
    for name, page in PAGES.items():
        (tmp_path / "pages" / name).mkdir(parents=True)
        Image.fromarray(page.pixels).save(tmp_path / "pages" / name / "f1r.png")
        (tmp_path / "pages" / name / "f1r.xml").write_bytes(alto_bytes(page, "f1r.png"))
    (tmp_path / "pages/books.csv").write_text("document,hand,date\nA,=Ann,s. xii\n", "utf-8")
    return tmp_path / "pages"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def table_in(folder):
    return pd.read_csv(folder / "letters.csv", dtype=str, keep_default_na=False)


def harvested(source, out):
    assert main(["harvest", str(source), "-o", str(out)]) == 0
    return table_in(out)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_pages_become_a_corpus_and_a_bad_one_is_named(run_cli, pages, out):
    (pages / "A/f2r.png").write_bytes(b"torn")
    shutil.copy(pages / "A/f1r.xml", pages / "A/f2r.xml")
    result = run_cli("harvest", pages, "-o", out)
    assert result.returncode == 0
    assert "Skipped A/f2r.png" in result.stderr
    table = table_in(out)
    first = "".join(table.query("document == 'A' and line == '1'")["letter"])
    assert first == "".join(filter(str.isalpha, PAGES["A"].lines[0].text))
    corpus = open_corpus(out)
    assert not corpus.skipped
    assert len(corpus) == (table["status"] == "accepted").sum() > 0.8 * len(table)
    row = corpus.table.query("document == 'A'").iloc[0]
    assert (row["hand"], row["date_from"], row["page"]) == ("=Ann", 1101, "f1r.png")
    x, y, width, height = (int(row[side]) for side in ("x", "y", "width", "height"))
    with Image.open(out / row["untouched"]) as crop:
        assert crop.tobytes() == PAGES["A"].pixels[y : y + height, x : x + width].tobytes()


def test_plain_text_serves_and_a_line_that_it_lacks_is_named(pages, out, capsys):
    for name, lost in (("A", 0), ("B", 1)):
        (pages / name / "f1r.xml").unlink()
        text = "\r\n".join(line.text for line in PAGES[name].lines[lost:])
        (pages / name / "f1r.txt").write_bytes(text.encode("utf-16"))
    table = harvested(pages, out)
    written = "".join(line.text for line in PAGES["B"].lines[1:])
    assert "".join(table.query("document == 'B'")["letter"]) == "".join(
        filter(str.isalpha, written)
    )
    assert (table["status"] == "accepted").mean() > 0.8
    assert "Skipped B/f1r.png" in capsys.readouterr().err


def test_harvesting_again_changes_nothing_even_inside_the_pages(pages):
    harvested(pages, pages / "out")
    before = contents(pages)
    harvested(pages, pages / "out")
    assert contents(pages) == before


def test_corrections_outlive_a_new_transcription(pages, out):
    table = harvested(pages, out).assign(note="")
    table.loc[0, "letter"] = "ꝛ"
    table.loc[1, "status"] = "excluded"
    table.loc[2, "x"] = str(int(table.loc[2, "x"]) + 2)
    table.loc[7, "negative"] = "yes"
    table.loc[3, "note"] = "see the tail"
    table.loc[table["document"] == "B", "date"] = "c. 1300"
    (out / table.loc[5, "file"]).unlink()
    Image.new("L", (9, 9)).save(out / table.loc[6, "file"])
    (out / "letters/mine.png").write_bytes(b"mine")
    mine = pd.DataFrame([{"file": "letters/mine.png", "letter": "z"}])
    pd.concat([table.drop(4), mine]).to_csv(out / "letters.csv", sep=";", index=False)

    xml = pages / "A/f1r.xml"
    last = PAGES["A"].lines[-1].text
    xml.write_bytes(xml.read_bytes().replace(last.encode(), f"Z{last[1:]}".encode()))
    (pages / "books.csv").write_text("document,hand,date\nA,Anna,s. xii\n", "utf-8")
    for _ in range(2):
        after = harvested(pages, out)
        start = after.query("document == 'A' and line == '1'").set_index("position")
        assert start.index.is_unique
        assert start.loc["1", "letter"] == "ꝛ"
        assert start.loc["2", "status"] == "excluded"
        assert start.loc["3", "x"] == table.loc[2, "x"]
        assert start.loc["4", "note"] == "see the tail"
        assert not {"5", "6"} & set(start.index)
        assert start.loc["7", "file"] == table.loc[6, "file"]
        assert start.loc["8", "negative"] == "yes"
        assert set(start["hand"]) == {"Anna"}
        assert set(after.query("document == 'B'")["date"]) == {"c. 1300"}
        assert (after["letter"] == "Z").sum() == 1
        assert len(after) == len(table) - 1
        on_disk = {path.relative_to(out).as_posix() for path in out.glob("letters/**/*.png")}
        assert on_disk == {*after["file"], table.loc[4, "file"]}


def test_other_pages_and_files_are_left_alone(pages, out):
    first = harvested(pages / "A", out)
    (out / "notes.txt").write_bytes(b"mine")
    both = harvested(pages / "B", out)
    assert both.query("document == 'A'").to_numpy().tolist() == first.to_numpy().tolist()
    (pages / "A/f1r.png").write_bytes(b"torn")
    assert sorted(harvested(pages, out)["file"]) == sorted(both["file"])
    assert (out / "notes.txt").read_bytes() == b"mine"


def harvest_with(pages, out, moment, action):
    """Harvest, and do something when these words of progress are reached."""
    writing.harvest_folder(
        discover_pages(pages), out, lambda _, words: words == moment and action()
    )


def interrupt():
    raise KeyboardInterrupt


def test_an_interrupted_harvest_keeps_its_finished_pages(pages, out):
    with pytest.raises(KeyboardInterrupt):
        harvest_with(pages, out, "Cutting B/f1r.png", interrupt)
    assert set(table_in(out)["document"]) == {"A"}


def test_a_second_harvest_into_a_busy_folder_is_refused(pages, out, capsys):
    codes = []
    second = ["harvest", str(pages / "B"), "-o", str(out)]
    harvest_with(pages / "A", out, "Cutting A/f1r.png", lambda: codes.append(main(second)))
    assert codes == [1]
    assert "Another harvest is writing" in capsys.readouterr().err
    assert set(harvested(pages / "B", out)["document"]) == {"A", "B"}


@pytest.mark.parametrize("moment", ["Cutting B/f1r.png", "Writing B/f1r.png"])
def test_an_edit_made_during_a_harvest_is_kept(pages, out, moment):
    table = harvested(pages / "A", out)
    table.loc[0, "letter"] = "ꝛ"
    refusal = pytest.raises(InputError, match="saved just now")
    with refusal if moment.startswith("Writing") else nullcontext():
        harvest_with(pages, out, moment, lambda: table.to_csv(out / "letters.csv", index=False))
    assert table_in(out)["letter"][0] == "ꝛ"
    after = harvested(pages, out)
    assert (after["letter"][0], set(after["document"])) == ("ꝛ", {"A", "B"})


def test_a_kill_or_a_full_disk_at_any_step_loses_nothing_and_resumes(pages, out, monkeypatch):
    expected, replace, finished = harvested(pages, out.with_name("whole")), Path.replace, []
    # Each of these is where the disk fills once, and every write fails from there on.
    steps = ["letters.csv", "003-001", "letters.new", ".ready"]

    def failing(path, target):
        if finished or (steps and steps[0] in f"{path} {target}"):
            finished.append(True)
            raise OSError(28, "No space left on device")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    while steps:
        assert main(["harvest", str(pages), "-o", str(out)]) == 1
        assert (out / "letters.csv").exists() or not list(out.glob("[!.]*"))
        monkeypatch.setattr(writing, "_zipped", None)  # no page is cut twice
        steps.pop(0), finished.clear()
    pd.testing.assert_frame_equal(harvested(pages, out), expected)
    assert not open_corpus(out).skipped


def test_a_project_is_written_directly_and_holds_the_same_letters(pages, out, capsys):
    harvested(pages, out)
    folder, path = open_corpus(out), out.with_suffix(".tdproject")
    for words in ("Added", "had already: 2"):
        assert main(["harvest", str(pages), "-o", str(path)]) == 0
        assert words in capsys.readouterr().err
    corpus, columns = open_corpus(path), ["letter", "document", "hand", "date", "page", "line", "x"]
    assert corpus.table[columns].equals(folder.table[columns])
    assert corpus.fingerprints.tolist() == folder.fingerprints.tolist()
    assert len(Project(path).history()) == 1


def test_a_record_of_format_one_is_still_read(pages, out):
    table = harvested(pages / "A", out)
    (record,) = (out / ".harvest").glob("*.json")
    assert record.name == "b282899055f9a4719be98d5a.json"
    box = table.loc[0, ["letter", "x", "y", "width", "height"]].to_dict()
    deleted = {"file": "letters/A/f1r/old.png", "untouched": "untouched/A/f1r/old.png"}
    record.write_text(json.dumps({"format": 1, "page": "A/f1r.png", "cuts": [deleted | box]}))
    table.head(0).to_csv(out / "letters.csv", index=False)
    assert list(harvested(pages / "A", out)["file"]) == list(table["file"][1:])


def test_mistakes_get_a_message_and_lose_nothing(pages, out, tmp_path, capsys):
    out.mkdir()
    (out / "letters.csv").write_bytes(b"name,price\nink,3\n")
    (tmp_path / "empty").mkdir()
    for source, target, words in (
        (pages, out, "is left as it is"),
        (pages, out / "letters.csv", "is a file"),
        (tmp_path / "absent", out, "no file or folder"),
        (tmp_path / "empty", out, "No photograph"),
    ):
        assert main(["harvest", str(source), "-o", str(target)]) == 1
        assert words in capsys.readouterr().err
    assert contents(out) == {out / "letters.csv": b"name,price\nink,3\n"}
