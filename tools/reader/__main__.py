"""Make the weights in `assets/reader`, in about 40 minutes of one core.

    python -m tools.reader REPOSITORIES CACHE

REPOSITORIES is the folder of `tools.manuscripts`. CACHE, an empty folder, receives 4 GB.
It needs PyTorch, ONNX, and the fonts that `assets/reader/CREDITS.md` lists.
"""

import argparse
from pathlib import Path

import torch

from tdcore.paths import assets_folder
from tools.reader.count_trigrams import count_trigrams
from tools.reader.prepare import prepare
from tools.reader.rendered import render
from tools.reader.train_allographs import examples, train_allographs
from tools.reader.train_finder import train_finder
from tools.reader.train_reader import train_reader


def main() -> None:
    """Prepare the pages, and train each network in turn."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    cache, weights = arguments.cache, assets_folder() / "reader"
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    prepare(arguments.repositories, cache)
    render(cache)
    count_trigrams(cache, weights / "trigrams.npy")
    train_finder(cache, weights / "finder.onnx")
    train_reader(cache, weights / "reader.onnx")
    train_allographs(*examples(cache), weights / "allographs.onnx")
    print("Now run `python -m tools.reader.fit_acceptance REPOSITORIES`.")


if __name__ == "__main__":
    main()
