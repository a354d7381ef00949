"""Learn ſ and ꝛ without labels, from where scribes mostly put them.

An s within a word is mostly long, and one at its end mostly round. An r after o is mostly round,
and one after a letter without a bow mostly straight. The network sees only the letter, with the
edges of its window taken from other letters, so it can fit these guesses only by learning shapes.
"""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tdcore.arrays import Floats, Ints
from tdcore.folios.reading.allographs import ALLOGRAPHS, WINDOW, windows
from tdcore.folios.reading.network import INPUT_ROWS, read_strips
from tools.reader.networks import convolution, export, train
from tools.reader.prepare import prepared
from tools.reader.rendered import OTHER_SCRIPT

_LINES_A_PAGE, _BATCH = 12, 256
_DROPPED = (0.35, 0.1, 0.15, 0.35)  # early books end words in ſ, and humanists do not write ꝛ


def _guess(before: str, letter: str, after: str) -> int | None:
    """1 where the other form is likely, 0 where it is not, and None where either is."""
    if letter == "s":
        return 1 if after in "aeioutcp" else 0 if after in " ." else None
    return 1 if before == "o" else 0 if before in "aeiutc " else None


def examples(cache: Path) -> tuple[Floats, Ints, Ints]:
    """Windows with a column to spare on each side, and each one's guess and book.

    A guess is twice the letter's place in `ALLOGRAPHS`, and one more for its other form.
    """
    seen, guesses, books = [], [], []
    for page in prepared(cache):
        if page.book == OTHER_SCRIPT:
            continue
        lines = page.lines[:: -(-len(page.lines) // _LINES_A_PAGE)]
        inks = [page.strips[:, slice(*line["columns"])] / np.float32(255) for line in lines]
        for ink, reading in zip(inks, read_strips(inks), strict=True):
            text = f" {''.join(sign.base for sign in reading.signs)} "
            for index, window in enumerate(windows(ink, reading.columns, WINDOW + 2)):
                before, letter, after = text[index], text[index + 1], text[index + 2]
                sure = letter in ALLOGRAPHS and reading.chances[index] > 0.7
                if sure and (guess := _guess(before, letter, after)) is not None:
                    seen.append(window.copy())
                    guesses.append(2 * list(ALLOGRAPHS).index(letter) + guess)
                    books.append(page.book)
    return np.array(seen), np.array(guesses), np.unique(books, return_inverse=True)[1]


def _logits(network: nn.Module, batch: Floats, guesses: Ints) -> torch.Tensor:
    logits = network(torch.from_numpy(np.hstack(list(batch))[None, None]))[0, :, 0]
    return logits[guesses // 2, np.arange(len(batch))]


def _fit(seen: Floats, guesses: Ints, path: Path) -> nn.Module:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    size = (INPUT_ROWS, WINDOW)
    network = nn.Sequential(
        convolution(1, 64, size, size, 0),
        convolution(64, 32, 1, 1, 0),
        nn.Conv2d(32, len(ALLOGRAPHS), 1),
    )
    shares = np.bincount(guesses)[guesses] ** -0.5
    shares /= shares.sum()

    def losses() -> torch.Tensor:
        chosen, shift = rng.choice(len(seen), _BATCH, p=shares), rng.integers(3)
        batch = np.roll(seen[chosen, :, shift : shift + WINDOW], rng.integers(-1, 2), axis=1)
        left, right = rng.integers(1, 4), WINDOW - rng.integers(1, 5)
        batch[..., :left] = np.roll(batch[..., :left], 1, axis=0)
        batch[..., right:] = np.roll(batch[..., right:], 2, axis=0)
        # A guess is allowed to be wrong, so that the network need not explain it away.
        chances = 0.05 + 0.9 * _logits(network, batch, guesses[chosen]).sigmoid()
        wanted = torch.from_numpy(guesses[chosen] % 2).float()
        return functional.binary_cross_entropy(chances, wanted)[None]

    train(network, losses, 1000, lambda: export(network, torch.zeros(1, 1, *size), path))
    return network.eval()


def train_allographs(seen: Floats, guesses: Ints, books: Ints, path: Path) -> None:
    """Train on `examples`, then again on each guess only in the books that best bear it out."""
    kept = np.ones(len(seen), bool)
    for _ in range(2):
        network = _fit(seen[kept], guesses[kept], path)
        agrees = (_logits(network, seen[..., 1:-1], guesses) > 0).numpy() == guesses % 2
        _, groups = np.unique(4 * books + guesses, return_inverse=True)
        agreement = (np.bincount(groups, agrees) / np.bincount(groups))[groups]
        least = np.array([np.quantile(agreement[guesses == g], _DROPPED[g]) for g in range(4)])
        kept = agreement >= least[guesses]
    _fit(seen[kept], guesses[kept], path)
