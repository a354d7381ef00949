"""Correcting the rough reading of a bare photograph."""

from tdcore.corpus.datasets.leaf import leaf_file
from tdcore.project.collecting import add_pages, cut_again
from tdcore.project.file import Project
from tdcore.project.stored_pages import load_page
from tdcore.project.transcribing import set_text, text_of


def test_correcting_one_line_accepts_no_doubtful_letter_of_the_others(data_folder, tmp_path):
    project = Project.create(tmp_path / "a.tdproject")
    photograph = (data_folder / leaf_file().path).read_bytes()
    (title,) = add_pages(project, {"24v.jpg": photograph}).pages

    def accepted():
        letters = project.letters().query("status == 'accepted' and line > 1")
        return set(zip(letters["line"], letters["position"], letters["letter"], strict=True))

    before, rough = accepted(), text_of(load_page(project, title))
    set_text(project, title, "Q" + rough[1:])
    cut_again(project, load_page(project, title))
    assert accepted() <= before
    assert len(accepted()) > 0.9 * len(before)
    letters = project.letters()
    assert set(letters.loc[letters["line"] == 1, "labelled_by"]) == {""}
    assert set(letters.loc[letters["line"] > 1, "labelled_by"]) == {"model"}
