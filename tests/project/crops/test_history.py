"""Undo and redo."""

import pytest

from tdcore.errors import InputError
from tdcore.project import corrections
from tdcore.project.documents import edit_document
from tdcore.project.file import Project
from tdcore.project.letters import delete_letters
from tests.support.projects import state


def test_every_change_can_be_undone_and_redone(project):
    def replace_and_delete():
        with project.change("Any tables") as db:
            db.execute("INSERT OR REPLACE INTO settings VALUES ('one form: a', ?)", (b"\0\1",))
            db.execute("UPDATE letters SET id = 99 WHERE file = 'A/1.png'")
            delete_letters(db, ["a/1.png"])

    states, revisions = [state(project)], {project.revision}
    for change in (
        lambda: corrections.relabel(project, {"a/1.png": "ſ", "b.png": "r"}),
        lambda: corrections.exclude(project, ["A/1.png"]),
        lambda: corrections.accept(project, ["aux/x?.png"]),
        lambda: corrections.invert(project, ["b.png"]),
        lambda: corrections.assign(project, ["b.png"], document="0012"),
        lambda: edit_document(project, "0012", hand="Otto", date="1150-75"),
        lambda: corrections.refuse_split(project, "a"),
        lambda: project.store_model("m", b"model", project.corpus()),
        replace_and_delete,
    ):
        change()
        assert state(project) != states[-1]
        states.append(state(project))
        revisions.add(project.revision)
    assert len(revisions) == len(states)
    for _ in range(2):
        for expected in states[-2::-1]:
            Project(project.path).undo()
            assert state(project) == expected
        for expected in states[1:]:
            project.redo()
            assert state(project) == expected
    assert project.redo() is None


def test_a_new_change_ends_redo_but_an_empty_one_does_not(project):
    corrections.exclude(project, ["b.png"])
    project.undo()
    corrections.exclude(project, ["absent.png"])
    assert [change.undone for change in project.history()] == [False, True]
    corrections.exclude(project, ["a/1.png"])
    assert project.redo() is None


def test_undo_does_not_take_back_another_tabs_change(project):
    seen = project.history()[-1].id
    corrections.exclude(Project(project.path), ["b.png"])
    with pytest.raises(InputError, match="another tab"):
        project.undo(seen)


def test_rows_that_one_change_touched_many_times_come_back_as_they_were(project):
    before = state(project)
    with project.change("Shuffle") as db:
        for old, new in (("b.png", "spare"), ("a/1.png", "b.png"), ("spare", "a/1.png")):
            db.execute("UPDATE letters SET file = ? WHERE file = ?", (new, old))
        db.execute("UPDATE letters SET id = id + 10, status = 'excluded' WHERE id < 3")
        db.execute("UPDATE letters SET id = 1 WHERE id = 3")
        db.execute("DELETE FROM letters WHERE id = 12")
    after = state(project)
    for _ in range(2):
        project.undo()
        assert state(project) == before
        project.redo()
        assert state(project) == after != before
