"""Times whole calls of the Python package beside CuPy's and PyTorch's own, on a GPU, and checks the results.

Each row gives microseconds per call, and the framework's time over treefft's on that framework's arrays. Calls are
enqueued back to back, so a row measures the larger of the host's time and the device's. The host's own times follow in
brackets. `copy` is the time of a copy that moves as many bytes as the inputs and the result hold.

Each family has fixed sizes, and sizes that are drawn from a seed.
"""

from __future__ import annotations

import argparse
import collections
import concurrent.futures
import functools
import itertools
import math
import random
import statistics
import time
import timeit
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import cupy
import cupyx.scipy.fft
import cupyx.scipy.signal
import torch

import treefft

Function = Callable[..., Any]


class Case(NamedTuple):
    family: str
    label: str
    shapes: list[tuple[int, ...]]
    dtype: str
    treefft_function: Function
    cupy_function: Function | None
    torch_function: Function | None = None
    make_input: Function | None = None
    """Makes the input from a random array, if not every array is a valid one."""


def make_transform_case(family: str, name: str, shape: tuple[int, ...], axes: Any = None, step: int = 1) -> Case:
    """With a `step`, the input is a view of every such element of the last axis."""

    def bind(function: Function, keyword: str) -> Function:
        keywords = {} if axes is None else {keyword: axes}
        return functools.partial(function, **keywords) if step == 1 else lambda x: function(x[..., ::step], **keywords)

    def make_hermitian(x: Any) -> Any:
        # The libraries differ on a spectrum that is not Hermitian.
        forward, inverse = (functools.partial(getattr(torch.fft, n), dim=axes) for n in (name[1:], name))
        return forward(inverse(x[..., ::step])).repeat_interleave(step, -1).contiguous()

    keyword = "axes" if name.endswith("n") else "axis"
    is_cosine = "dct" in name
    return Case(
        family,
        f"{name}{'' if axes is None else f' {keyword}={axes}'}{'' if step == 1 else f' step={step}'}",
        [shape],
        "float32" if is_cosine or name.startswith("r") else "complex64",
        bind(getattr(treefft, name), keyword),
        bind(getattr(cupyx.scipy.fft if is_cosine else cupy.fft, name), keyword),
        None if is_cosine else bind(getattr(torch.fft, name), "dim"),
        make_hermitian if name.startswith("ir") else None,
    )


def convolve_with_torch(in1: Any, in2: Any, axes: tuple[int, ...]) -> Any:
    """PyTorch has no fftconvolve, so this is its usual composition, at fast lengths and returning a view."""
    extents = [in1.shape[axis] + in2.shape[axis] - 1 for axis in axes]
    lengths = [treefft.next_fast_len(extent) for extent in extents]
    product = torch.fft.rfftn(in1, lengths, axes) * torch.fft.rfftn(in2, lengths, axes)
    return torch.fft.irfftn(product, lengths, axes)[(..., *map(slice, extents))]


def make_convolution_case(first: tuple[int, ...], second: tuple[int, ...], rank: int) -> Case:
    functions = treefft.fftconvolve, cupyx.scipy.signal.fftconvolve, convolve_with_torch
    axes = tuple(range(-rank, 0))
    bound = (functools.partial(function, axes=axes) for function in functions)
    return Case("fftconvolve", "fftconvolve", [first, second], "float32", *bound)


def make_stft_case(shape: tuple[int, ...], length: int, step: int) -> Case:
    window = torch.hann_window(length, device="cuda") / (length / 2)
    arguments: dict[str, Any] = {"nperseg": length, "noverlap": length - step, "padded": False}
    return Case(
        "stft",
        f"stft {length}/{step}",
        [shape],
        "float32",
        lambda x: treefft.stft(x, **arguments)[2],
        lambda x: cupyx.scipy.signal.stft(x, **arguments)[2],
        lambda x: torch.stft(x, length, step, window=window, pad_mode="constant", return_complex=True),
    )


