"""Train the reader with CTC on distorted strips, and to know writing that it cannot read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from tdcore.arrays import Floats, Pixels
from tdcore.folios.lines.strips import LETTER, ROWS
from tdcore.folios.reading.alphabet import ALPHABET, spell
from tdcore.folios.reading.network import FIRST_ROW, INPUT_ROWS, LAST_ROW, SHRINK, STRIDE, Script
from tools.reader.networks import export, line_reader, train
from tools.reader.prepare import prepared
from tools.reader.rendered import OTHER_SCRIPT

_WIDTH, _ROWS = 1600, 5  # a batch is so many rows, each filled with lines end to end
_CLASSES = len(ALPHABET) + 1
_OTHER_SHARE = 0.045


@dataclass(frozen=True)
class _Example:
    ink: Pixels
    labels: list[int]
    script: Script


def _examples(cache: Path, rng: np.random.Generator) -> Iterator[_Example]:
    """Lines without end. A book's share grows as the square root of its number of lines."""
    lines, books = [], []
    for page in prepared(cache):
        strips = np.asarray(page.strips)
        for line in page.lines:
            ink, text = strips[:, slice(*line["columns"])], spell(line["text"])
            # A line far longer or shorter than its text was not transcribed whole.
            if len(text) > 3 and 0.5 < ink.shape[1] / LETTER / len(text) < 1.6:
                lines.append((ink, [ALPHABET.index(character) + 1 for character in text]))
                books.append(page.book)
    _, numbers, counts = np.unique(books, return_inverse=True, return_counts=True)
    other = np.array(books) == OTHER_SCRIPT
    shares = counts[numbers] ** -0.5 * ~other
    shares = shares / shares.sum() * (1 - _OTHER_SHARE) + other / other.sum() * _OTHER_SHARE
    while True:
        # Systematic sampling repeats no line before it must.
        places = (np.arange(len(lines)) + rng.random()) / len(lines)
        for index in rng.permutation(np.searchsorted(np.cumsum(shares), places)):
            ink, labels = lines[min(int(index), len(lines) - 1)]
            choice = rng.random()
            if other[index]:
                yield _Example(ink[::-1, ::-1] if choice < 0.15 else ink, [], Script.OTHER)
            elif choice < 0.025:
                yield _Example(ink[::-1, ::-1], [], Script.UPSIDE_DOWN)
            elif choice < 0.065:  # real strokes that make no Latin letters
                yield _Example(ink[::-1] if choice < 0.04 else ink[:, ::-1], [], Script.OTHER)
            else:
                yield _Example(ink, labels, Script.LATIN)


def _distorted(strip: Pixels, rng: np.random.Generator) -> Floats:
    """A strip as the network takes it, in another hand's proportions and another photograph."""
    stretch = SHRINK * np.exp(rng.normal(0, 0.09 if rng.random() < 0.85 else 0.2))
    width = min(max(round(strip.shape[1] * stretch / STRIDE), 4) * STRIDE, _WIDTH)
    knots = (3, width // 20 + 2)
    across, down = (
        cv2.resize(rng.normal(0, size, knots).astype(np.float32), (width, INPUT_ROWS))
        for size in (1.0, 0.6)
    )
    rows = np.arange(INPUT_ROWS, dtype=np.float32)[:, None] + 0.5
    rows = rows * ((LAST_ROW - FIRST_ROW) / INPUT_ROWS) + FIRST_ROW - ROWS / 2
    across[:] = across + np.linspace(0, strip.shape[1] - 1, width) + rng.normal(0, 0.08) * rows
    down[:] = down + rows * np.exp(rng.normal(0, 0.09)) + ROWS / 2 - 0.5 + rng.normal(0, 0.8)
    moved = cv2.remap(np.ascontiguousarray(strip), across, down, cv2.INTER_LINEAR)
    ink: Floats = moved.astype(np.float32) / 255
    if rng.random() < 0.3:
        ink[:] = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 0.95))
        ink /= max(float(ink.max()), 0.5)
    if rng.random() < 0.3:
        grain = rng.standard_normal((INPUT_ROWS // 2, width // 2), np.float32)
        ink += cv2.resize(grain, (width, INPUT_ROWS)) * rng.uniform(0.02, 0.12)
    if rng.random() < 0.25:  # microfilm clogs strokes, or loses the hairlines
        ink = (ink - rng.uniform(0.25, 0.55)) * rng.uniform(1.3, 3) + 0.5
    ink = np.clip(ink * rng.uniform(0.75, 1.15), 0, 1)
    return np.asarray(ink, np.float32)


def train_reader(cache: Path, path: Path, steps: int = 8500) -> None:
    """Train from the stored strips, and write the network to `path`."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    examples = _examples(cache, rng)
    network = line_reader(_CLASSES + len(Script))
    waiting: list[tuple[_Example, Floats]] = []

    def losses() -> torch.Tensor:
        images = np.zeros((_ROWS, 1, INPUT_ROWS, _WIDTH), np.float32)
        scripts = np.full((_ROWS, _WIDTH // STRIDE), -100)
        spans, labels = [], []
        for row in range(_ROWS):
            while len(waiting) < 24:
                example = next(examples)
                waiting.append((example, _distorted(example.ink, rng)))
            used = 0
            for example, ink in waiting.copy():
                if used + ink.shape[1] <= _WIDTH:
                    waiting[:] = [each for each in waiting if each[1] is not ink]
                    images[row, 0, :, used : used + ink.shape[1]] = ink
                    frames = slice(used // STRIDE, (used + ink.shape[1]) // STRIDE)
                    scripts[row, frames] = example.script
                    used += ink.shape[1]
                    if example.labels:
                        spans.append((row, frames))
                        labels.append(example.labels)
        logits = network(torch.from_numpy(images))[:, :, 0].transpose(1, 2)
        letters = logits[..., :_CLASSES].log_softmax(2)
        lines = [letters[span] for span in spans]
        lengths = list(map(len, labels))
        reading = functional.ctc_loss(
            torch.nn.utils.rnn.pad_sequence(lines),
            torch.tensor([label for line in labels for label in line]),
            list(map(len, lines)),
            lengths,
            reduction="sum",
            zero_infinity=True,
        )
        script = functional.cross_entropy(
            logits[..., _CLASSES:].flatten(0, 1), torch.from_numpy(scripts).flatten()
        )
        return torch.stack([reading / sum(lengths), 0.5 * script])

    train(network, losses, steps, lambda: export(network, torch.zeros(1, 1, INPUT_ROWS, 64), path))
