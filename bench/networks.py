"""Checks every layer of some networks against ONNX Runtime, and times them beside it and PyTorch."""

import argparse
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from network_models import NAMES, build, export
from ours import DEFAULT_CLI, bench
from peers import cpu_seconds, gpu_seconds, median_ms
from workloads import Array

PHOTO = Path(__file__).parents[1] / "resources/samples/chelsea.png"
TOLERANCE = 1e-4


def layers_of(path: Path, x: Array) -> dict[str, Array]:
    """What ONNX Runtime gives for each node that depends on the values of the input."""
    model = onnx.load(path)
    reached = {model.graph.input[0].name}
    del model.graph.output[:]
    for node in model.graph.node:
        if node.op_type != "Shape" and reached.intersection(node.input):
            reached.add(node.output[0])
            model.graph.output.append(onnx.ValueInfoProto(name=node.output[0]))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    values = session.run(None, {model.graph.input[0].name: x})
    return dict(zip((output.name for output in model.graph.output), values, strict=True))


def largest_errors(cli: Path, model: Path, photo: Path, backend: str, expected: dict[str, Array]) -> str:
    """Absolute, and relative to each layer's largest value. Raises if the second is too large."""
    file = model.with_suffix(".npz")
    subprocess.run([cli, "run", model, photo, "--backend", backend, "-o", file], check=True)
    absolute = relative = 0.0
    with np.load(file) as ours:
        for name, values in expected.items():
            scale = float(abs(values).max())
            np.testing.assert_allclose(ours[name], values, 0, TOLERANCE * scale, err_msg=name, strict=True)
            error = float(abs(ours[name] - values).max())
            absolute, relative = max(absolute, error), max(relative, error / scale)
    return f"{absolute:.1e} ({relative:.1e})"


def peer_times(network: torch.nn.Module, fixed: Path, x: Array, device: str, seconds: float) -> dict[str, float]:
    times = {}
    if device == "cpu":
        options = onnxruntime.SessionOptions()
        # It plans better when it knows the sizes.
        for axis, size in zip(onnx.load(fixed).graph.input[0].type.tensor_type.shape.dim, x.shape, strict=True):
            if axis.dim_param:
                options.add_free_dimension_override_by_name(axis.dim_param, size)
        session = onnxruntime.InferenceSession(fixed, options, providers=["CPUExecutionProvider"])
        run = partial(session.run, None, {session.get_inputs()[0].name: x})
        times["ONNX Runtime"] = median_ms(partial(cpu_seconds, run), seconds)
        time.sleep(0.3)  # its threads spin for a while
    timer = cpu_seconds if device == "cpu" else gpu_seconds
    layouts = []
    for layout in (torch.contiguous_format, torch.channels_last):
        network.to(device).to(memory_format=layout)  # type: ignore[call-overload,unused-ignore]
        placed = torch.from_numpy(x).to(device).contiguous(memory_format=layout)
        with torch.inference_mode():
            layouts.append(median_ms(partial(timer, partial(network, placed)), seconds))
    network.cpu()
    return times | {"PyTorch": min(layouts)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help=", ".join(NAMES))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--cli", type=Path, default=DEFAULT_CLI)
    parser.add_argument("--seconds", type=float, default=1, help="for each timing")
    parser.add_argument("--weights", type=Path, help="a folder with NAME.safetensors, in place of the model hub")
    parser.add_argument("--models", type=Path, help="a folder in which to keep the exported models")
    args = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    backends = ["cpu"] if args.device == "cpu" else ["cuda", "cudnn", "cublas", "cuda-naive"]

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.models or Path(scratch)
        photo = folder / "photo.npy"
        subprocess.run([args.cli, "run", PHOTO, "preset=imagenet", "-o", photo], check=True)
        x = np.load(photo)
        for name in args.names:
            network = build(name, args.weights)
            for exporter in ("older", "current"):
                model = folder / f"{name}-{exporter}.onnx"
                if not model.exists():
                    export(network, torch.from_numpy(x), model, exporter == "current")
                expected = layers_of(model, x)
                errors = (f"{each} {largest_errors(args.cli, model, photo, each, expected)}" for each in backends)
                print(f"{name}, {exporter} exporter, {len(expected)} layers: {', '.join(errors)}", flush=True)
            time.sleep(0.3)
            ours = bench(args.cli, [str(model), str(photo)], [args.device], args.seconds)["results"][0]["compute_ms"]
            peers = peer_times(network, model, x, args.device, args.seconds)
            ratios = ", ".join(f"{peer} {ms:.3g} ms ({ms / ours:.2f}×)" for peer, ms in peers.items())
            print(f"{name}: {args.device} {ours:.3g} ms; {ratios}", flush=True)


if __name__ == "__main__":
    main()
