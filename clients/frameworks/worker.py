"""Runs cases in one framework for check.py, and prints a line of JSON for each. A failing case does not stop the rest.

worker.py FRAMEWORK check SHARD SHARDS
worker.py FRAMEWORK time
"""

import importlib
import json
import os
import statistics
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable, Union

import numpy

from cases import CHECKS, TIMED, VIEWS, Case

Result = dict[str, Any]


class CuPy:
    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")
        self.fft = self.cupy.fft
        self.fft.config.get_plan_cache().set_size(64)

    def upload(self, array: Any, bits: int) -> Any:
        del bits  # CuPy has no complex half type: half_plan() converts
        return self.cupy.asarray(array)

    def download(self, array: Any) -> Any:
        return array.get()

    def synchronize(self) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def half_plan(self, case: Case, array: Any) -> Any:
        cufft = importlib.import_module("cupy.cuda.cufft")
        batch, length = case.shape
        side = ((length,), 1, length, "E")
        plan = cufft.XtPlanNd((length,), *side, *side, batch, "E", order="C", last_axis=-1, last_size=None)
        halves = array.view(numpy.float32).astype(numpy.float16)
        output = self.cupy.empty_like(halves)
        plan.fft(halves, output, cufft.CUFFT_FORWARD)
        return output.astype(numpy.float32).view(numpy.complex64)

    def in_place(self, case: Case, array: Any) -> Any:
        cufft = importlib.import_module("cupy.cuda.cufft")
        batch, length = case.shape
        plan = cufft.Plan1d(length, cufft.CUFFT_C2C, batch)
        plan.fft(array, array, cufft.CUFFT_FORWARD)
        self.synchronize()
        return array


class Torch:
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        self.fft = self.torch.fft

    def upload(self, array: Any, bits: int) -> Any:
        tensor = self.torch.from_numpy(array).cuda()
        return tensor.to(self.torch.complex32 if tensor.is_complex() else self.torch.float16) if bits == 16 else tensor

    def download(self, tensor: Any) -> Any:
        return tensor.to(self.torch.complex128 if tensor.is_complex() else self.torch.float64).cpu().numpy()

    def synchronize(self) -> None:
        self.torch.cuda.synchronize()

    def graph(self, case: Case, tensor: Any) -> Any:
        """The plan is made by a forward transform, so the inverse first runs while it is being captured."""
        static = self.torch.zeros_like(tensor)
        self.fft.fftn(static, None, case.axes).mul_(0.5)
        self.synchronize()
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            output = case.call(self.fft, static)
        graph.replay()
        static.copy_(tensor)
        graph.replay()
        self.synchronize()
        return output.clone()


Framework = Union[CuPy, Torch]


def make_input(case: Case) -> Any:
    """Half-precision values come in single precision, already rounded."""
    is_real = case.function.startswith("r")
    scalar = numpy.float64 if case.bits == 64 else numpy.float32
    array: Any = numpy.random.default_rng(1).random(case.shape + (() if is_real else (2,)), dtype=scalar) - scalar(0.5)
    if case.bits == 16:
        array = array.astype(numpy.float16).astype(scalar)
    return array if is_real else array.view(numpy.result_type(scalar, numpy.complex64)).reshape(case.shape)


def count_executions() -> int:
    log = Path(os.environ["TREEFFT_DROP_IN_LOG"])
    return log.read_text().count("cufft: execute") if log.exists() else 0


def check(framework: Framework, case: Case) -> Result:
    host, view = make_input(case), VIEWS[case.view]
    expected = case.call(numpy.fft, view(host).astype(numpy.result_type(host.dtype, numpy.float64)))
    array = view(framework.upload(host, case.bits))
    before = count_executions()
    output = getattr(framework, case.way)(case, array) if case.way else case.call(framework.fft, array)
    found = framework.download(output)
    if found.shape != expected.shape:
        return {"failure": f"the shape is {found.shape}, not {expected.shape}"}
    error = float(numpy.linalg.norm(found - expected) / numpy.linalg.norm(expected))
    return {"error": error, "runs": count_executions() - before}


def measure(framework: Framework, case: Case, array: Any) -> Result:
    """The median of rounds of calls back to back, with all that the framework does in a call."""
    calls, rounds = 20, []
    for _ in range(7):
        framework.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            case.call(framework.fft, array)
        framework.synchronize()
        rounds.append((time.perf_counter() - start) / calls * 1e6)
    return {"microseconds": statistics.median(rounds)}


def attempt(work: Callable[[], Result]) -> Result:
    try:
        return work()
    except Exception as error:  # whatever a framework raises is this case's result
        log = Path(os.environ.get("TREEFFT_DROP_IN_LOG", ""))
        causes = [line for line in log.read_text().splitlines() if ": error" in line] if log.is_file() else []
        return {"failure": " ".join([repr(error)[:300], *causes[-1:]])}


def prepare(framework: Framework, case: Case) -> Result:
    array = framework.upload(make_input(case), case.bits)
    case.call(framework.fft, array)
    framework.synchronize()
    return {"array": array}


def report(case: Case, result: Result) -> None:
    print(json.dumps([case.name, result]), flush=True)


def main(name: str, job: str, shard: str = "0", shards: str = "1") -> None:
    framework: Framework = CuPy() if name == "cupy" else Torch()
    if job == "check":
        for case in [case for case in CHECKS if case.only in (None, name)][int(shard) :: int(shards)]:
            report(case, attempt(partial(check, framework, case)))
        return
    prepared = [(case, attempt(partial(prepare, framework, case))) for case in TIMED]
    print("ready", flush=True)
    sys.stdin.readline()
    for case, result in prepared:
        report(case, attempt(partial(measure, framework, case, result["array"])) if "array" in result else result)


if __name__ == "__main__":
    main(*sys.argv[1:])
