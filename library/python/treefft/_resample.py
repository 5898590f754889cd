"""Fourier resampling, as in scipy.signal.

A plan has one length. If both lengths are short, and small multiples of it, one plan transforms the signals'
polyphase components. Any other call takes two plans, with the kept modes in between.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from operator import index
from typing import Any, Literal

import numpy as np

from ._arguments import resolve_axis
from ._execution import Conversion, Operation, Specification, Step, bind_arrays, execute
from ._frames import Vector, compute_window, parse_window
from ._frameworks import Array, find_framework
from ._grid import RANGES, Forward, GridArray, Inverse, Role, Stage, make_operator_step
from ._layouts import Axis, Kind, Layout, get_dtype, make_problem, resolve_output

_CENTRED = {"range": RANGES.index("centred")}
# The greatest product of the input's and the output's numbers of polyphase components.
_MAX_PHASE_PAIRS = 12
# A longer signal does not fit one kernel, so its spectrum passes through memory in either case.
_MAX_POLYPHASE_LENGTH = 16384
# With more data, the launch that one plan saves is worth less than its strided accesses cost.
_MAX_POLYPHASE_ELEMENTS = 2**22


def _resize_axis(x: Layout, axis: int, extent: int, *, is_complex: bool) -> Layout:
    dtype = get_dtype(is_complex=is_complex, is_double=x.is_double)
    return resolve_output(x.device, dtype, (*x.shape[:axis], extent, *x.shape[axis + 1 :]))


def _compute_phase_weights(old_length: int, new_length: int, window: Vector | None) -> np.ndarray[Any, Any]:
    """Element (r, s, k) is the weight of mode k of the input's component s in mode k of the output's component r."""
    length, shared_length = math.gcd(old_length, new_length), min(old_length, new_length)
    modes = np.arange(-(shared_length // 2), shared_length // 2 + 1)
    gains = (np.ones(len(modes)) if window is None else window[modes]) / old_length
    if shared_length % 2 == 0 and new_length >= old_length:
        gains[[0, -1]] /= 2  # Both ends are the input's Nyquist mode.
    delays = np.subtract.outer(
        np.arange(new_length // length) / new_length, np.arange(old_length // length) / old_length
    )
    weights = np.zeros((length, *delays.shape), complex)
    np.add.at(weights, modes % length, gains[:, None, None] * np.exp(2j * np.pi * np.multiply.outer(modes, delays)))
    return np.moveaxis(weights, 0, -1)


def _specify_polyphase(x: Layout, output: Layout, axis: int, window: Vector | None) -> Specification:
    is_real = not x.is_complex
    if is_real and window is not None:
        window = (window + np.roll(window[::-1], 1)) / 2
    weights = _compute_phase_weights(x.shape[axis], output.shape[axis], window)
    output_count, input_count, length = weights.shape
    weights = weights[..., : length // 2 + 1 if is_real else length]

    def describe(name: str, role: Role, capsule: int, layout: Layout, count: int) -> GridArray:
        stride, loop_strides = layout.strides[axis], layout.strides[:axis] + layout.strides[axis + 1 :]
        members = {"components": count, "component_stride": stride}
        return GridArray(name, role, capsule, is_real, [count * stride], (), loop_strides, members=members)

    weight_members = {"components": output_count * input_count, "component_stride": weights.shape[-1]}
    arrays = [
        describe("x", Role.INPUT, 0, x, input_count),
        describe("y", Role.OUTPUT, 1, output, output_count),
        GridArray("weight", Role.LOOKUP, 2, False, [1], members=weight_members),
    ]
    code = ";".join(
        f"y[{r}] = " + " + ".join(f"x[{s}] * weight[{r * input_count + s}]" for s in range(input_count))
        for r in range(output_count)
    )
    step = make_operator_step(
        [length],
        ["real" if is_real else "complex"],
        arrays,
        [Forward(), code, Inverse()],
        is_double=x.is_double,
        loop_shape=x.shape[:axis] + x.shape[axis + 1 :],
    )
    return Specification([step], [output], [weights.astype(get_dtype(is_complex=True, is_double=x.is_double), "C")])


def _specify_real(x: Layout, output: Layout, axis: int, window: Vector | None) -> Specification:
    old_length, new_length = x.shape[axis], output.shape[axis]
    shared_length = min(old_length, new_length)
    modes = np.arange(shared_length // 2 + 1)
    weights = np.ones(len(modes)) if window is None else (window[modes] + window[-modes]) / 2
    # The Nyquist mode of the shorter signal stands for two modes of the longer one.
    if shared_length % 2 == 0 and new_length != old_length:
        weights[-1] *= 2 if new_length < old_length else 0.5
    spectrum = _resize_axis(x, axis, len(modes), is_complex=True)

    def make_transform(kind: Kind, length: int, source: Layout, target: Layout, **members: Any) -> dict[str, Any]:
        strides = list(zip(source.strides, target.strides, strict=True))
        loops = [Axis(n, strides[other]) for other, n in enumerate(x.shape) if other != axis]
        transformed = Axis(length, strides[axis], (source.shape[axis], target.shape[axis]))
        return make_problem(kind, [transformed], loops, is_double=x.is_double, **members)

    steps = [
        Step(make_transform(Kind.R2C, old_length, x, spectrum), bind_arrays(0, 2)),
        Step(make_transform(Kind.C2R, new_length, spectrum, output, window=True), bind_arrays(2, 1, -1, 3)),
    ]
    return Specification(steps, [output, spectrum], [(weights / old_length).astype(x.dtype)])


def _specify_complex(x: Layout, output: Layout, axis: int, window: Vector | None, is_spectrum: bool) -> Specification:
    old_length, new_length = x.shape[axis], output.shape[axis]
    shared_length = min(old_length, new_length)
    has_nyquist = shared_length % 2 == 0 and new_length != old_length
    is_shorter = new_length < old_length
    spectrum = _resize_axis(x, axis, shared_length + (has_nyquist and is_shorter), is_complex=True)
    constants: list[Vector] = []

    def describe(
        name: str, role: Role, capsule: int, layout: Layout, extent: int = 0, offset: int | None = None
    ) -> GridArray:
        """An extent selects centred modes, and an offset the one element that is there."""
        strides = layout.strides
        axis_strides = [strides[axis] or None if offset is None else None]
        offset_bytes = (offset or 0) * strides[axis] * layout.element_bytes
        loop_strides = strides[:axis] + strides[axis + 1 :]
        return GridArray(
            name, role, capsule, False, axis_strides, [extent], loop_strides, offset_bytes, _CENTRED if extent else {}
        )

    def add_constant(values: Vector, members: dict[str, int]) -> GridArray:
        constants.append(values)
        return GridArray("weight", Role.LOOKUP, 2 + len(constants), True, [1], [len(values)], members=members)

    analysis = [describe("x", Role.INPUT, 0, x), describe("x", Role.OUTPUT, 2, spectrum, spectrum.shape[axis])]
    analysis_stages: list[Stage] = [] if is_spectrum else [Forward()]
    analysis_stages.append(f"x = x * {1 / old_length!r}" + ("" if window is None else " * weight"))
    if window is not None:
        analysis.append(add_constant(window, {}))
    synthesis = [describe("x", Role.INPUT, 2, spectrum, shared_length), describe("x", Role.OUTPUT, 1, output)]
    synthesis_stages: list[Stage] = [Inverse()]
    if has_nyquist:
        # The two extreme modes of a longer input are added, and the one of a shorter input is split.
        weights = np.zeros(shared_length + (not is_shorter))
        weights[[-1, 0]] = (0, 1) if is_shorter else (0.5, -0.5)
        nyquist = describe("nyquist", Role.LOOKUP, 2, spectrum, offset=shared_length if is_shorter else 0)
        synthesis += [nyquist, add_constant(weights, _CENTRED)]
        synthesis_stages.insert(0, "x = x + nyquist * weight")
    common: dict[str, Any] = {"is_double": x.is_double, "loop_shape": x.shape[:axis] + x.shape[axis + 1 :]}
    steps = [
        make_operator_step([old_length], ["complex"], analysis, analysis_stages, **common),
        make_operator_step([new_length], ["complex"], synthesis, synthesis_stages, **common),
    ]
    dtype = get_dtype(is_complex=False, is_double=x.is_double)
    return Specification(steps, [output, spectrum], [values.astype(dtype) for values in constants])


def _specify(
    inputs: Sequence[Layout], _: None, num: int, axis: int, window: Hashable, domain: str
) -> Specification | Conversion:
    (x,) = inputs
    if domain not in ("time", "freq"):
        raise ValueError(f"domain is {domain!r}; it must be 'time' or 'freq'")
    dtype = get_dtype(is_complex=x.is_complex or domain == "freq", is_double=x.is_double)
    if x.dtype != dtype:
        return Conversion([dtype])
    axis = resolve_axis(axis, len(x.shape))
    if num < 1 or x.shape[axis] < 1:
        raise ValueError(f"invalid number of data points: num is {num}, and the axis has {x.shape[axis]}")
    output = _resize_axis(x, axis, num, is_complex=x.is_complex)
    if 0 in x.shape:
        return Specification([], [output])
    values = None if window is None else compute_window(window, x.shape[axis])
    if values is not None and not isinstance(window, bytes):
        values = np.fft.fftshift(values)
    pair_count = x.shape[axis] * num // math.gcd(x.shape[axis], num) ** 2
    is_small = max(x.shape[axis], num) <= _MAX_POLYPHASE_LENGTH and math.prod(x.shape) <= _MAX_POLYPHASE_ELEMENTS
    if domain == "time" and pair_count <= _MAX_PHASE_PAIRS and is_small and x.strides[axis]:
        return _specify_polyphase(x, output, axis, values)
    return (
        _specify_complex(x, output, axis, values, domain == "freq")
        if x.is_complex
        else _specify_real(x, output, axis, values)
    )


RESAMPLE = Operation(_specify)


def resample(
    x: Array, num: int, t: Array = None, axis: int = 0, window: Any = None, domain: Literal["time", "freq"] = "time"
) -> Any:
    """scipy.signal.resample: returns the new signal, and also its times if `t` is given."""
    if callable(window):
        window = window(np.fft.fftfreq(np.shape(x)[axis]))
    result = execute(RESAMPLE, (index(num), index(axis), parse_window(window), domain), (x,))
    if t is None:
        return result
    framework = find_framework(t)
    t = framework.as_array(t)
    return result, t[0] + (t[1] - t[0]) * (np.shape(x)[axis] / num) * framework.make_ramp(t, num)
