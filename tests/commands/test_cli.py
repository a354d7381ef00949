import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from tdcore import cli, launch
from tdcore.commands import console
from tdcore.errors import InputError

# Stands in for the app, so that the handling of each way to end is tested apart from any command.
PRINTER = """
import sys
from tdcore import cli, launch
launch.run = lambda args: [print("ꝛ α אלף") for _ in range({lines})]
sys.exit(cli.main([]))
"""


def test_help_lists_every_command_and_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tdcore", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert not imported & {"numpy", "pandas", "streamlit", "PIL", "sklearn"}
    assert all(f"    {command}" in run.stdout for command in cli.COMMANDS)


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("No letters."), 1, "tdcore: No letters."),
        (PermissionError(13, "Permission denied", "a.csv"), 1, "tdcore: a.csv: Permission denied."),
        (MemoryError(), 1, "tdcore: There is not enough memory"),
        (KeyboardInterrupt(), 130, "tdcore: stopped."),
    ],
)
def test_a_failure_is_one_line(monkeypatch, capsys, error, status, message):
    def fail(args):
        raise error

    monkeypatch.setattr(launch, "run", fail)
    assert cli.main([]) == status
    output, errors = capsys.readouterr()
    assert output == ""
    assert errors.strip().startswith(message)
    assert "\n" not in errors.strip()


def test_output_is_utf8_under_a_windows_code_page():
    run = subprocess.run(
        [sys.executable, "-c", PRINTER.format(lines=1)],
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        check=True,
    )
    assert run.stdout == "ꝛ α אלף\n".encode()


def test_a_closed_pipe_ends_the_command_quietly():
    command = [sys.executable, "-c", PRINTER.format(lines=10**6)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == cli.PIPE_CLOSED


def test_a_port_in_use_is_named(run_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = run_cli("--no-browser", "--port", port)
    assert run.returncode == 1
    assert f"port {port}" in run.stderr


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--address", "127.0.0.1"], "--classroom"),
        (["--port", "70000"], "--port"),
        (["--classroom", "--expire", "0"], "--expire"),
    ],
)
def test_bad_launch_options_are_refused(capsys, options, named):
    assert cli.main(options) == 1
    assert named in capsys.readouterr().err


def test_json_is_strict(capsys):
    console.print_json({"year": np.float32("nan"), "rows": np.arange(2), np.str_("α"): (np.True_,)})
    assert json.loads(capsys.readouterr().out) == {"year": None, "rows": [0, 1], "α": [True]}


def test_a_file_name_cannot_drive_the_terminal(capsys):
    console.warn("a\x1b[2J.png")
    assert capsys.readouterr().err == "a\\x1b[2J.png\n"
