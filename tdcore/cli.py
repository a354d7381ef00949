"""The `tdcore` command: finds the subcommand, runs it, and words whatever goes wrong."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from tdcore import __version__, launch
from tdcore.errors import InputError

COMMANDS = (
    *("identify", "hands", "harvest", "date", "attribute", "export"),
    *("inspect", "train", "classify", "evaluate", "reproduce"),
)

# What a shell reports for a program ended by SIGINT or SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def build_parser() -> argparse.ArgumentParser:
    """The parser of the app's own options and of every subcommand."""
    parser = argparse.ArgumentParser(
        prog="tdcore",
        description="Tangent Scriptorium. With no command, starts the app in your browser.",
        epilog="Run 'tdcore COMMAND --help' for the options of a command.",
    )
    parser.add_argument("--version", action="version", version=f"tdcore {__version__}")
    launch.add_arguments(parser)
    parser.set_defaults(run=launch.run)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"tdcore.commands.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(
            name, help=summary.replace("%", "%%"), description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            # Windows would give a pipe its code page, and turn a CSV's \r\n into \r\r\n.
            output.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        args = build_parser().parse_args(argv)
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt:
        print("\ntdcore: stopped.", file=sys.stderr)
        return INTERRUPTED
    except (InputError, OSError, MemoryError) as error:
        print(f"tdcore: {explain(error)}", file=sys.stderr)
        return 1
    return 0


def explain(error: InputError | OSError | MemoryError) -> str:
    """One line on an error that the user can put right."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, or use fewer letters."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