def make_istft_case(shape: tuple[int, ...], length: int, step: int) -> Case:
    """CuPy's istft launches kernels for each frame, which takes too long to time."""
    window = torch.hann_window(length, device="cuda") / (length / 2)
    return Case(
        "istft",
        f"istft {length}/{step}",
        [shape],
        "float32",
        lambda x: treefft.istft(x, nperseg=length, noverlap=length - step)[1],
        None,
        lambda x: torch.istft(x, length, step, window=window),
        make_stft_case(shape, length, step).torch_function,
    )


def make_welch_case(shape: tuple[int, ...], length: int, step: int) -> Case:
    arguments: dict[str, Any] = {"nperseg": length, "noverlap": length - step}
    return Case(
        "welch",
        f"welch {length}/{step}",
        [shape],
        "float32",
        lambda x: treefft.welch(x, **arguments)[1],
        lambda x: cupyx.scipy.signal.welch(x, **arguments)[1],
    )


def make_resample_case(shape: tuple[int, ...], length: int) -> Case:
    functions = treefft.resample, cupyx.scipy.signal.resample
    bound = (functools.partial(function, num=length, axis=-1) for function in functions)
    return Case("resample", f"resample {length}", [shape], "float32", *bound)


GRIDS = [(64, 64), (300, 200), (1080, 1920), (3000, 3000), (32, 32, 32), (100, 100, 100), (192, 160, 224), (320,) * 3]
SPECTROGRAMS = [
    ((16000,), 400, 160),
    ((441000,), 2048, 512),
    ((10_000_000,), 256, 128),
    ((30_000_000,), 4096, 2048),
    ((8, 48000), 512, 128),
    ((32, 480000), 400, 160),
    ((64, 220500), 1024, 256),
    ((306, 60000), 1000, 500),
]


def generate_fixed_cases() -> Iterator[Case]:
    yield make_transform_case("tiny", "fft", (16,))
    for name, shape in [("fft", (8, 256)), ("rfft", (1000,)), ("fft", (8192, 1024)), ("rfft", (4096, 3000))]:
        yield make_transform_case("rows", name, shape)
    for index, grid in enumerate([*GRIDS, (512, 512, 129), (24, 24, 24, 48)]):
        yield make_transform_case("nd", "irfftn" if grid[-1] % 2 else ("fftn", "rfftn", "ifftn")[index % 3], grid)
    yield make_transform_case("strided", "fft", (128, 96), 0)
    yield make_transform_case("strided", "rfft", (1000, 6000), 0)
    yield make_transform_case("strided", "fft", (2048, 5000), 0)
    yield make_transform_case("strided", "ifft", (60, 384, 500), 1)
    yield make_transform_case("strided", "rfft", (40, 200, 64), 1)
    yield make_transform_case("strided", "rfftn", (720, 1280, 3), (0, 1))
    yield make_transform_case("strided", "fftn", (256, 256, 120), (0, 1))
    yield make_transform_case("strided", "fftn", (96, 80, 96, 12), (0, 2))
    yield make_transform_case("strided", "rfft", (3000, 4096), step=2)
    for name, shape in [
        ("fft", (500,)),
        ("fft", (6000, 2000)),
        ("fft", (2**22,)),
        ("fftn", (2048, 2048)),
        ("ihfft", (6000, 2000)),
    ]:
        yield make_transform_case("real-input", name, shape)._replace(dtype="float32")
    for grid in GRIDS:
        yield make_transform_case("dctn", "dctn", grid)
    yield make_convolution_case((2000,), (51,), 1)
    yield make_convolution_case((3_000_000,), (801,), 1)
    yield make_convolution_case((500, 16000), (1, 257), 1)
    yield make_convolution_case((100, 120), (9, 9), 2)
    yield make_convolution_case((2160, 3840), (41, 41), 2)
    yield make_convolution_case((48, 500, 500), (1, 25, 25), 2)
    yield make_convolution_case((50, 50, 50), (11, 11, 11), 3)
    yield make_convolution_case((150, 300, 300), (31, 21, 21), 3)
    for make_case, spectrogram in itertools.product((make_stft_case, make_istft_case, make_welch_case), SPECTROGRAMS):
        yield make_case(*spectrogram)
    for shape, length in [
        ((1500,), 2500),
        ((20000, 512), 1024),
        ((3000, 6000), 4000),
        ((306, 10000), 2500),
        ((64, 44100), 48000),
        ((2_400_000,), 800_000),
    ]:
        yield make_resample_case(shape, length)


