"""The networks that networks.py checks and times, and their export to ONNX."""

import warnings
from pathlib import Path

import timm
import torch
import torch.nn.functional as F
from torch import nn

TRAINED = {"resnet18": "resnet18.a1_in1k", "mobilenetv3": "mobilenetv3_small_100.lamb_in1k"}
NAMES = [*TRAINED, "unet"]


class UNet(nn.Module):
    """Three levels, with both usual ways back up, and the padding that lets it take any size."""

    def __init__(self) -> None:
        super().__init__()
        widths = [(3, 16), (16, 32), (32, 64), (64, 32), (48, 16)]
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(before, after, 3, padding=1),
                nn.BatchNorm2d(after),
                nn.ReLU(),
                nn.Conv2d(after, after, 3, padding=1),
                nn.PReLU(after),
            )
            for before, after in widths
        )
        self.up = nn.ConvTranspose2d(64, 32, 2, 2)
        self.head = nn.Conv2d(16, 2, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        top = self.blocks[0](x)
        middle = self.blocks[1](F.max_pool2d(top, 2))
        x = self.up(self.blocks[2](F.max_pool2d(middle, 2)))
        x = F.pad(x, [0, middle.size(3) - x.size(3), 0, middle.size(2) - x.size(2)])
        x = self.blocks[3](torch.cat([middle, x], 1))
        x = F.interpolate(x, top.shape[2:], mode="bilinear")
        return torch.sigmoid(self.head(self.blocks[4](torch.cat([top, x], 1))))


def build(name: str, weights: Path | None) -> nn.Module:
    """Trained weights come from NAME.safetensors in the folder `weights`, or else from the model hub."""
    torch.manual_seed(1)
    if name not in TRAINED:
        return UNet().eval()
    overlay = {"file": str(weights / f"{name}.safetensors")} if weights else None
    network: nn.Module = timm.create_model(TRAINED[name], pretrained=True, pretrained_cfg_overlay=overlay)
    return network.eval()


def export(network: nn.Module, x: torch.Tensor, path: Path, current: bool) -> None:
    """With symbolic height and width, by PyTorch's current exporter or by its older one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if current:
            sizes = dict.fromkeys((2, 3), torch.export.Dim.AUTO)
            torch.onnx.export(network, (x,), path, dynamo=True, verbose=False, dynamic_shapes=(sizes,))
        else:
            axes = {"x": {0: "batch", 2: "height", 3: "width"}}
            torch.onnx.export(network, (x,), path, dynamo=False, input_names=["x"], dynamic_axes=axes)
