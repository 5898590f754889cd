"""Linear convolution and correlation, as in scipy.signal."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from ._arguments import Integers, parse_integers, resolve_axes
from ._execution import Conversion, Operation, Specification, Step, bind_arrays, execute
from ._frameworks import Array
from ._layouts import Axis, Kind, Layout, get_dtype, make_problem, resolve_output

Mode: TypeAlias = Literal["full", "same", "valid"]


def _find_convolved_axes(first: Sequence[int], second: Sequence[int], axes: tuple[int, ...] | None) -> list[int]:
    """An axis along which one input has a single element is a broadcast product."""
    if axes == ():
        raise ValueError("when provided, axes cannot be empty")
    convolved = sorted(axis for axis in resolve_axes(axes, len(first)) if first[axis] != 1 and second[axis] != 1)
    for axis, extents in enumerate(zip(first, second, strict=True)):
        if axis not in convolved and extents[0] != extents[1] and 1 not in extents:
            raise ValueError(f"incompatible shapes for in1 and in2: {tuple(first)} and {tuple(second)}")
    return convolved


def _find_windows(first: Sequence[int], second: Sequence[int], axes: Sequence[int], mode: str) -> list[tuple[int, int]]:
    """For each axis, the start and the extent of the part of the full result that the mode keeps."""
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"acceptable mode flags are 'valid', 'same', or 'full', but mode is {mode!r}")
    differences = [first[axis] - second[axis] for axis in axes]
    if mode == "valid" and min(differences, default=0) < 0 < max(differences):
        raise ValueError(
            "For 'valid' mode, one must be at least as large as the other in every dimension, but the shapes are "
            f"{tuple(first)} and {tuple(second)}"
        )
    windows = []
    for axis, (n, m) in enumerate(zip(first, second, strict=True)):
        full_extent = n + m - 1 if axis in axes else max(n, m)
        extent = n if mode == "same" else abs(n - m) + 1 if mode == "valid" and axis in axes else full_extent
        windows.append(((full_extent - extent) // 2, extent))
    return windows


def _specify(
    inputs: Sequence[Layout], _: None, mode: str, axes: tuple[int, ...] | None, is_correlation: bool
) -> Specification | Conversion:
    first, second = inputs
    if len(first.shape) != len(second.shape):
        raise ValueError(f"in1 and in2 should have the same dimensionality: {first.shape} and {second.shape}")
    is_complex, is_double = first.is_complex or second.is_complex, first.is_double or second.is_double
    dtype = get_dtype(is_complex=is_complex, is_double=is_double)
    if first.dtype != dtype or second.dtype != dtype:
        return Conversion([dtype, dtype])
    if 0 in first.shape + second.shape:
        return Specification([], [resolve_output(first.device, dtype, (0,))])
    convolved = _find_convolved_axes(first.shape, second.shape, axes)
    windows = _find_windows(first.shape, second.shape, convolved, mode)
    output = resolve_output(first.device, dtype, [extent for _, extent in windows])

    # The plan's filter is the smaller input, unless their order matters.
    is_swapped = not is_correlation and math.prod(second.shape) > math.prod(first.shape)
    signal, kernel = (second, first) if is_swapped else (first, second)
    correlated = resolve_axes(axes, len(output.shape)) if is_correlation else ()
    transformed, loops = [], []
    signal_offset = kernel_offset = 0
    for axis, (start, extent) in enumerate(windows):
        strides = (signal.strides[axis], output.strides[axis], kernel.strides[axis])
        if axis in convolved:
            transformed.append(Axis(signal.shape[axis], strides, (0, extent, kernel.shape[axis]), start))
            continue
        if axis in correlated:
            kernel_offset += (kernel.shape[axis] - 1) * strides[2]
            strides = (strides[0], strides[1], -strides[2])
        loops.append(Axis(extent, strides))
        signal_offset += start * strides[0]
        kernel_offset += start * strides[2]
    problem = make_problem(
        Kind.CONVOLVE if is_complex else Kind.CONVOLVE_REAL,
        transformed or [Axis(1, (0, 0, 0))],
        loops,
        is_double=is_double,
        offsets=(signal_offset, 0, kernel_offset),
        linear=True,
        correlate=is_correlation,
        filter_per_item=any(loop.strides[2] for loop in loops),
    )
    return Specification([Step(problem, bind_arrays(1, 2, 0) if is_swapped else bind_arrays(0, 2, 1))], [output])


def _compute_gradient(
    gradient: Array, inputs: Sequence[Array], index: int, mode: str, axes: tuple[int, ...] | None, is_correlation: bool
) -> Array:
    """The adjoint pads the gradient to the full result, and correlates it with the other input."""
    first, second = (x.shape for x in inputs)
    if 0 in first + second:
        return inputs[index].new_zeros(inputs[index].shape)
    convolved = _find_convolved_axes(first, second, axes)
    if mode != "full":
        full = gradient.new_zeros([extent for _, extent in _find_windows(first, second, convolved, "full")])
        full[tuple(slice(start, start + n) for start, n in _find_windows(first, second, convolved, mode))] = gradient
        gradient = full
    # A correlation is a convolution with the reversed conjugate of the second input.
    all_axes = resolve_axes(axes, len(first))
    other = inputs[1 - index]
    if is_correlation and index == 0:
        other = other.flip(all_axes).conj()
    result = (
        execute(CONVOLUTION, ("valid", tuple(convolved), True), (gradient, other))
        if convolved
        else gradient * other.conj()
    )
    result = result.sum_to_size(inputs[index].shape)
    return result.flip(all_axes).conj() if is_correlation and index == 1 else result


CONVOLUTION = Operation(_specify, _compute_gradient)


def fftconvolve(in1: Array, in2: Array, mode: Mode = "full", axes: Integers = None) -> Array:
    """scipy.signal.fftconvolve. Padding, both transforms, the product and cropping are one plan."""
    return execute(CONVOLUTION, (mode, parse_integers(axes, "axes"), False), (in1, in2))


def correlate(
    in1: Array, in2: Array, mode: Mode = "full", method: Literal["auto", "fft"] = "auto", *, axes: Integers = None
) -> Array:
    """scipy.signal.correlate by FFT, with a floating-point result. `axes` is as for `fftconvolve`."""
    if method not in ("auto", "fft"):
        raise ValueError(f"method is {method!r}; it must be 'auto' or 'fft'")
    return execute(CONVOLUTION, (mode, parse_integers(axes, "axes"), True), (in1, in2))
