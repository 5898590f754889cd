"""The short-time Fourier transform of scipy.signal."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Sequence
from operator import index
from typing import Any, Literal, NamedTuple

import numpy as np

from ._arguments import resolve_axis
from ._execution import Conversion, Operation, Rewrite, Specification, Step, bind_arrays, execute
from ._frames import Frames, parse_sampling_rate, parse_window, resolve_frames
from ._frameworks import HOST, Array, Framework
from ._grid import GridArray, Role
from ._layouts import Axis, Kind, Layout, get_dtype, make_problem, merge_loops, resolve_output
from ._spectra import make_spectrum_steps

_BOUNDARIES = ("even", "odd", "constant", "zeros", None)
# The plan reads virtual rows of 2^{shift} elements, which this load callback maps to the signals or to zero. `data`
# points to the last sample of the first signal, so a new length needs no new kernel, and no load precedes the samples'.
_ZERO_EXTENSION_SOURCE = """
typedef {integer} index;
const index length = {length}, row_stride = {row_stride};
const index position = (index)(offset & ((1ULL << {shift}) - 1)) - {margin}, row = (index)(offset >> {shift});
const bool is_inside = (unsigned {integer})position < (unsigned {integer})length;
return is_inside ? base[row * row_stride + position * {stride}] : {zero};
"""


class _Arguments(NamedTuple):
    fs: float
    window: Hashable
    nperseg: int | None
    noverlap: int | None
    nfft: int | None
    detrend: Hashable
    is_one_sided: bool
    boundary: str | None
    is_padded: bool
    axis: int
    scaling: str
    is_extended: bool = False
    """Whether the signal already has its margins and its padding."""


def _extend_signal(framework: Framework, x: Array, axis: int, boundary: str | None, margin: int, padding: int) -> Array:
    """Adds `margin` elements at each end as `boundary` says, and then `padding` zeros."""
    xp = framework.namespace

    def get_slice(start: int | None, stop: int | None) -> Array:
        return x[(slice(None),) * axis + (slice(start, stop),)]

    def get_shape(extent: int) -> tuple[int, ...]:
        return (*x.shape[:axis], extent, *x.shape[axis + 1 :])

    def make_zeros(extent: int) -> Array:
        return xp.broadcast_to(xp.zeros_like(get_slice(0, 1)), get_shape(extent))

    ends = [get_slice(0, 1), get_slice(-1, None)]
    if boundary in ("even", "odd"):
        margins = [xp.flip(part, (axis,)) for part in (get_slice(1, margin + 1), get_slice(-margin - 1, -1))]
        if boundary == "odd":
            margins = [2 * end - part for end, part in zip(ends, margins, strict=True)]
    else:
        margins = [
            xp.broadcast_to(end, get_shape(margin)) if boundary == "constant" else make_zeros(margin) for end in ends
        ]
    return xp.concatenate([margins[0], x, margins[1], make_zeros(padding)], axis)


def _make_transform_step(
    x: Layout, axis: int, frames: Frames, output: Layout, margin: int, scale: float
) -> Step | None:
    """The step's constant is the window. The first frame starts `margin` elements before the signal.

    Only a GPU can read zeros outside the signal, and only with one loop. Otherwise the result is None.
    """
    *loop_shape, frame_count, mode_count = output.shape
    loop_strides = zip(x.strides[:axis] + x.strides[axis + 1 :], output.strides, strict=False)
    loops = merge_loops(map(Axis, loop_shape, loop_strides))
    stride, source, data_binding = x.strides[axis], None, (-1, 0)
    length = (frame_count - 1) * frames.step + frames.length
    if margin or length > x.shape[axis]:
        if x.device == HOST or len(loops) > 1:
            return None
        shift = length.bit_length() if loops else 48
        span = length * max(abs(stride), 1) + sum(loop.length * max(abs(loop.strides[0]), 1) for loop in loops)
        row_stride = loops[0].strides[0] if loops else 0
        source = _ZERO_EXTENSION_SOURCE.format(
            integer="int" if span < 2**30 else "long long",
            length=f"(index)((const T *)data - base) / {stride} + 1" if stride else x.shape[axis],
            row_stride=f"length * {stride}" if row_stride == x.shape[axis] * stride else row_stride,
            shift=shift,
            margin=margin,
            stride=stride,
            zero="T(0, 0)" if x.is_complex else "T(0)",
        )
        data_binding = (0, (x.shape[axis] - 1) * stride * x.element_bytes)
        stride, loops = 1, [Axis(loop.length, (1 << shift, loop.strides[1])) for loop in loops]
    problem = make_problem(
        Kind.C2C_FORWARD if x.is_complex else Kind.R2C,
        [Axis(frames.fft_length, (stride, 1), (frames.length, 0))],
        [*loops, Axis(frame_count, (frames.step * stride, mode_count))],
        is_double=x.is_double,
        window=True,
        scale=scale,
    )
    problem["input"]["source"] = source
    return Step(problem, [*bind_arrays(0, 1, -1, 2), data_binding])


def _specify_frames(x: Layout, frames: Frames, arguments: _Arguments, margin: int, length: int) -> Specification | None:
    """The frames cover `length` elements, from `margin` before the signal. None means that it needs a copy."""
    axis, frame_count = arguments.axis, frames.count_frames(length)
    frequencies = frames.compute_frequencies(arguments.fs, is_one_sided=not x.is_complex)
    times = (np.arange(frame_count) * frames.step + (0 if arguments.boundary else frames.length / 2)) / arguments.fs
    mode_count = len(frequencies)
    shape = (*x.shape[:axis], *x.shape[axis + 1 :], frame_count, mode_count)
    output = resolve_output(x.device, get_dtype(is_complex=True, is_double=x.is_double), shape)
    scale = 1 / frames.compute_divisor(arguments.fs, is_density=arguments.scaling == "psd")
    if length > x.shape[axis] and (arguments.detrend or arguments.boundary not in ("zeros", None)):
        return None
    if arguments.detrend:
        result = GridArray("x", Role.OUTPUT, 1, False, (mode_count, 1), (), output.strides[:-2])
        weights = np.full(mode_count, scale)
        steps, trends, constants = make_spectrum_steps(
            x, axis, frames, arguments.detrend, result, weights, "x = x * weight"
        )
    elif step := _make_transform_step(x, axis, frames, output, margin, scale):
        window = frames.window.astype(get_dtype(is_complex=False, is_double=x.is_double))
        steps, trends, constants = [step], [], [window]
    else:
        return None

    axes = (*range(axis), len(shape) - 1, *range(axis, len(shape) - 1))
    return Specification(steps, [output, *trends], constants, (frequencies, times), result_axes=axes)


def _specify(inputs: Sequence[Layout], _: None, *values: Any) -> Specification | Rewrite | Conversion:
    (x,) = inputs
    arguments = _Arguments(*values)
    if arguments.scaling not in ("spectrum", "psd"):
        raise ValueError(f"scaling is {arguments.scaling!r}; it must be 'spectrum' or 'psd'")
    if arguments.boundary not in _BOUNDARIES:
        raise ValueError(f"Unknown boundary option {arguments.boundary!r}, must be one of: {list(_BOUNDARIES)}")
    if 0 in x.shape:
        return Rewrite(lambda framework, array: tuple(framework.copy(array) for _ in range(3)))
    dtype = get_dtype(is_complex=x.is_complex or not arguments.is_one_sided, is_double=x.needs_double)
    if x.dtype != dtype:
        return Conversion([dtype])
    if x.is_complex and arguments.is_one_sided:
        warnings.warn("Input data is complex, switching to return_onesided=False", stacklevel=5)
    arguments = arguments._replace(axis=resolve_axis(arguments.axis, len(x.shape)))
    frames = resolve_frames(
        arguments.window, arguments.nperseg, arguments.noverlap, arguments.nfft, x.shape[arguments.axis]
    )
    margin = frames.length // 2 if arguments.boundary and not arguments.is_extended else 0
    length = x.shape[arguments.axis] + 2 * margin
    padding = (frames.length - length) % frames.step % frames.length if arguments.is_padded else 0
    if specification := _specify_frames(x, frames, arguments, margin, length + padding):
        return specification

    extended_arguments = arguments._replace(
        window=frames.window.tobytes(), nperseg=frames.length, is_padded=False, is_extended=True
    )

    def transform_extended(framework: Framework, array: Array) -> Any:
        extended = _extend_signal(framework, array, arguments.axis, arguments.boundary, margin, padding)
        return execute(STFT, extended_arguments, (extended,))

    return Rewrite(transform_extended)


STFT = Operation(_specify)


def stft(
    x: Array,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Literal["constant", "linear", False] = False,
    return_onesided: bool = True,
    boundary: Literal["even", "odd", "constant", "zeros"] | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Literal["spectrum", "psd"] = "spectrum",
) -> tuple[Array, Array, Array]:
    """scipy.signal.stft: returns the frequencies, the times of the frames, and the spectra."""
    arguments = (
        parse_sampling_rate(fs),
        parse_window(window),
        nperseg,
        noverlap,
        nfft,
        detrend,
        return_onesided,
        boundary,
        padded,
        index(axis),
        scaling,
    )
    result: tuple[Array, Array, Array] = execute(STFT, arguments, (x,))
    return result
