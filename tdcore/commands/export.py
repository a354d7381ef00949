"""Write a project's letters as plain crops and a table.

The folder imports as the same corpus. Photographs, models and the history stay in the project.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, help="a project file")
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", type=Path, required=True, help="a new or empty folder"
    )


def run(args: Namespace) -> None:
    from tdcore.project.export import export_folder
    from tdcore.project.file import Project

    project = Project(args.project.expanduser())
    export_folder(project, args.output)
    print(f"Wrote {args.output}: {len(project.letters()):,} letters.")
