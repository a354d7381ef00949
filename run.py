"""Install Tangent Scriptorium beside this file, if need be, and run it. Needs only Python.

python run.py                 the app
python run.py test            the tests; further arguments go to pytest
python run.py ARGUMENTS       the same as `tdcore ARGUMENTS`
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = Path(os.environ.get("TDCORE_VENV") or HERE / ".venv").resolve()
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Make the virtual environment and fill it, unless that was done for these requirements."""
    recipe = [(HERE / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    digest = hashlib.sha256(b"".join([*recipe, bytes(HERE), extras.encode()])).hexdigest()
    stamp = VENV / f"installed-{digest[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)], stdout=sys.stderr):
        sys.exit("Could not make a virtual environment. On Debian or Ubuntu, install python3-venv.")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=HERE, stdout=sys.stderr):
        sys.exit("The installation failed. Check the network connection, and run this again.")
    stamp.touch()


def main(arguments: "list[str]") -> int:
    """Install what the arguments need, run them, and return the exit status."""
    if sys.version_info < (3, 15):
        sys.exit(
            "Tangent Scriptorium needs Python 3.15 or later: https://www.python.org/downloads/"
        )
    if arguments[:1] == ["test"]:
        install("[test,dask]")
        workers = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        workers.append("--no-loadscope-reorder")  # which would leave the longest tests till last
        command, folder = ["pytest", *workers, *arguments[1:]], HERE
        for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(threads, "1")  # the workers already fill the cores
    else:
        install("")
        command, folder = ["tdcore", *arguments], None
    with subprocess.Popen([str(PYTHON), "-P", "-m", *command], cwd=folder) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the child by itself
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    return child.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to finish installing.")
