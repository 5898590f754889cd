"""The spectra of a signal's detrended frames, as operators. The grid's axes are the frames and their samples."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np

from ._execution import Step, bind_arrays
from ._frames import Frames, Vector
from ._grid import Forward, GridArray, Role, make_operator_step
from ._layouts import Axis, Kind, Layout, get_dtype, make_problem, resolve_output

_TREND_NAMES = {False: (), "constant": ("mean",), "linear": ("mean", "slope")}


def get_trend_names(detrend: Any) -> tuple[str, ...]:
    if callable(detrend):
        raise NotImplementedError("detrend must be 'constant', 'linear' or False, not a function")
    if (detrend or False) not in _TREND_NAMES:
        raise ValueError(f"detrend is {detrend!r}; it must be 'constant', 'linear' or False")
    return _TREND_NAMES[detrend or False]


def make_spectrum_steps(
    x: Layout, axis: int, frames: Frames, detrend: Hashable, result: GridArray, weights: Vector, code: str
) -> tuple[list[Step], list[Layout], list[np.ndarray[Any, Any]]]:
    """`code` makes the result, which is capsule 1, from the spectrum `x` and the `weight` of its frequency.

    Returns the steps, the outputs that follow the result, and the constants. No pointwise stage can see a whole frame,
    so each coefficient of a trend takes a step of its own.
    """
    names = get_trend_names(detrend)
    frame_count, stride, is_real = frames.count_frames(x.shape[axis]), x.strides[axis], not x.is_complex
    loop_shape, loop_strides = (values[:axis] + values[axis + 1 :] for values in (x.shape, x.strides))
    trend = resolve_output(x.device, get_dtype(is_complex=True, is_double=x.is_double), (*loop_shape, frame_count))
    # The ramp is orthogonal to the constants, so the two least-squares coefficients are independent.
    ramp = np.arange(frames.length) - (frames.length - 1) / 2
    constants = {"window": frames.window, "weight": weights, "ramp": ramp / (np.linalg.norm(ramp) or 1)}
    window, weight, *ramps = (
        GridArray(name, Role.LOOKUP, 2 + len(names) + index, True, (None, 1), (0, len(values)))
        for index, (name, values) in enumerate(constants.items())
        if name != "ramp" or "slope" in names
    )
    signal = GridArray(
        "x", Role.INPUT, 0, is_real, (frames.step * stride or None, stride), (0, frames.length), loop_strides
    )

    steps, trends = [], []
    for capsule, name in enumerate(names, 2):
        # A coefficient is mode zero of the frame, with the ramp as its window for the slope.
        is_slope = name == "slope"
        problem = make_problem(
            Kind.R2C if is_real else Kind.C2C_FORWARD,
            [Axis(frames.length, (stride, 1), (0, 1))],
            map(Axis, trend.shape, zip((*loop_strides, frames.step * stride), trend.strides, strict=True)),
            is_double=x.is_double,
            window=is_slope,
            scale=1 if is_slope else 1 / frames.length,
        )
        steps.append(Step(problem, bind_arrays(0, capsule, -1, ramps[0].index if is_slope else -1)))
        *trend_strides, frame_stride = (value * (2 if is_real else 1) for value in trend.strides)
        trends.append(GridArray(name, Role.LOOKUP, capsule, is_real, (frame_stride, None), (), trend_strides))
    residual = ("x", "(x - mean)", "(x - mean - slope * ramp)")[len(names)]
    steps.append(
        make_operator_step(
            (frame_count, frames.fft_length),
            ("loop", "real" if is_real else "complex"),
            [signal, window, weight, *ramps, *trends, result],
            [f"x = {residual} * window", Forward(), code],
            is_double=x.is_double,
            loop_shape=loop_shape,
        )
    )
    dtype = get_dtype(is_complex=False, is_double=x.is_double)
    return steps, [trend] * len(names), [values.astype(dtype) for values in constants.values()][: 2 + len(ramps)]