def draw_log_uniform(rng: random.Random, low: float, high: float) -> int:
    return round(low * math.pow(high / low, rng.random()))


def round_up_length(length: int) -> int:
    """The next even length with no prime factor above 7, which the vendors' libraries also transform directly."""
    return next(n for n in itertools.count(length) if n % 2 == 0 and 210 ** n.bit_length() % n == 0)


def draw_shape(rng: random.Random, rank: int, axes: Iterable[int]) -> list[int]:
    """The element count is log-uniform, and so is its division among the axes. Each extent is at least 8."""
    volume = draw_log_uniform(rng, 2**12, 2**25) / 8**rank
    split_points = [0, *sorted(rng.random() for _ in range(rank - 1)), 1]
    shape = [round(8 * volume ** (end - start)) for start, end in itertools.pairwise(split_points)]
    for axis in axes:
        shape[axis] = round_up_length(shape[axis])
    return shape


def draw_transform_case(
    rng: random.Random, family: str, name: str, rank: int, axes: tuple[int, ...], step: int = 1
) -> Case:
    shape = draw_shape(rng, rank, axes)
    if name.startswith("ir"):
        shape[axes[-1]] = shape[axes[-1]] // 2 + 1
    shape[-1] *= step
    return make_transform_case(family, name, tuple(shape), axes if name.endswith("n") else axes[0], step)


