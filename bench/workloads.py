"""The benchmark's workloads, on dense random data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.floating[Any]]
DTYPES = {"f32": np.float32, "f64": np.float64}


@dataclass(frozen=True)
class Conv:
    """Convolution, bias and activation."""

    name: str
    shape: tuple[int, int, int, int]
    filters: int
    size: int
    activation: str = ""
    stride: int = 1
    dilation: int = 1
    groups: int = 1
    border: str = "zero"
    dtype: str = "f32"

    @property
    def pad(self) -> int:
        return self.size // 2 * self.dilation

    def tensors(self) -> tuple[Array, ...]:
        """The input, the weights and the bias."""
        random = np.random.default_rng(1)
        weights = random.standard_normal((self.filters, self.shape[1] // self.groups, self.size, self.size))
        x = random.random(self.shape, dtype=np.float32)
        bias = random.standard_normal(self.filters, dtype=np.float32)
        return tuple(each.astype(DTYPES[self.dtype]) for each in (x, weights / np.sqrt(weights[0].size), bias))

    def steps(self, files: list[str]) -> list[str]:
        x, w, b = files
        window = f"pad={self.pad} stride={self.stride} dilation={self.dilation} groups={self.groups}"
        rest = f"{window} border={self.border} {self.activation}"
        return [x, "conv", f"weights={w}", f"bias={b}", *rest.split()]


@dataclass(frozen=True)
class Matmul:
    rows: int
    depth: int
    columns: int
    dtype: str = "f32"

    @property
    def name(self) -> str:
        return f"{self.rows}×{self.depth}×{self.columns}"

    def tensors(self) -> tuple[Array, ...]:
        random = np.random.default_rng(1)
        left = random.standard_normal((self.rows, self.depth)) / np.sqrt(self.depth)
        return tuple(each.astype(DTYPES[self.dtype]) for each in (left, random.random((self.depth, self.columns))))

    def steps(self, files: list[str]) -> list[str]:
        return [files[0], "matmul", f"with={files[1]}"]


@dataclass(frozen=True)
class Activation:
    """On sixteen 1080p maps, which no cache holds."""

    name: str
    dtype: str = "f32"

    def tensors(self) -> tuple[Array, ...]:
        values = np.random.default_rng(1).standard_normal((16, 1080, 1920), dtype=np.float32)
        return (values.astype(DTYPES[self.dtype]),)

    def steps(self, files: list[str]) -> list[str]:
        return [files[0], self.name]


Workload = Conv | Matmul | Activation

SETS: dict[str, list[Workload]] = {
    "image": [
        Conv("edge-4k", (1, 1, 2160, 3840), 1, 3),
        Conv("blur-4k", (1, 3, 2160, 3840), 3, 7, groups=3),
        Conv("wide-4k", (1, 1, 2160, 3840), 1, 21),
        Conv("bank-1080", (1, 3, 1080, 1920), 16, 3, "relu"),
        Conv("gabor-1080", (1, 1, 1080, 1920), 8, 11, "tanh"),
        Conv("gelu-1080", (1, 3, 1080, 1920), 8, 5, "gelu"),
        Conv("stem-1080", (1, 3, 1080, 1920), 64, 7, "relu", stride=2),
    ],
    "deep": [
        Conv("mid-512", (1, 16, 512, 512), 32, 3, "relu"),
        Conv("deep-270", (1, 64, 270, 480), 64, 3, "relu"),
    ],
    # Shapes that fill no tile evenly, to find cliffs.
    "odd": [
        Conv("odd-width", (1, 3, 1333, 2001), 12, 3, "relu"),
        Conv("odd-edge", (1, 1, 3001, 3999), 1, 5),
        Conv("two-filters", (1, 3, 1200, 1800), 2, 3),
        Conv("even-size", (1, 3, 1200, 1600), 6, 4, "sigmoid"),
        Conv("stride-3", (1, 3, 2160, 3840), 16, 9, "relu", stride=3),
        Conv("stride-4", (1, 3, 2160, 3840), 48, 11, "relu", stride=4),
        Conv("dilated", (1, 3, 1080, 1920), 8, 3, "relu", dilation=3),
        Conv("dilated-blur", (1, 3, 1080, 1920), 3, 5, dilation=2, groups=3),
        Conv("pointwise", (1, 3, 2160, 3840), 3, 1),
        Conv("thumbnails", (512, 3, 32, 32), 16, 3, "relu"),
        Conv("small-photo", (1, 3, 300, 451), 8, 5, "silu"),
    ],
    "varied": [
        Conv("phone-edge", (1, 3, 3023, 4031), 3, 3, groups=3, border="replicate"),
        Conv("wide-odd", (1, 1, 1499, 2251), 1, 31, border="reflect"),
        Conv("size-13", (1, 3, 901, 1351), 5, 13, "relu"),
        Conv("size-2", (1, 1, 2000, 3000), 4, 2),
        Conv("shrink-3", (1, 3, 2000, 3001), 3, 6, stride=3, groups=3),
        Conv("shrink-4", (1, 3, 1536, 2048), 10, 5, "tanh", stride=4),
        Conv("dilated-8", (1, 1, 1500, 2100), 6, 5, "relu", dilation=8),
        Conv("strided-dilated", (1, 3, 1500, 2100), 20, 3, "relu", stride=2, dilation=3),
        Conv("wrapped", (1, 4, 1024, 1024), 7, 7, border="wrap"),
        Conv("digits", (4096, 1, 28, 28), 6, 5, "tanh"),
        Conv("crops", (64, 3, 97, 97), 24, 5, "relu", stride=2),
        Conv("tall", (1, 3, 20000, 45), 8, 3, "relu"),
        Conv("f64-blur", (1, 3, 1080, 1920), 3, 11, groups=3, dtype="f64"),
        Conv("f64-bank", (1, 3, 1001, 1501), 10, 5, "relu", dtype="f64"),
    ],
    "late": [
        Conv("late-14", (8, 256, 14, 14), 256, 3, "relu"),
        Conv("late-7", (1, 512, 7, 7), 512, 3, "relu"),
    ],
    # At batch 1: ResNet-18's kinds of layer, then MobileNetV3's, then a small U-Net's.
    "network": [
        Conv("resnet-stem", (1, 3, 224, 224), 64, 7, "relu", stride=2),
        Conv("resnet-56", (1, 64, 56, 56), 64, 3, "relu"),
        Conv("resnet-28", (1, 128, 28, 28), 128, 3, "relu"),
        Conv("resnet-14", (1, 256, 14, 14), 256, 3, "relu"),
        Conv("resnet-halve", (1, 128, 28, 28), 256, 3, "relu", stride=2),
        Conv("resnet-shortcut", (1, 128, 28, 28), 256, 1, stride=2),
        Matmul(1, 512, 1000),
        Conv("depthwise-112", (1, 64, 112, 112), 64, 3, "relu", stride=2, groups=64),
        Conv("depthwise-28", (1, 120, 28, 28), 120, 5, "relu", groups=120),
        Conv("depthwise-7", (1, 960, 7, 7), 960, 5, "relu", groups=960),
        Conv("expand-112", (1, 16, 112, 112), 64, 1, "relu"),
        Conv("project-14", (1, 672, 14, 14), 112, 1),
        Conv("squeeze", (1, 960, 1, 1), 240, 1, "relu"),
        Conv("unet-256", (1, 16, 256, 256), 16, 3, "relu"),
        Conv("unet-64", (1, 128, 64, 64), 64, 3, "relu"),
    ],
    "matmul": [
        *(Matmul(side, side, side) for side in (512, 1024, 2048, 4096)),
        Matmul(1001, 999, 1003),
        Matmul(2049, 777, 1537),
        Matmul(3001, 3001, 3001),
        Matmul(100, 3000, 5000),
    ],
    "activation": [Activation(name) for name in ("relu", "sigmoid", "tanh", "gelu", "silu", "exp", "sin")],
}
