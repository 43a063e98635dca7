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
        "erf": torch.erf,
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
    operators |= {"hypot": np.hypot, "maximum": np.maximum, "minimum": np.minimum}
    operators |= {"prelu": lambda a, b: np.where(a < 0, a * b, a), "abs power": lambda a, b: abs(a) ** b}
    for name, function in operators.items():
        case(f"x {name} with=w", function(x.numpy(), w.numpy()), x=x, w=w)


def reductions():
    x = eighths(1, 2, 5, 6)
    for steps, answer in {
        "maxpool size=2": F.max_pool2d(x, 2),
        "maxpool size=3,2 stride=2 pad=1 ceil=true": F.max_pool2d(x, (3, 2), 2, 1, ceil_mode=True),
        "avgpool size=3 stride=2 pad=1 ceil=true": F.avg_pool2d(x, 3, 2, 1, True, count_include_pad=False),
        "maxpool size=2 stride=1 dilation=2,3 pad=1": F.max_pool2d(x, 2, 1, 1, (2, 3)),
        "avgpool size=3 stride=2 pad=1 ceil=true zeros=true": F.avg_pool2d(x, 3, 2, 1, True),
        "max axis=2,3": x.amax((2, 3), keepdim=True),
        "log-softmax axis=1": x.log_softmax(1),
        "sum axis=1": x.sum(1, keepdim=True),
        "mean axis=1,-1 keepdims=false": x.mean((1, 3)),
        "sum": x.sum().reshape(1, 1, 1, 1),
        "softmax": x.softmax(-1),
        "mul with=512 softmax axis=1": (512 * x).softmax(1),
    }.items():
        case(f"x {steps}", answer, x=x)


def layers():
    x = eighths(2, 4, 3, 5)
    for steps, answer in {
        "transpose order=0,2,3,1": x.permute(0, 2, 3, 1),
        "slice index=1,::-2,...,1:-1": x.numpy()[1, ::-2, ..., 1:-1],
        "take index=3,0,-2": x[:, [3, 0, -2]],
        "reshape shape=0,-1,5 unsqueeze axis=1 expand shape=2,1,1": x.reshape(2, 1, -1, 5).expand(2, 2, 12, 5),
        "as=a neg as=b concat with=a,b axis=-2": torch.cat((-x, x, -x), 2),
        "pad by=1,-2,0,3 value=7": F.pad(x, (-2, 3, 1, 0), value=7),
        "pad by=2 border=reflect": F.pad(x, (2, 2, 2, 2), "reflect"),
        "resize scale=2 mode=nearest align=asymmetric round=floor": F.interpolate(x, scale_factor=2),
        "resize size=4,7": F.interpolate(x, (4, 7), mode="bilinear"),
        "resize size=5,2 align=align-corners": F.interpolate(x, (5, 2), mode="bilinear", align_corners=True),
        "resize size=2 antialias=true border=skip": F.interpolate(x, 2, mode="bilinear", antialias=True),
        "batchnorm": F.batch_norm(x, None, None, training=True),
    }.items():
        case(f"x {steps}", answer, x=x)

    w, b, m, v = eighths(4), eighths(4), eighths(4), eighths(4).abs() + 1
    case("x batchnorm weight=w bias=b mean=m var=v", F.batch_norm(x, m, v, w, b), x=x, w=w, b=b, m=m, v=v)

    x = eighths(1, 4, 3, 4)
    for steps, size, arguments in [
        ("stride=2", (2, 2), (2,)),
        ("stride=2,3 pad=1 extra=1,0 groups=2", (4, 3), ((2, 3), 1, (1, 0), 2)),
        ("stride=2 pad=1 extra=1", (3, 3), (2, 1, 1)),
        ("stride=3 pad=3,0 dilation=1,2 groups=2", (2, 2), (3, (3, 0), 0, 2, (1, 2))),
    ]:
        w, b = eighths(4, 1, *size), eighths(2 if "groups" in steps else 1)
        case(f"x conv-transpose weights=w bias=b {steps}", F.conv_transpose2d(x, w, b, *arguments), x=x, w=w, b=b)


convolutions()
products()
functions()
reductions()
layers()
lines = ",\n".join(json.dumps(each) for each in CASES)
Path(__file__).with_name("golden.json").write_text(f"[\n{lines}\n]\n")
