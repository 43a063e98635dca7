"""The benchmark's workloads: convolution, bias and activation in f32, on dense random filters."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float32]


@dataclass(frozen=True)
class Conv:
    name: str
    shape: tuple[int, int, int, int]
    filters: int
    size: int
    activation: str = ""
    stride: int = 1
    dilation: int = 1
    groups: int = 1

    @property
    def pad(self) -> int:
        return self.size // 2 * self.dilation

    def tensors(self) -> tuple[Array, Array, Array]:
        """The input, the weights and the bias."""
        random = np.random.default_rng(1)
        weights = random.standard_normal((self.filters, self.shape[1] // self.groups, self.size, self.size))
        return (
            random.random(self.shape, dtype=np.float32),
            (weights / np.sqrt(weights[0].size)).astype(np.float32),
            random.standard_normal(self.filters, dtype=np.float32),
        )


SETS = {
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
    "late": [
        Conv("late-14", (8, 256, 14, 14), 256, 3, "relu"),
        Conv("late-7", (1, 512, 7, 7), 512, 3, "relu"),
    ],
}
