"""The inverse short-time Fourier transform of scipy.signal."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Sequence
from operator import index
from typing import Any, Literal

import numpy as np

from ._arguments import resolve_axis
from ._execution import Conversion, Operation, Specification, execute
from ._frames import Frames, Vector, parse_sampling_rate, parse_window, resolve_frames
from ._frameworks import Array, Framework
from ._grid import GridArray, Inverse, Role, make_operator_step
from ._layouts import Layout, get_dtype, resolve_output

# SciPy leaves a sample undivided if the squares of its windows add up to no more than this.
_MIN_ENVELOPE = 1e-10


def _compute_envelope(frames: Frames, frame_count: int) -> Vector:
    """The sum of the squared windows of the frames, at each sample."""
    envelope = np.zeros(frames.length + (frame_count - 1) * frames.step)
    for frame in range(frame_count):
        envelope[frame * frames.step :][: frames.length] += np.square(frames.window)
    return envelope


def _compute_normalisation(frames: Frames, frame_count: int, margin: int) -> tuple[Vector, Vector]:
    """Returns the synthesis window, and a row of further factors for each end of the signal without its margins.

    Away from the ends the envelope is periodic, so it is divided out of the window. The ends of a long signal have the
    same envelope as those of a short one. If they meet, there is one row for the whole signal.
    """
    ramp_length = frames.length - frames.step
    envelope = _compute_envelope(frames, min(frame_count, 2 * (frames.length // frames.step + 1)))
    period = np.bincount(np.arange(frames.length) % frames.step, np.square(frames.window))
    if (envelope[margin : len(envelope) - margin] <= _MIN_ENVELOPE).any():
        warnings.warn("NOLA condition failed, STFT may not be invertible", stacklevel=6)
    envelope, period = (np.where(values > _MIN_ENVELOPE, values, 1) for values in (envelope, period))
    factors = (np.resize(period, len(envelope)) / envelope)[margin : len(envelope) - margin]
    end_length = max(ramp_length - margin, 0)
    rows = [factors] if len(factors) < 2 * end_length else [factors[:end_length], factors[len(factors) - end_length :]]
    return frames.window / np.resize(period, frames.length), np.array(rows)


def _specify(
    inputs: Sequence[Layout],
    _: None,
    fs: float,
    window: Hashable,
    lengths: tuple[int | None, int | None, int | None],
    is_one_sided: bool,
    has_boundary: bool,
    axes: tuple[int, int],
    scaling: str,
) -> Specification | Conversion:
    (spectra,) = inputs
    rank = len(spectra.shape)
    if rank < 2:
        raise ValueError(f"Input stft must be at least 2d, but has shape {spectra.shape}")
    time_axis, frequency_axis = (resolve_axis(axis, rank) for axis in axes)
    if time_axis == frequency_axis:
        raise ValueError(f"Must specify differing time and frequency axes, but both are {time_axis}")
    if scaling not in ("spectrum", "psd"):
        raise ValueError(f"scaling is {scaling!r}; it must be 'spectrum' or 'psd'")
    if not spectra.is_complex:
        return Conversion([get_dtype(is_complex=True, is_double=spectra.is_double)])
    frame_count, mode_count = spectra.shape[time_axis], spectra.shape[frequency_axis]
    if not frame_count or not mode_count:
        raise ValueError(f"Zxx has {frame_count} frames of {mode_count} frequencies; it needs at least one of each")
    nperseg, noverlap, nfft = lengths
    default_length = 2 * (mode_count - 1) if is_one_sided else mode_count
    nperseg = default_length if nperseg is None else nperseg
    if nfft is None:
        nfft = nperseg if is_one_sided and nperseg == default_length + 1 else default_length
    frames = resolve_frames(window, nperseg, noverlap, nfft)
    if frames.step > frames.length:
        raise ValueError(f"noverlap is {noverlap}; it must be 0 or more")
    margin = frames.length // 2 if has_boundary else 0
    synthesis_window, end_factors = _compute_normalisation(frames, frame_count, margin)
    synthesis_window *= frames.compute_divisor(fs, is_density=scaling == "psd") / frames.fft_length

    outer_axes = [axis for axis in range(rank) if axis not in (time_axis, frequency_axis)]
    loop_shape = [spectra.shape[axis] for axis in outer_axes]
    length = frames.length + (frame_count - 1) * frames.step
    output = resolve_output(
        spectra.device, get_dtype(is_complex=not is_one_sided, is_double=spectra.is_double), (*loop_shape, length)
    )
    common: dict[str, Any] = {"is_double": spectra.is_double, "loop_shape": loop_shape}
    extents = (0, min(mode_count, frames.fft_length // 2 + 1 if is_one_sided else frames.fft_length))
    strides = (spectra.strides[time_axis] or None, spectra.strides[frequency_axis])
    arrays = [
        GridArray("x", Role.INPUT, 0, False, strides, extents, [spectra.strides[axis] for axis in outer_axes]),
        GridArray("window", Role.LOOKUP, 2, True, (None, 1), (0, frames.length)),
        GridArray(
            "x",
            Role.OUTPUT,
            1,
            is_one_sided,
            (frames.step, 1),
            (0, frames.length),
            output.strides[:-1],
            members={"overlap_add": True},
        ),
    ]
    types = ("loop", "real" if is_one_sided else "complex")
    steps = [
        make_operator_step((frame_count, frames.fft_length), types, arrays, [Inverse(), "x = x * window"], **common)
    ]
    constants = [synthesis_window]
    if end_factors.size:
        end_length = end_factors.shape[1]
        strides = (length - 2 * margin - end_length or 1, 1)
        arrays = [
            GridArray("x", role, 1, is_one_sided, strides, (), output.strides[:-1], margin * output.element_bytes)
            for role in (Role.INPUT, Role.OUTPUT)
        ]
        arrays.append(GridArray("factor", Role.LOOKUP, 3, True, (end_length, 1)))
        steps.append(
            make_operator_step(end_factors.shape, ("loop", "loop"), arrays, ["x = x * factor"], in_place=True, **common)
        )
        constants.append(end_factors)

    def finish(framework: Framework, signal: Array) -> tuple[Array, Array]:
        times = framework.make_ramp(signal, length - 2 * margin)
        if fs != 1:
            times /= fs
        signal = signal[..., margin : length - margin]
        axis = time_axis - (frequency_axis < time_axis)
        return times, signal if axis == rank - 2 else framework.namespace.moveaxis(signal, -1, axis)

    dtype = get_dtype(is_complex=False, is_double=spectra.is_double)
    return Specification(
        [] if 0 in loop_shape else steps, [output], [x.astype(dtype) for x in constants], finish=finish
    )


ISTFT = Operation(_specify)


def istft(
    Zxx: Array,  # noqa: N803
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Literal["spectrum", "psd"] = "spectrum",
) -> tuple[Array, Array]:
    """scipy.signal.istft: returns the times of the samples, and the signal."""
    lengths, axes = (nperseg, noverlap, nfft), (index(time_axis), index(freq_axis))
    arguments = (parse_sampling_rate(fs), parse_window(window), lengths, input_onesided, boundary, axes, scaling)
    result: tuple[Array, Array] = execute(ISTFT, arguments, (Zxx,))
    return result
