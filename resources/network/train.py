"""Trains the example network, and writes it and its sample pictures beside this script.

It needs torch, onnx, Pillow and Debian's package dataset-fashion-mnist, and takes a few minutes on one core.
"""

import gzip
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import torch
import torch.nn.functional as F
from PIL import Image
from torch import nn

DATA = Path("/usr/share/datasets/fashion-mnist")
HERE = Path(__file__).parent
CLASSES = ["T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot"]
EPOCHS = 8
BATCH = 128


def load(part: str) -> tuple[torch.Tensor, torch.Tensor]:
    def values(kind: str, header: int) -> torch.Tensor:
        stored = gzip.decompress((DATA / f"{part}-{kind}-ubyte.gz").read_bytes())
        return torch.from_numpy(np.frombuffer(stored, np.uint8, offset=header).copy())

    return values("images-idx3", 16).reshape(-1, 1, 28, 28) / 255, values("labels-idx1", 8).long()


def make_network() -> nn.Module:
    """Few enough filters that a class can look at each, and large first ones, so that they look like something."""

    def block(channels: int, filters: int, size: int) -> list[nn.Module]:
        return [nn.Conv2d(channels, filters, size, padding=size // 2), nn.BatchNorm2d(filters), nn.ReLU()]

    layers = [*block(1, 8, 5), nn.MaxPool2d(2), *block(8, 16, 3), nn.MaxPool2d(2), *block(16, 32, 3)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.2), nn.Linear(32 * 7 * 7, len(CLASSES)))


def train(network: nn.Module) -> None:
    images, labels = load("train")
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, EPOCHS * -(-len(images) // BATCH))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(images)).split(BATCH):
            optimiser.zero_grad()
            F.cross_entropy(network(images[batch]), labels[batch]).backward()
            optimiser.step()
            schedule.step()
    network.eval()


def export(network: nn.Module, example: torch.Tensor, path: Path) -> None:
    """With short names, which the window shows."""
    torch.onnx.export(nn.Sequential(network, nn.Softmax(1)).eval(), (example,), path, dynamo=False)
    model = onnx.load(path)
    names = {model.graph.input[0].name: "picture"}
    counts: Counter[str] = Counter()
    for node in model.graph.node:
        kind = node.op_type.lower().removeprefix("max")
        counts[kind] += 1
        last = {"flatten": "features", "gemm": "scores", "softmax": "probabilities"}
        node.name = names[node.output[0]] = last.get(kind, f"{kind}{counts[kind]}")
        names |= dict(zip(node.input[1:], (f"{node.name}.weight", f"{node.name}.bias"), strict=False))
        node.input[:] = [names[name] for name in node.input]
        node.output[0] = node.name
    for tensor in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        tensor.name = names[tensor.name]
    onnx.helper.set_model_props(model, {"labels": "\n".join(CLASSES)})
    onnx.save(model, path)


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = make_network()
    train(network)
    images, labels = load("t10k")
    with torch.no_grad():
        print(f"Right on {(network(images).argmax(1) == labels).float().mean():.1%} of the test pictures.")
    export(network, images[:1], HERE / "fashion.onnx")
    for number, name in enumerate(CLASSES):
        first = (images[labels == number][0, 0] * 255).round().byte()
        Image.fromarray(first.numpy()).save(HERE / f"{name.lower().replace(' ', '-')}.png")


if __name__ == "__main__":
    main()
