"""The option with which every command that reads a corpus names its table's code page."""

import argparse


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    """Add `--encoding`, whose value is for `open_corpus`."""
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="the code page of a table that is not in Unicode: cp1252 (Western, the default), "
        "cp1250 (Central European), cp1251 (Cyrillic), cp1253 (Greek), cp1255 (Hebrew), mac_roman",
    )
