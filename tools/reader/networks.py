"""The networks, and how each is trained and exported."""

import copy
import math
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

Pair = int | tuple[int, int]


def convolution(
    inputs: int, outputs: int, size: Pair = 3, stride: Pair = 1, padding: Pair = 1, gaps: Pair = 1
) -> nn.Sequential:
    """Convolution, batch normalisation and a rectifier."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, gaps, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Sequential):
    """Layers whose output is added to their input."""

    def forward(self, x: Tensor) -> Tensor:
        """Add the layers' correction."""
        return x + super().forward(x)


class LineFinder(nn.Module):
    """A U-net from (n, 3, h, w), with sides in multiples of 16, to maps of half the size."""

    def __init__(self, maps: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                convolution(3, 16, 4, 2),
                nn.Sequential(convolution(16, 24, 4, 2), Residual(convolution(24, 24))),
                nn.Sequential(convolution(24, 40, 4, 2), Residual(convolution(40, 40))),
                nn.Sequential(
                    convolution(40, 48, 4, 2),
                    *(Residual(convolution(48, 48, padding=d, gaps=d)) for d in (1, 2, 3)),
                ),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in ((48, 40), (40, 24), (24, 16)))
        self.up = nn.ModuleList(
            [convolution(40, 40), convolution(24, 24), convolution(16, 16, (3, 1), 1, (1, 0))]
        )
        self.head = nn.Conv2d(16, maps, 1)

    def forward(self, x: Tensor) -> Tensor:
        """The maps' logits."""
        skips = []
        for stage in self.down:
            x = stage(x)
            skips.append(x)
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            x = stage(skip + functional.interpolate(narrow(x), scale_factor=2.0))
        return self.head(x)


def line_reader(outputs: int, width: int = 176) -> nn.Sequential:
    """A network from strips (n, 1, 32, w) to logits (n, outputs, 1, w / 4)."""
    return nn.Sequential(
        convolution(1, 24, 4, 2),
        convolution(24, 40, (3, 4), 2),
        convolution(40, 64, 3, (2, 1)),
        convolution(64, width, (4, 1), 1, 0),
        *(Residual(convolution(width, width, (1, 3), 1, (0, d), (1, d))) for d in (1, 2, 3, 5)),
        nn.Conv2d(width, outputs, 1),
    )


def _orthogonalised(step: Tensor) -> Tensor:
    """A matrix with its singular values brought near to 1, by Newton-Schulz iteration."""
    x = step.T if step.shape[0] > step.shape[1] else step
    x = x / (x.norm() + 1e-7)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if step.shape[0] > step.shape[1] else x


def export(network: nn.Module, example: Tensor, path: Path) -> None:
    """Write ONNX, which OpenCV runs, for inputs of any size."""
    frozen = copy.deepcopy(network).eval().to(memory_format=torch.contiguous_format)
    axes = {"image": {2: "height", 3: "width"}}
    torch.onnx.export(
        frozen, (example,), path, input_names=["image"], dynamic_axes=axes, dynamo=False
    )


def train(
    network: nn.Module, losses: Callable[[], Tensor], steps: int, save: Callable[[], None]
) -> None:
    """Minimise the sum of `losses` of fresh batches.

    The inner convolutions follow Muon (Jordan et al., 2024), and all else follows Adam.
    """
    network.to(memory_format=torch.channels_last).train()
    kernels = [p for p in network.parameters() if p.ndim == 4]
    inner = {p: torch.zeros_like(p) for p in kernels[1:-1]}
    adam = torch.optim.Adam([p for p in network.parameters() if p not in inner], betas=(0.9, 0.98))
    recent = []
    for step in range(1, steps + 1):
        rate = min(step / 60, 1.0, 0.02 + 1.4 * (1 - step / steps))
        adam.param_groups[0]["lr"] = 4e-3 * rate
        network.zero_grad()
        parts = losses()
        parts.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        adam.step()
        with torch.no_grad():
            for kernel, momentum in inner.items():
                momentum.lerp_(kernel.grad, 0.08)
                direction = _orthogonalised(kernel.grad.lerp(momentum, 0.92).flatten(1))
                size = 0.012 * rate * math.sqrt(max(1, len(direction) / direction.shape[1]))
                kernel.mul_(1 - 0.05 * size).sub_(direction.reshape(kernel.shape), alpha=size)
        recent.append(parts.detach())
        if step in (20, steps) or step % 250 == 0:
            means = torch.stack(recent).mean(0).numpy().round(3)
            print(step, f"{time.process_time():.0f} s", means, flush=True)
            recent.clear()
            save()
