"""Write a project's letters, lines or hands in formats that other programs read.

Give one or more of the options. A folder of crops imports as the same corpus, and a folder of ALTO
harvests as the same letters. Models and the history stay in the project.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from tdcore.commands.console import progress_bar
from tdcore.errors import InputError
lazy from tdcore.project.export import export_folder, write_folder
lazy from tdcore.project.file import Project, is_project
lazy from tdcore.project.publishing.alto import alto_files
lazy from tdcore.project.publishing.annotations import annotation_page
lazy from tdcore.project.publishing.tei import tei_bytes

_OUTPUTS = {
    "output": ("FOLDER", "crops and letters.csv, in a new or empty folder"),
    "annotations": ("FILE", "letters as W3C Web Annotations on the library's canvases"),
    "tei": ("FILE", "hands and their ranges as a TEI handDesc"),
    "alto": ("FOLDER", "each photograph with its lines, text and letter boxes as ALTO"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, help="a project file")
    for name, (kind, words) in _OUTPUTS.items():
        short = ["-o"] if name == "output" else []
        parser.add_argument(*short, f"--{name}", metavar=kind, type=Path, help=words)


def run(args: Namespace) -> None:
    targets = [path for name in _OUTPUTS if (path := getattr(args, name))]
    if not targets:
        raise InputError("Say what to write: -o, --annotations, --tei or --alto.")
    if any(map(is_project, targets)) or len({path.resolve() for path in targets}) < len(targets):
        raise InputError("Give each export a name of its own, which is not a project's.")
    project = Project(args.project.expanduser())
    if args.output:
        with progress_bar() as progress:
            export_folder(project, args.output, progress)
        print(f"Wrote {args.output}: {project.letter_count():,} letters.")
    if args.alto:
        write_folder(project, args.alto, lambda _: alto_files(project))
        print(f"Wrote {args.alto}.")
    if args.annotations:
        _write(args.annotations, annotation_page(project))
    if args.tei:
        _write(args.tei, [tei_bytes(project)])


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    """An earlier file of the name is replaced only by a whole one."""
    with TemporaryDirectory(dir=path.parent) as scratch:
        with Path(scratch, "draft").open("wb") as stream:
            stream.writelines(pieces)
        Path(scratch, "draft").replace(path)
    print(f"Wrote {path}.")
