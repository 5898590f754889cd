"""One operation for all of scipy.fft's transforms, and its gradient."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from ._arguments import resolve_axes, resolve_axis
from ._execution import Conversion, Operation, Rewrite, Specification, Step, bind_arrays, execute
from ._frameworks import Array, Framework
from ._grid import Forward, GridArray, Inverse, Role, make_operator_step
from ._layouts import Axis, Kind, Layout, get_dtype, make_problem, resolve_output

_KINDS = {
    "fft": Kind.C2C_FORWARD,
    "ifft": Kind.C2C_INVERSE,
    "rfft": Kind.R2C,
    "irfft": Kind.C2R,
    "hfft": Kind.C2R,
    "ihfft": Kind.R2C,
} | dict.fromkeys(("dct", "idct", "dst", "idst"), Kind.R2R)
# treefft_r2r_type
_R2R_TYPES = {
    name: index for index, name in enumerate(("dct2", "dct3", "dct1", "dct4", "dst2", "dst3", "dst1", "dst4"))
}
_NORM_ORTHO = 2
# The input and the output elements that orthogonalizing weights.
_WEIGHTED_INDICES: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "dct1": ((0, -1), (0, -1)),
    "dct2": ((), (0,)),
    "dct3": ((0,), ()),
    "dst2": ((), (-1,)),
    "dst3": ((-1,), ()),
}
# The exponent of the size by which a forward transform is divided.
_NORM_EXPONENTS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}
_ADJOINT_NORMS = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


@dataclasses.dataclass(frozen=True)
class Transform:
    """The arguments of a call, checked and with their defaults resolved."""

    name: str
    kind: Kind
    axes: tuple[int, ...]
    lengths: tuple[int, ...]
    norm: str | None
    type: int
    is_orthogonal: bool

    @property
    def is_inverse(self) -> bool:
        return self.name.startswith("i")

    @property
    def r2r_name(self) -> str:
        """The transform that is computed: the inverse of "dct2" is "dct3"."""
        return f"{self.name[-3:]}{5 - self.type if self.is_inverse and self.type in (2, 3) else self.type}"

    def compute_scale(self) -> float:
        size = math.prod(self.lengths)
        if self.kind == Kind.R2R:
            size = math.prod(2 * (n + {"dct1": -1, "dst1": 1}.get(self.r2r_name, 0)) for n in self.lengths)
        exponent = 1 - _NORM_EXPONENTS[self.norm] if self.is_inverse else _NORM_EXPONENTS[self.norm]
        # TREEFFT_NORM_ORTHO, which orthogonalizes, divides by the square root itself.
        return math.pow(size, 0.5 * self.is_orthogonal - exponent)


def _resolve_lengths(
    shape: Sequence[int], s: tuple[int, ...] | None, axes: tuple[int, ...] | None
) -> tuple[tuple[int, ...], list[int]]:
    if s is not None and axes is None:
        if len(s) > len(shape):
            raise ValueError(f"shape requires more axes than are present: s is {s}, and the array has {len(shape)}")
        axes = tuple(range(-len(s), 0))
    axes = resolve_axes(axes, len(shape))
    if s is not None and axes and len(s) != len(axes):
        raise ValueError(f"when given, axes and shape arguments have to be of the same length: {axes} and {s}")
    return axes, [shape[axis] if n == -1 else n for axis, n in zip(axes, s or [-1] * len(axes), strict=False)]


def resolve_transform(
    shape: Sequence[int], name: str, s: Any, axes: Any, norm: str | None, r2r_type: int, orthogonalize: bool | None
) -> Transform:
    """For a one-dimensional function, `s` is its `n` and `axes` its `axis`, which is an int."""
    kind = _KINDS[name]
    if norm not in _NORM_EXPONENTS:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    if isinstance(axes, int):
        axes = (resolve_axis(axes, len(shape)),)
        lengths = [shape[axes[0]] if s is None else s]
    else:
        axes, lengths = _resolve_lengths(shape, s, axes)
    if not axes and kind in (Kind.R2C, Kind.C2R):
        raise ValueError("at least 1 axis must be transformed")
    if kind == Kind.C2R and s is None:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if any(n < 1 for n in lengths):
        raise ValueError(f"invalid number of data points ({lengths}) specified")
    if kind == Kind.R2R and r2r_type not in (1, 2, 3, 4):
        raise ValueError(f"invalid {name[-3:].upper()} type {r2r_type}; it must be 1, 2, 3 or 4")
    if name.endswith("dct") and r2r_type == 1 and 1 in lengths:
        raise ValueError(f"invalid number of data points ({lengths}) specified; a DCT-I needs at least 2")
    is_orthogonal = kind == Kind.R2R and (norm == "ortho" if orthogonalize is None else bool(orthogonalize))
    return Transform(name, kind, axes, tuple(lengths), norm, r2r_type, is_orthogonal)


def _make_transform_problem(transform: Transform, x: Layout, output: Layout) -> dict[str, Any] | None:
    # The real and the imaginary parts of a cosine transform are one more loop.
    part_count = 2 if transform.kind == Kind.R2R and x.is_complex else 1
    strides = [(part_count * a, part_count * b) for a, b in zip(x.strides, output.strides, strict=True)]
    loops = [Axis(n, strides[axis]) for axis, n in enumerate(x.shape) if axis not in transform.axes]
    transformed = []
    output_offset = 0
    for axis, n in zip(transform.axes, transform.lengths, strict=True):
        is_halved = transform.kind == Kind.C2R and axis == transform.axes[-1]
        extents = (min(x.shape[axis], n // 2 + 1 if is_halved else n), 0)
        if not extents[0]:
            return None
        if transform.name == "hfft":
            # Element j of a forward transform is element -j of the inverse one, so the result is stored backwards.
            transformed.append(Axis(n, (strides[axis][0], -strides[axis][1]), extents, start=1 % n))
            output_offset += (n - 1) * strides[axis][1]
        else:
            transformed.append(Axis(n, strides[axis], extents))
    members: dict[str, Any] = {"scale": transform.compute_scale(), "norm": _NORM_ORTHO * transform.is_orthogonal}
    if transform.kind == Kind.R2R:
        members["type"] = _R2R_TYPES[transform.r2r_name]
    loops.append(Axis(part_count, (1, 1)))
    return make_problem(
        transform.kind, transformed, loops, is_double=x.is_double, offsets=(0, output_offset), **members
    )


def _make_real_input_step(transform: Transform, x: Layout, output: Layout) -> Step:
    """An operator can widen reals as it loads them, and conjugate as it stores, which a plain problem cannot."""
    axes = transform.axes
    loops = [axis for axis in range(len(x.shape)) if axis not in axes]
    extents = [min(x.shape[axis], n) for axis, n in zip(axes, transform.lengths, strict=True)]

    def describe(role: Role, layout: Layout, extents: Sequence[int]) -> GridArray:
        strides, loop_strides = ([layout.strides[axis] for axis in subset] for subset in (axes, loops))
        return GridArray("x", role, int(role == Role.OUTPUT), not layout.is_complex, strides, extents, loop_strides)

    value = "conj(x)" if transform.name == "ihfft" else "x"
    return make_operator_step(
        transform.lengths,
        ["complex"] * (len(axes) - 1) + ["real" if transform.kind == Kind.R2C else "complex"],
        [describe(Role.INPUT, x, extents), describe(Role.OUTPUT, output, ())],
        [Inverse() if transform.name == "ifft" else Forward(), f"x = {value} * {transform.compute_scale()!r}"],
        is_double=x.is_double,
        loop_shape=[x.shape[axis] for axis in loops],
    )


def _conjugate_output(framework: Framework, output: Array) -> Array:
    return framework.conjugate(output)


def _specify(inputs: Sequence[Layout], out: Layout | None, *arguments: Any) -> Specification | Rewrite | Conversion:
    (x,) = inputs
    transform = resolve_transform(x.shape, *arguments)
    kind = transform.kind
    if kind == Kind.R2C and x.is_complex:
        raise TypeError(f"x must be a real sequence, but has dtype {x.dtype}")
    if not transform.axes:
        if out:
            raise ValueError("at least 1 axis must be transformed if out is given")
        return Rewrite(lambda _, array: array)
    # Operators have no empty arrays, no zero strides on all axes, and no freely overlapping input and output.
    is_operator = (
        transform.name in ("fft", "ifft", "ihfft")
        and not (x.is_complex or out or 0 in x.shape)
        and any(x.strides[axis] for axis in transform.axes)
    )
    needs_complex_input = not is_operator and kind not in (Kind.R2C, Kind.R2R)
    input_dtype = get_dtype(is_complex=x.is_complex or needs_complex_input, is_double=x.is_double)
    if x.dtype != input_dtype:
        return Conversion([input_dtype])

    shape = list(x.shape)
    for axis, n in zip(transform.axes, transform.lengths, strict=True):
        shape[axis] = n // 2 + 1 if kind == Kind.R2C and axis == transform.axes[-1] else n
    is_complex = x.is_complex if kind == Kind.R2R else kind != Kind.C2R
    output = resolve_output(x.device, get_dtype(is_complex=is_complex, is_double=x.is_double), shape, out)
    if is_operator:
        return Specification([_make_real_input_step(transform, x, output)], [output])
    finish = _conjugate_output if transform.name == "ihfft" else None
    problem = _make_transform_problem(transform, x, output)
    return Specification([Step(problem, bind_arrays(0, 1))] if problem else [], [output], finish=finish)


def _scale_slices(tensor: Array, axes: Sequence[int], indices: Sequence[int], factor: float) -> Array:
    tensor = tensor.clone() if indices else tensor
    for axis in axes:
        for index in indices:
            tensor.select(axis, index).mul_(factor)
    return tensor


def _resize_axes(tensor: Array, axes: Sequence[int], shape: Sequence[int]) -> Array:
    """The adjoint of cropping pads with zeros, and that of padding crops."""
    for axis in axes:
        if tensor.shape[axis] >= shape[axis]:
            tensor = tensor.narrow(axis, 0, shape[axis])
        else:
            padded = tensor.new_zeros((*tensor.shape[:axis], shape[axis], *tensor.shape[axis + 1 :]))
            padded.narrow(axis, 0, tensor.shape[axis]).copy_(tensor)
            tensor = padded
    return tensor


def _compute_gradient(gradient: Array, inputs: Sequence[Array], _: int, *arguments: Any) -> Array:
    """The adjoint is the opposite transform with the same scale, and with weights on the boundary elements."""
    transform = resolve_transform(inputs[0].shape, *arguments)
    axes = transform.axes
    if not axes:
        return gradient
    opposite = transform.name[1:] if transform.is_inverse else "i" + transform.name
    adjoint = (opposite, transform.lengths, axes, _ADJOINT_NORMS[transform.norm], transform.type, True)
    # A Hermitian array holds each mode in place of two, except for these.
    unpaired_modes = (0,) if transform.lengths[-1] % 2 else (0, -1)
    input_indices: tuple[int, ...] = ()
    if transform.kind == Kind.R2C:
        gradient = _scale_slices(0.5 * gradient, axes[-1:], unpaired_modes, 2)
    elif transform.kind == Kind.R2R and not transform.is_orthogonal:
        input_indices, output_indices = _WEIGHTED_INDICES.get(transform.r2r_name, ((), ()))
        gradient = _scale_slices(gradient, axes, output_indices, math.sqrt(2))
    result = _scale_slices(execute(TRANSFORM, adjoint, (gradient,)), axes, input_indices, math.sqrt(0.5))
    if transform.kind == Kind.C2R:
        result = _scale_slices(2 * result, axes[-1:], unpaired_modes, 0.5)
    return _resize_axes(result, axes, inputs[0].shape)


TRANSFORM = Operation(_specify, _compute_gradient)
