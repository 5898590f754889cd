"""Welch's estimate of a power spectrum, as in scipy.signal."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from operator import index
from typing import Any, Literal

import numpy as np

from ._arguments import resolve_axis
from ._execution import Conversion, Operation, Rewrite, Specification, execute
from ._frames import parse_sampling_rate, parse_window, resolve_frames
from ._frameworks import Array, Framework
from ._grid import GridArray, Role
from ._layouts import Layout, get_dtype, resolve_output
from ._spectra import make_spectrum_steps


def _compute_median_bias(count: int) -> float:
    """The expected median of `count` exponential variables with mean 1: an alternating harmonic sum of odd length."""
    denominators = np.arange(1, count + count % 2)
    return float(np.sum(np.where(denominators % 2, 1, -1) / denominators))


def _specify(
    inputs: Sequence[Layout],
    _: None,
    fs: float,
    frame_arguments: tuple[Hashable, int | None, int | None, int | None],
    detrend: Hashable,
    is_one_sided: bool,
    scaling: str,
    axis: int,
    average: str,
) -> Specification | Rewrite | Conversion:
    (x,) = inputs
    if scaling not in ("density", "spectrum"):
        raise ValueError(f"scaling is {scaling!r}; it must be 'density' or 'spectrum'")
    if average not in ("mean", "median"):
        raise ValueError(f"average is {average!r}; it must be 'mean' or 'median'")
    if 0 in x.shape:
        return Rewrite(lambda framework, array: (framework.copy(array), framework.copy(array)))
    dtype = get_dtype(is_complex=x.is_complex or not is_one_sided, is_double=x.needs_double)
    if x.dtype != dtype:
        return Conversion([dtype])
    axis = resolve_axis(axis, len(x.shape))
    frames = resolve_frames(*frame_arguments, x.shape[axis])
    frame_count = frames.count_frames(x.shape[axis])
    frequencies = frames.compute_frequencies(fs, is_one_sided=not x.is_complex)
    divisor = frames.compute_divisor(fs, is_density=scaling == "density") ** 2
    is_mean = average == "mean"
    weights = np.full(len(frequencies), 1 / (divisor * (frame_count if is_mean else _compute_median_bias(frame_count))))
    if not x.is_complex:
        weights[1 : (frames.fft_length + 1) // 2] *= 2

    # A median needs the power of every frame, along a new first axis.
    shape = (1 if is_mean else frame_count, *x.shape[:axis], len(frequencies), *x.shape[axis + 1 :])
    output = resolve_output(x.device, get_dtype(is_complex=False, is_double=x.is_double), shape[is_mean:])
    strides = output.strides[not is_mean :]
    frame_stride = None if is_mean else output.strides[0]
    result = GridArray(
        "power", Role.OUTPUT, 1, True, (frame_stride, strides[axis]), (), strides[:axis] + strides[axis + 1 :]
    )
    steps, trends, constants = make_spectrum_steps(
        x, axis, frames, detrend, result, weights, "power = norm(x) * weight"
    )

    def compute_median(framework: Framework, power: Array, *_: Array) -> Array:
        power = framework.sort(power, 0)
        return (power[(frame_count - 1) // 2] + power[frame_count // 2]) / 2

    return Specification(steps, [output, *trends], constants, [frequencies], None if is_mean else compute_median)


WELCH = Operation(_specify)


def welch(
    x: Array,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Literal["constant", "linear", False] = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: int = -1,
    average: Literal["mean", "median"] = "mean",
) -> tuple[Array, Array]:
    """scipy.signal.welch: returns the frequencies and the power. A mean stores no frame's spectrum."""
    frame_arguments = (parse_window(window), nperseg, noverlap, nfft)
    arguments = (parse_sampling_rate(fs), frame_arguments, detrend, return_onesided, scaling, index(axis), average)
    result: tuple[Array, Array] = execute(WELCH, arguments, (x,))
    return result
