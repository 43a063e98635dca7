"""Writes golden.json: answers from PyTorch, SciPy and NumPy, which share no code with ours.

Run it with those three installed. The tests read only the JSON.
"""

import json
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from scipy import signal

RANDOM = np.random.default_rng(2)
CASES = []


def eighths(*shape):
    """Values that f32 holds exactly, and that are short in the file."""
    return torch.tensor(RANDOM.integers(-16, 17, shape) / 8)


def case(steps, answer, **tensors):
    def pack(tensor):
        array = np.asarray(tensor, dtype=np.float64)
        return {"shape": array.shape, "values": " ".join(f"{value:.17g}" for value in array.ravel())}

    CASES.append({"steps": steps, "tensors": {k: pack(v) for k, v in tensors.items()}, "answer": pack(answer)})


def convolutions():
    x, w, b = eighths(1, 2, 8, 8), eighths(3, 2, 5, 5), eighths(1, 3, 1, 1)
    case("x conv weights=w bias=b pad=2", F.conv2d(x, w, b.ravel(), padding=2), x=x, w=w, b=b)

    x, w, b = eighths(1, 2, 7, 7), eighths(2, 3, 4, 4), eighths(3, 4, 4)
    answer = (F.conv2d(x, w.transpose(0, 1)) + b) / 4
    case("x conv weights=w layout=iohw bias=b pad=valid scale=1/4", answer, x=x, w=w, b=b)

    x, w, b = eighths(2, 4, 6, 9), eighths(6, 2, 2, 3), eighths(6)
    answer = F.gelu(F.conv2d(F.pad(x, (0, 3, 1, 2)), w, b, (2, 3), dilation=(3, 2), groups=2))
    case("x conv weights=w bias=b groups=2 stride=2,3 dilation=3,2 pad=1,0,2,3 gelu", answer, x=x, w=w, b=b)

    x, w = eighths(3, 4, 5), eighths(2, 3, 3, 2)
    case("x conv weights=w layout=hwio pad=valid", F.conv2d(x, w.permute(3, 2, 0, 1)), x=x, w=w)

    w = eighths(2, 3)
    answer = [signal.convolve2d(channel, w, "full") for channel in x]
    case("x conv weights=w flip=true pad=full", answer, x=x, w=w)

    w, b = eighths(2, 1, 3, 3), eighths(2)
    answer = F.conv2d(x, w.repeat(3, 1, 1, 1), b.repeat(3), padding=1, groups=3)
    case("x conv weights=w bias=b groups=each", answer, x=x, w=w, b=b)

    x, w, b = eighths(2, 3, 5, 7), eighths(2, 3, 3, 3), eighths(2)
    case("x conv weights=w bias=b relu", F.relu(F.conv2d(x, w, b, padding=1)), x=x, w=w, b=b)

    w = torch.outer(eighths(5), eighths(4))
    padded = np.pad(x, ((0, 0), (0, 0), (2, 2), (1, 2)), "reflect")
    answer = F.conv2d(torch.from_numpy(padded), w.expand(3, 1, 5, 4), stride=(1, 2), groups=3) + 1
    case("x conv weights=w bias=1 stride=1,2 pad=2,1,2,2 border=reflect", answer, x=x, w=w)

    x, w = eighths(3, 4), eighths(3, 2)
    modes = {"zero": "constant", "replicate": "edge", "reflect": "reflect", "symmetric": "symmetric", "wrap": "wrap"}
    for border, mode in modes.items():
        answer = signal.correlate2d(np.pad(x, ((7, 1), (2, 9)), mode), w, "valid")
        case(f"x conv weights=w pad=7,2,1,9 border={border}", answer, x=x, w=w)


def products():
    for left, right, bias in [
        ((3, 5), (5, 4), (4,)),
        ((3, 5), (5, 4), (3, 1)),
        ((2, 1, 3, 4), (3, 4, 2), (3, 2)),
        ((2, 3, 4), (4, 2), (2, 1, 2)),
        ((4,), (2, 4, 3), (3,)),
        ((3, 4), (4,), (3,)),
        ((4,), (4,), ()),
    ]:
        x, w, b = eighths(*left), eighths(*right), eighths(*bias)
        case("x matmul with=w bias=b tanh", torch.tanh(x @ w + b), x=x, w=w, b=b)


def functions():
    x = torch.tensor([-7.25, -3, -2.5, -1, -0.375, 0, 0.125, 0.5, 1.5, 3, 4.75, 11], dtype=torch.float64)
    for steps, function in {
        "relu": F.relu,
        "leaky-relu": F.leaky_relu,
        "leaky-relu alpha=3": lambda v: F.leaky_relu(v, 3),
        "sigmoid": torch.sigmoid,
        "tanh": torch.tanh,
        "gelu": F.gelu,
        "gelu-tanh": lambda v: F.gelu(v, approximate="tanh"),
        "silu": F.silu,
        "hard-sigmoid": lambda v: (0.2 * v + 0.5).clamp(0, 1),
        "hard-sigmoid alpha=1/6": F.hardsigmoid,
        "hard-swish": F.hardswish,
        "sin": torch.sin,
        "cos": torch.cos,
        "tan": torch.tan,
        "floor": torch.floor,
        "ceil": torch.ceil,
        "round": torch.round,
        "exp": torch.exp,
        "log": torch.log,
        "sqrt": torch.sqrt,
        "abs": torch.abs,
        "neg": torch.neg,
        "pow exponent=3": lambda v: v**3,
        "pow exponent=-0.5": lambda v: v**-0.5,
        "clamp min=-1 max=2": lambda v: v.clamp(-1, 2),
        "clamp max=2": lambda v: v.clamp(max=2),
        "threshold at=0.5": lambda v: v > 0.5,
    }.items():
        case(f"x {steps}", function(x), x=x)

    x, w = eighths(2, 1, 3), eighths(4, 1) + 1 / 16
    operators = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "rem": np.fmod}
    for name, function in (operators | {"hypot": np.hypot}).items():
        case(f"x {name} with=w", function(x.numpy(), w.numpy()), x=x, w=w)


def reductions():
    x = eighths(1, 2, 5, 6)
    for steps, answer in {
        "maxpool size=2": F.max_pool2d(x, 2),
        "maxpool size=3,2 stride=2 pad=1 ceil=true": F.max_pool2d(x, (3, 2), 2, 1, ceil_mode=True),
        "avgpool size=3 stride=2 pad=1 ceil=true": F.avg_pool2d(x, 3, 2, 1, True, count_include_pad=False),
        "sum axis=1": x.sum(1, keepdim=True),
        "mean axis=1,-1 keepdims=false": x.mean((1, 3)),
        "sum": x.sum().reshape(1, 1, 1, 1),
        "softmax": x.softmax(-1),
        "mul with=512 softmax axis=1": (512 * x).softmax(1),
    }.items():
        case(f"x {steps}", answer, x=x)


convolutions()
products()
functions()
reductions()
lines = ",\n".join(json.dumps(each) for each in CASES)
Path(__file__).with_name("golden.json").write_text(f"[\n{lines}\n]\n")
