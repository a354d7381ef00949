"""Each way to install and start the app. Dependencies come from the present environment."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tdcore.paths import app_folder
from tests.support.serving import serve

SHIPPED = ("tdcore", "pages", "assets", ".streamlit", "app.py", "pyproject.toml")
ALSO_READ = ("requirements.txt", "LICENSE", "README.md", ".gitignore")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def check_first_screen(app, page):
    """The app shows its first picture in its own font, and has one socket, on loopback."""
    app.open(page)
    expect(page.get_by_test_id("stMain").locator("img").first).to_be_visible()
    assert page.request.get(f"{app.url}/fonts/Cardo104s.ttf").ok
    assert page.evaluate("[...document.fonts].find((f) => f.family == 'Cardo').status") == "loaded"
    server = psutil.Process(app.pid)
    sockets = [one for part in (server, *server.children(True)) for one in part.net_connections()]
    assert {end.ip for one in sockets for end in (one.laddr, one.raddr) if end} == {"127.0.0.1"}
    assert "Traceback" not in app.log()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in (*SHIPPED, *ALSO_READ):
        if (app_folder() / name).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(app_folder() / name, folder / name, ignore=ignore)
        elif (app_folder() / name).exists():
            shutil.copy(app_folder() / name, folder)
    return folder


def wheel(source, folder):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, source)
    return next(folder.glob("tdcore-*.whl"))


def git_url(source, folder):
    if not shutil.which("git"):
        pytest.skip("install git")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=0")
    for step in (["init"], ["add", "."], [*author, "commit", "--message", "Everything"]):
        run("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_app_runs_from_another_folder(package, source, tmp_path, page):
    site, elsewhere = tmp_path / "site packages", tmp_path / "Bibliothèque"
    (elsewhere / "pages").mkdir(parents=True)  # a paleographer may well have such a folder
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        *OFFLINE,
        "--target",
        site,
        package(source, tmp_path),
    )
    only_there = {"PYTHONPATH": str(site)}
    where = "from tdcore.paths import app_folder; print(app_folder().parent.parent.name)"
    found = run(sys.executable, "-c", where, cwd=elsewhere, env={**os.environ, **only_there})
    assert found.strip() == site.name

    command = [next((site / "bin").glob("tdcore*")), "--no-browser", "--port"]
    with serve(tmp_path / "home", command=command, environment=only_there, folder=elsewhere) as app:
        check_first_screen(app, page)


def test_streamlit_run_works_in_a_checkout(source, tmp_path, page):
    command = [sys.executable, "-P", "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    with serve(
        tmp_path, command=[*command, "--server.port"], environment={"PYTHONPATH": ""}, folder=source
    ) as app:
        check_first_screen(app, page)
