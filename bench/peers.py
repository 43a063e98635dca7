"""Times other libraries on a workload. Each result is checked against f64 before its time counts."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from workloads import Array, Conv

Candidates = Iterator[tuple[str, Callable[[], Any]]]


def with_torch(conv: Conv, x: torch.Tensor, w: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    y = F.conv2d(x, w, b, conv.stride, conv.pad, conv.dilation, conv.groups)
    in_place: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
        "": lambda same: same,
        "relu": torch.relu_,
        "tanh": torch.tanh_,
        "sigmoid": torch.sigmoid_,
        "silu": partial(F.silu, inplace=True),
        "gelu": F.gelu,
    }
    return in_place[conv.activation](y)


def torch_candidates(conv: Conv, device: str) -> Candidates:
    for label, layout in (("NCHW", torch.contiguous_format), ("NHWC", torch.channels_last)):
        x, w, b = (torch.from_numpy(each).to(device) for each in conv.tensors())
        x, w = x.contiguous(memory_format=layout), w.contiguous(memory_format=layout)
        yield f"PyTorch {label}", partial(with_torch, conv, x, w, b)
        if device == "cuda" and conv.activation == "relu":
            pairs = [(each, each) for each in (conv.stride, conv.pad, conv.dilation)]
            yield f"PyTorch fused {label}", partial(torch.cudnn_convolution_relu, x, w, b, *pairs, conv.groups)


def onnx_candidates(conv: Conv, x: Array, w: Array, b: Array, output: Array) -> Candidates:
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    window = {"strides": [conv.stride] * 2, "pads": [conv.pad] * 4, "dilations": [conv.dilation] * 2}
    nodes = [helper.make_node("Conv", ["x", "w", "b"], ["sum"], group=conv.groups, **window)]
    if conv.activation == "silu":
        nodes += [helper.make_node("Sigmoid", ["sum"], ["gate"]), helper.make_node("Mul", ["sum", "gate"], ["y"])]
    else:
        nodes += [helper.make_node(conv.activation.capitalize() or "Identity", ["sum"], ["y"])]
    graph = helper.make_graph(
        nodes,
        conv.name,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, output.shape)],
        [numpy_helper.from_array(w, "w"), numpy_helper.from_array(b, "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output("y", "cpu", 0, np.float32, output.shape, output.ctypes.data)

    def run() -> Array:
        session.run_with_iobinding(binding)
        return output

    yield "ONNX Runtime", run


def opencv_candidates(conv: Conv, x: Array, w: Array, b: Array, output: Array) -> Candidates:
    """filter2D takes one channel at a time, with no stride or activation."""
    import cv2

    def run() -> Array:
        for k in range(conv.filters):
            cv2.filter2D(x[0, k], -1, w[k, 0], output[0, k], delta=float(b[k]), borderType=cv2.BORDER_CONSTANT)
        return output

    if x.shape[:2] == (1, conv.groups) == (1, conv.filters) and x.shape == output.shape:
        if conv.dilation == 1 and not conv.activation:
            yield "OpenCV", run


def cpu_seconds(run: Callable[[], Any]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def gpu_seconds(run: Callable[[], Any]) -> float:
    """With cold caches, as ConvScope times itself. The long fill also hides Python's launch overhead."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.empty(1 << 30, dtype=torch.int8, device="cuda").zero_()
    start.record()
    run()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3


def median_ms(once: Callable[[], float], seconds: float) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 5 or time.perf_counter() < deadline:
        times.append(once())
    return 1e3 * statistics.median(times[len(times) // 5 :])


def peer_times(conv: Conv, device: str, seconds: float) -> dict[str, float]:
    """Milliseconds for each peer on "cpu" or "cuda"."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.set_grad_enabled(False)
    x, w, b = conv.tensors()
    rows = 64 * conv.stride + conv.size * conv.dilation  # a strip is enough, and f64 is slow
    answer = with_torch(conv, *(torch.from_numpy(each).double() for each in (x[:1, :, :rows], w, b)))[:, :, :60]

    groups = [torch_candidates(conv, device)]
    if device == "cpu":
        output = with_torch(conv, *map(torch.from_numpy, (x, w, b))).contiguous().numpy()
        groups += [make(conv, x, w, b, np.empty_like(output)) for make in (onnx_candidates, opencv_candidates)]
    times = {}
    for group in groups:
        for name, run in group:
            strip = torch.as_tensor(run())[:1, :, :60].cpu().double()
            torch.testing.assert_close(strip, answer, atol=1e-4, rtol=0, check_stride=False)
            times[name] = median_ms(partial(cpu_seconds if device == "cpu" else gpu_seconds, run), seconds)
    return times
