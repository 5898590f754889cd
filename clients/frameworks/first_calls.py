#!/usr/bin/env python3
"""Times unmodified torch.fft and cupy.fft on shapes that the process has not seen, with cuFFT and with the drop-in
preloaded. Each run is a new process whose treefft and driver caches are empty. It needs an NVIDIA GPU."""

import argparse
import importlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Shape = tuple[int, ...]

TITLES = {
    "torch": "PyTorch rfft, lengths from 16,000 up, batch 8",
    "cupy": "CuPy fftn, 2D up to 256 and 3D up to 64 a side",
}


def time_calls(
    shapes: list[Shape], transform: Callable[[Shape], object], synchronize: Callable[[], None]
) -> list[float]:
    """Returns the seconds of each call, until its result is complete."""
    times = []
    synchronize()
    for shape in shapes:
        start = time.perf_counter()
        transform(shape)
        synchronize()
        times.append(time.perf_counter() - start)
    return times


def time_torch(count: int) -> list[float]:
    torch = importlib.import_module("torch")
    data = torch.ones(8 * (16000 + count), device="cuda")
    return time_calls(
        [(8, 16000 + index) for index in range(count)],
        lambda shape: torch.fft.rfft(data[: shape[0] * shape[1]].view(shape)),
        torch.cuda.synchronize,
    )


def time_cupy(count: int) -> list[float]:
    cupy = importlib.import_module("cupy")
    numpy = importlib.import_module("numpy")
    rng = random.Random(1)
    shapes: dict[Shape, None] = {}
    while len(shapes) < count:
        rank, longest = (2, 256) if len(shapes) % 2 else (3, 64)
        shapes[tuple(rng.randint(8, longest) for _ in range(rank))] = None
    data = cupy.asarray(numpy.ones(64**3, numpy.complex64))
    return time_calls(
        list(shapes),
        lambda shape: cupy.fft.fftn(cupy.ndarray(shape, data.dtype, data.data)),
        cupy.cuda.runtime.deviceSynchronize,
    )


def run_cold(framework: str, count: int, preload: str) -> list[float]:
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = {
            **os.environ,
            "LD_PRELOAD": f"{preload} {os.environ.get('LD_PRELOAD', '')}".strip(),
            "TREEFFT_CACHE_PATH": cache_directory,
            "CUDA_CACHE_PATH": cache_directory,
        }
        command = [sys.executable, __file__, "--worker", framework, "--count", str(count)]
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    times: list[float] = json.loads(output.splitlines()[-1])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drop_in", type=Path, nargs="?", help="treefft's libcufft.so.12, or libcufft.so.11 for CUDA 12")
    parser.add_argument("--only", choices=TITLES, help="one framework; by default, both")
    parser.add_argument("--count", type=int, default=400, help="the number of shapes, 1 to 10000 (400)")
    parser.add_argument("--worker", choices=TITLES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not 1 <= options.count <= 10000:
        parser.error(f"--count is {options.count}; it must be 1 to 10000")
    if options.worker:
        print(json.dumps({"torch": time_torch, "cupy": time_cupy}[options.worker](options.count)))
        return
    if not options.drop_in or not options.drop_in.is_file():
        parser.error(f"drop_in is {options.drop_in}; it must be a file")
    for framework in [options.only] if options.only else TITLES:
        print(f"{TITLES[framework]}: {options.count} shapes")
        for name, preload in (("cuFFT", ""), ("treefft", str(options.drop_in.resolve()))):
            times = run_cold(framework, options.count, preload)
            print(
                f"  {name:<8} total {sum(times):7.2f} s, median {1e3 * statistics.median(times):7.2f} ms, "
                f"{sum(seconds > 0.05 for seconds in times)} calls over 50 ms",
                flush=True,
            )


if __name__ == "__main__":
    main()
