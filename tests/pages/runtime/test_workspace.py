import os
import time

import pytest
from starlette.requests import HTTPConnection

from pages.parts.runtime import workspace
from pages.parts.runtime.server import admit
from tdcore.errors import InputError
from tdcore.launch import CLASSROOM_MINUTES


@pytest.fixture
def visitor(monkeypatch, tmp_path):
    monkeypatch.setenv("TDCORE_HOME", str(tmp_path))
    monkeypatch.setenv(CLASSROOM_MINUTES, "10")
    return arrive(tmp_path.name)


def arrive(cookie):
    opened = workspace.of_visitor({workspace.COOKIE: cookie})
    opened.renew()
    return opened


def request(client="127.0.0.1", method="GET", **headers):
    """A request as the server would see it. Nothing is sent."""
    pairs = {"host": "127.0.0.1:8501", **headers}.items()
    raw = [(name.replace("_", "-").encode(), value.encode()) for name, value in pairs]
    return HTTPConnection({"type": "http", "method": method, "client": (client, 1), "headers": raw})


@pytest.mark.parametrize(
    "name",
    [
        "",
        " ",
        "../a",
        "a/b",
        "a\\b",
        "/a",
        "C:a",
        ".a",
        "..",
        "a\0",
        "NUL",
        "com1.x",
        "α" * 99,
        "digits",
    ],
)
def test_a_name_that_is_no_plain_file_name_is_refused(visitor, name):
    with pytest.raises(InputError):
        visitor.project_path(name)


def test_a_project_is_listed_under_the_name_it_was_given(visitor):
    for name in ("MS 12.10", "e\u0301 ꝛ [1]"):
        visitor.project_path(name).touch()
    assert visitor.projects() == ["MS 12.10", "é ꝛ [1]"]
    assert arrive("another").projects() == []


def test_a_cookie_cannot_choose_its_folder(visitor):
    assert arrive("../../projects").folder.parent == visitor.folder.parent
    with pytest.raises(InputError, match="cookie"):
        workspace.of_visitor({})


def test_only_expired_workspaces_are_deleted(visitor):
    idle = arrive("idle")
    for path in (*idle.folder.iterdir(), idle.folder, visitor.folder):
        os.utime(path, (time.time() - 60,) * 2)
    workspace.delete_expired()
    assert not idle.folder.exists()
    assert visitor.seconds_left() == pytest.approx(600, abs=60)


def test_uploads_stop_at_the_allowance(visitor, tmp_path):
    half = str(workspace.MAX_UPLOAD_BYTES // 2 + 1)
    upload = request(
        method="PUT", cookie=f"{workspace.COOKIE}={tmp_path.name}", content_length=half
    )
    admit(upload)
    with pytest.raises(InputError, match="may upload"):
        admit(upload)
    with pytest.raises(InputError, match="size"):
        admit(request(method="PUT"))
    assert arrive("another").upload_bytes_left() == workspace.MAX_UPLOAD_BYTES


def test_a_full_workspace_takes_no_more(visitor, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_WORKSPACE_BYTES", 100)
    visitor.project_path("a").write_bytes(bytes(60))
    visitor.check_room(40)
    with pytest.raises(InputError, match="holds"):
        visitor.admit_upload(41)


def test_a_full_classroom_keeps_those_it_has(visitor, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_VISITORS", 1)
    with pytest.raises(InputError, match="full"):
        arrive("late")
    visitor.renew()


@pytest.mark.parametrize(
    "stranger",
    [{"client": "192.0.2.7"}, {"host": "rebound.test:8501"}, {"origin": "http://site.test"}],
)
def test_outside_a_classroom_only_this_computer_is_served(stranger):
    admit(request(origin="http://127.0.0.1:8501"))
    with pytest.raises(InputError):
        admit(request(**stranger))


def test_a_classroom_serves_other_computers_but_not_other_sites(visitor):
    admit(request("192.0.2.7", host="teacher.test:8501", origin="http://teacher.test:8501"))
    with pytest.raises(InputError):
        admit(request("192.0.2.7", host="teacher.test:8501", origin="http://site.test"))
