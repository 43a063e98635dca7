"""Times other libraries on a workload. Each result is checked against f64 before its time counts."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from workloads import Activation, Array, Conv, Matmul, Workload

Candidates = Iterator[tuple[str, Callable[[], Any]]]


def with_torch(conv: Conv, x: torch.Tensor, w: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    if conv.border != "zero":
        x = F.pad(x, [conv.pad] * 4, "circular" if conv.border == "wrap" else conv.border)
    y = F.conv2d(x, w, b, conv.stride, conv.pad if conv.border == "zero" else 0, conv.dilation, conv.groups)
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
        # cuDNN has no fused engine for f64.
        if (device, conv.activation, conv.border, conv.dtype) == ("cuda", "relu", "zero", "f32"):
            stride, pad, dilation = ((each, each) for each in (conv.stride, conv.pad, conv.dilation))
            fused = partial(torch.cudnn_convolution_relu, x, w, b, stride, pad, dilation, conv.groups)
            yield f"PyTorch fused {label}", fused


def onnx_candidates(conv: Conv, x: Array, w: Array, b: Array, output: Array) -> Candidates:
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    if conv.dtype != "f32":
        return  # its Conv has no f64
    constants = [numpy_helper.from_array(w, "w"), numpy_helper.from_array(b, "b")]
    nodes, source, pad = [], "x", conv.pad
    if conv.border != "zero":
        mode = "edge" if conv.border == "replicate" else conv.border
        constants += [numpy_helper.from_array(np.array([0, 0, pad, pad] * 2), "pads")]
        nodes, source, pad = [helper.make_node("Pad", ["x", "pads"], ["padded"], mode=mode)], "padded", 0
    window: dict[str, Any] = {"strides": [conv.stride] * 2, "pads": [pad] * 4, "dilations": [conv.dilation] * 2}
    nodes += [helper.make_node("Conv", [source, "w", "b"], ["sum"], group=conv.groups, **window)]
    if conv.activation == "silu":
        nodes += [helper.make_node("Sigmoid", ["sum"], ["gate"]), helper.make_node("Mul", ["sum", "gate"], ["y"])]
    else:
        nodes += [helper.make_node(conv.activation.capitalize() or "Identity", ["sum"], ["y"])]
    graph = helper.make_graph(
        nodes,
        conv.name,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, output.shape)],
        constants,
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

    borders = {"zero": cv2.BORDER_CONSTANT, "replicate": cv2.BORDER_REPLICATE, "reflect": cv2.BORDER_REFLECT_101}

    def run() -> Array:
        for k in range(conv.filters):
            cv2.filter2D(x[0, k], -1, w[k, 0], output[0, k], delta=float(b[k]), borderType=borders[conv.border])
        return output

    if x.shape[:2] == (1, conv.groups) == (1, conv.filters) and x.shape == output.shape:
        if conv.dilation == 1 and not conv.activation and conv.border in borders:
            yield "OpenCV", run


def conv_peers(conv: Conv, device: str) -> tuple[Candidates, torch.Tensor]:
    x, w, b = conv.tensors()
    # A strip is enough, and f64 is slow. A wrapped border needs the whole height.
    rows = None if conv.border == "wrap" else 64 * conv.stride + conv.size * conv.dilation
    answer = with_torch(conv, *(torch.from_numpy(each).double() for each in (x[:1, :, :rows], w, b)))[:, :, :60]
    groups = [torch_candidates(conv, device)]
    if device == "cpu":
        output = with_torch(conv, *map(torch.from_numpy, (x, w, b))).contiguous().numpy()
        groups += [make(conv, x, w, b, np.empty_like(output)) for make in (onnx_candidates, opencv_candidates)]
    return chain(*groups), answer


def matmul_peers(matmul: Matmul, device: str) -> tuple[Candidates, torch.Tensor]:
    left, right = matmul.tensors()
    a, b = (torch.from_numpy(each).to(device) for each in (left, right))

    def candidates() -> Candidates:
        output = a @ b
        yield "PyTorch", partial(torch.mm, a, b, out=output)
        if device == "cpu":
            yield "NumPy", partial(np.matmul, left, right, out=output.numpy())
            yield "PyTorch oneDNN", partial(F.linear, a.to_mkldnn(), b.T.contiguous().to_mkldnn())

    return candidates(), a[:60].double().cpu() @ b.double().cpu()


def activation_peers(activation: Activation, device: str) -> tuple[Candidates, torch.Tensor]:
    (values,) = activation.tensors()
    x = torch.from_numpy(values).to(device)
    name = activation.name
    function = getattr(torch, name, None) or getattr(F, name)

    def without_onednn() -> Any:
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
            return function(x)

    def candidates() -> Candidates:
        yield "PyTorch", partial(function, x)
        yield "copy", partial(torch.empty_like(x).copy_, x)
        if device != "cpu":
            return
        yield "PyTorch without oneDNN", without_onednn
        if name in ("relu", "sigmoid", "tanh", "gelu"):
            yield "PyTorch oneDNN", partial(function, x.to_mkldnn())
        in_numpy = partial(np.maximum, 0) if name == "relu" else getattr(np, name, None)
        if in_numpy:
            yield "NumPy", partial(in_numpy, values, out=np.empty_like(values))

    return candidates(), function(x[:1].double().cpu())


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


def peer_times(work: Workload, device: str, seconds: float) -> dict[str, float]:
    """Milliseconds for each peer on "cpu" or "cuda". An activation also has "copy", which only moves its values."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.set_grad_enabled(False)
    # Each answer is the first part of the result along every axis.
    if isinstance(work, Conv):
        candidates, answer = conv_peers(work, device)
    elif isinstance(work, Matmul):
        candidates, answer = matmul_peers(work, device)
    else:
        candidates, answer = activation_peers(work, device)
    times = {}
    for name, run in candidates:
        part = torch.as_tensor(run()).to_dense()[tuple(map(slice, answer.shape))].cpu().double()
        if name != "copy":
            torch.testing.assert_close(part, answer, atol=1e-4, rtol=0, check_stride=False)
        times[name] = median_ms(partial(cpu_seconds if device == "cpu" else gpu_seconds, run), seconds)
    return times
