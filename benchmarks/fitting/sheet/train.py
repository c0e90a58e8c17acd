"""Train the staff recogniser on one core and write its weights into the package."""

import argparse
import math
import time
import warnings
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.fitting.sheet.canvas import HEIGHT, WIDTH
from benchmarks.fitting.sheet.engraving import engrave
from modulo7.plugins.readers.sheet import tokens
from modulo7.plugins.readers.sheet.tokens import APPLIES, CHANNELS, HEADS, STRIDE

BATCH, FRESH, POOL, RATE = 8, 3, 6000, 3e-3
_IGNORED = -100


def _layer(inputs, outputs, kernel, stride=1, padding=1, dilation=1):
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """Convolutions over the picture, then along the staff. Each step of four pixels gives two answers."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _layer(1, 16, 4, 2),
            _layer(16, 32, 3, 2),
            _layer(32, 32, 3),
            _layer(32, 64, 3, (2, 1)),
            _layer(64, 160, (HEIGHT // 8, 1), padding=0),
        )
        self.context = nn.ModuleList(
            _layer(160, 160, (1, 3), 1, (0, gap), (1, gap)) for gap in (1, 2, 4, 7, 1)
        )
        self.heads = nn.Conv2d(160, 2 * CHANNELS, 1)

    def forward(self, strips):
        features = self.shapes(strips)
        for layer in self.context:
            features = features + layer(features)
        return self.heads(features).permute(0, 2, 3, 1).reshape(strips.shape[0], -1, CHANNELS)


def example(random: Random):
    """Return a strip, a bump at each symbol's centre, and the classes of the columns under each bump."""
    strip, labels = engrave(random)
    centres = (np.arange(WIDTH // STRIDE) + 0.5) * STRIDE
    bumps = np.zeros(len(centres), np.float32)
    classes = np.full((len(centres), len(HEADS)), _IGNORED, np.int8)
    for x, token in labels:
        distance = np.abs(centres - x)
        bumps = np.maximum(bumps, np.exp(-((distance / 2.2) ** 3)), dtype=np.float32)
        classes[distance < 2.4] = np.where(APPLIES[token.kind], token[: len(HEADS)], _IGNORED)
    return strip, bumps, classes


def losses(output, bumps, classes):
    near = classes[..., 0] != _IGNORED
    presence = functional.binary_cross_entropy_with_logits(output[..., 0], bumps, reduction="sum")
    output, classes = output[near], classes[near].long()
    fields = [
        functional.cross_entropy(output[:, head], classes[:, place], reduction="sum")
        for place, head in enumerate(HEADS.values())
    ]
    return torch.stack([2 * presence, *fields]) / len(output)


def export(network: Network, path: Path) -> None:
    draft = path.with_suffix(".part")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 1, HEIGHT, WIDTH),),
            draft,
            input_names=["strip"],
            dynamic_axes={"strip": {3: "width"}},
            dynamo=False,
        )
    draft.replace(path)
    network.train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--minutes", type=float, default=math.inf, help="hurry the schedule to end by then")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--state", type=Path, help="keep torch's weights here, and start from them if present"
    )
    parser.add_argument("--output", type=Path, default=Path(tokens.__file__).with_name("staff.onnx"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    random = Random(options.seed)
    network = Network().to(memory_format=torch.channels_last)
    if options.state and options.state.exists():
        network.load_state_dict(torch.load(options.state))
    optimiser = torch.optim.AdamW(network.parameters(), RATE, (0.9, 0.98), weight_decay=0.05, fused=True)
    # Engraving costs about as much as learning, so each strip is used a few times.
    pool = [example(random) for _ in range(200)]
    start, step, progress, recent = time.monotonic(), 0, 0.0, []
    while progress < 1:
        step += 1
        progress = min(1, max(step / options.steps, (time.monotonic() - start) / 60 / options.minutes))
        optimiser.param_groups[0]["lr"] = RATE * min(step / 60, 1, (1.005 - progress) / 0.7)
        pool = pool[-POOL:] + [example(random) for _ in range(FRESH)]
        batch = pool[-FRESH:] + random.sample(pool, BATCH - FRESH)
        strips, bumps, classes = (torch.from_numpy(np.stack(column)) for column in zip(*batch, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            output = network((strips[:, None] / 255).contiguous(memory_format=torch.channels_last))
        parts = losses(output.float(), bumps, classes)
        optimiser.zero_grad()
        parts.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        optimiser.step()
        recent.append(parts.detach())
        if step % 400 == 0 or progress == 1:
            means = zip(["presence", *HEADS], torch.stack(recent).mean(0), strict=True)
            report = " ".join(f"{name} {loss:.3f}" for name, loss in means)
            print(f"{step} {time.monotonic() - start:.0f}s {report}", flush=True)
            recent = []
            export(network, options.output)
            if options.state:
                torch.save(network.state_dict(), options.state)


if __name__ == "__main__":
    main()