def draw_cases(rng: random.Random) -> Iterator[Case]:
    names = "fft", "rfft", "irfft"
    for name, rank in itertools.product(names, (2, 3, 2, 3)):
        yield draw_transform_case(rng, "nd", name + "n", rank, tuple(range(rank)))
    # Leading axes, middle axes, and the last axes of a strided view: in one dimension and in two.
    layouts = (2, (0,), 1), (3, (1,), 1), (2, (1,), 2), (3, (0, 1), 1), (4, (1, 2), 1), (3, (1, 2), 2)
    for name, (rank, axes, step) in itertools.product(names * 2, layouts):
        yield draw_transform_case(rng, "strided", name + "n" * (len(axes) > 1), rank, axes, step)
    for rank in (2, 3) * 4:
        yield draw_transform_case(rng, "dctn", "dctn", rank, tuple(range(rank)))
    for rank in (1, 2, 3) * 3:
        shape = draw_shape(rng, rank, ())
        filter_shape = [draw_log_uniform(rng, 3, min(extent // 2, 4096)) for extent in shape]
        yield make_convolution_case(tuple(shape), tuple(filter_shape), rank)
    for make_case, has_batch in itertools.product((make_stft_case, make_istft_case, make_welch_case), (0, 1) * 4):
        length = round_up_length(draw_log_uniform(rng, 64, 4096))
        sample_count = draw_log_uniform(rng, 2**14, 2**25)
        batch = [draw_log_uniform(rng, 1, min(sample_count // (2 * length), 512))] * has_batch
        step = draw_log_uniform(rng, length // 4, length // 2)
        yield make_case((*batch, sample_count // math.prod(batch)), length, step)
    for _ in range(8):
        shape = draw_shape(rng, 2, (1,))
        yield make_resample_case(tuple(shape), round_up_length(draw_log_uniform(rng, shape[1] / 2, shape[1] * 2)))


def measure_seconds(function: Callable[[], Any], repetition_count: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(repetition_count):
        function()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / repetition_count


def measure_host_seconds(function: Callable[[], Any]) -> float:
    """The median time to enqueue a call, among too few calls to fill the driver's queue."""
    torch.cuda.synchronize()
    return statistics.median(timeit.repeat(function, number=1, repeat=15))


def measure_calls(calls: Sequence[Callable[[], Any]]) -> list[float]:
    """The median seconds of each, from alternating trials of about 5 ms."""
    counts = [math.ceil(0.005 / measure_seconds(call, 3)) + 2 for call in calls]
    trials = [list(map(measure_seconds, calls, counts)) for _ in range(7)]
    return list(map(statistics.median, zip(*trials, strict=True)))


def measure_copy_seconds(moved_bytes: int) -> float:
    source, destination = (torch.zeros(moved_bytes // 2, dtype=torch.uint8, device="cuda") for _ in range(2))
    return measure_calls([functools.partial(destination.copy_, source)])[0]


def compare_functions(functions: list[Function], arrays: list[Any]) -> list[float]:
    """The seconds of each, and then the host's seconds of each."""
    calls = [functools.partial(function, *arrays) for function in functions]
    results = (call() for call in calls)
    expected, actual = (x if torch.is_tensor(x) else torch.from_dlpack(x) for x in results)
    error = float(torch.linalg.vector_norm(actual - expected) / torch.linalg.vector_norm(expected))
    if actual.shape != expected.shape or not error < 1e-5:
        print(f"The results differ: shapes {actual.shape} and {expected.shape}, relative L2 error {error}")
        return [math.nan] * 4
    return [*measure_calls(calls), *map(measure_host_seconds, calls)]


def generate_tensors(case: Case) -> list[Any]:
    tensors = [torch.randn(shape, dtype=getattr(torch, case.dtype), device="cuda") for shape in case.shapes]
    return list(map(case.make_input, tensors)) if case.make_input else tensors


def compile_kernels(case: Case) -> None:
    """An explicit plan waits for its kernels, so no trial times the interpreter that a deferred plan starts on."""
    tensors = generate_tensors(case)
    treefft.Plan(case.treefft_function, *tensors)
    if case.cupy_function:
        case.cupy_function(*map(cupy.from_dlpack, tensors))


def time_cases(cases: list[Case]) -> bool:
    """Prints a row for each case, and the means of each family. Returns whether all results agree."""
    ratios, copy_ratios = collections.defaultdict(list), collections.defaultdict(list)
    for case in cases:
        tensors = generate_tensors(case)
        copy_time = 1e6 * measure_copy_seconds(sum(x.nbytes for x in [*tensors, case.treefft_function(*tensors)]))
        shapes = " ".join("x".join(map(str, shape)) for shape in case.shapes)
        row = f"{case.label:26} {shapes:22} copy {copy_time:6.1f}"
        for name, function, arrays in [
            ("CuPy", case.cupy_function, list(map(cupy.from_dlpack, tensors))),
            ("PyTorch", case.torch_function, tensors),
        ]:
            if function:
                times = [1e6 * seconds for seconds in compare_functions([function, case.treefft_function], arrays)]
                ratio = times[0] / times[1]
                ratios[case.family, name].append(ratio)
                copy_ratios[case.family, name].append(times[0] / copy_time)
                row += " {} {:8.1f} /{:7.1f} ={:6.2f} [{:5.1f} /{:5.1f}]".format(name, *times[:2], ratio, *times[2:])
        print(row, flush=True)
    for (family, name), values in ratios.items():
        mean, copy_mean = (math.prod(x) ** (1 / len(x)) for x in (values, copy_ratios[family, name]))
        print(f"{family:12} {name:8} geometric mean {mean:6.2f}, worst {min(values):6.2f}; a copy has {copy_mean:6.2f}")
    return not any(math.isnan(sum(values)) for values in ratios.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help="the families to time; the default is all")
    parser.add_argument("--sizes", choices=("fixed", "drawn"), help="one set of sizes; the default is both")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the drawn sizes (1)")
    options = parser.parse_args()
    case_sets = {
        name: [case for case in cases if not options.families or case.family in options.families]
        for name, cases in (("fixed", generate_fixed_cases()), ("drawn", draw_cases(random.Random(options.seed))))
        if options.sizes in (None, name)
    }
    with concurrent.futures.ThreadPoolExecutor() as executor:
        list(executor.map(compile_kernels, itertools.chain(*case_sets.values())))
    is_correct = True
    for name, cases in case_sets.items():
        print(f"{torch.cuda.get_device_name()}, {name} sizes{f' of seed {options.seed}' * (name == 'drawn')}")
        is_correct &= time_cases(cases)
    if not is_correct:
        raise SystemExit("Some results differ.")


if __name__ == "__main__":
    main()
