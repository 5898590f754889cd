"""The operators of the C interface, with the arrays' shapes, strides and dtypes taken from each call."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from operator import index
from typing import Any, ClassVar, Literal

import numpy as np

from ._arguments import resolve_axes
from ._execution import Conversion, Operation, Specification, execute
from ._frameworks import Array
from ._grid import AXIS_TYPES, RANGES, Forward, GridArray, Role, Stage, make_operator_step
from ._layouts import Layout, get_dtype, resolve_output


@dataclasses.dataclass(frozen=True, eq=False)
class _Declaration:
    role: ClassVar[Role]
    name: str
    _: dataclasses.KW_ONLY
    components: int = 0
    """If this is not zero, the array has an axis of that many components before those of the grid."""
    range: Literal["leading", "low", "centred"] = "leading"
    """Which positions it holds along a complex axis, if it is shorter than the axis."""
    indices: Any = None
    """Row-major grid positions, in host memory. The array has one axis for them in place of the grid's."""


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Input(_Declaration):
    """An argument that is a value of the first state."""

    role = Role.INPUT
    fold_weights: str | None = None
    """The name of a lookup. The input then has an axis of segments, which are added with its components as weights."""


class Lookup(_Declaration):
    """An argument that pointwise stages read."""

    role = Role.LOOKUP


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Output(_Declaration):
    """A result that receives a value of the last state."""

    role = Role.OUTPUT
    shape: Sequence[int] | None = None
    """How many positions it holds along each axis of the grid. The default is all."""
    real: bool | None = None
    """The default is true if the transforms leave real data."""
    summed_axes: Sequence[int] = ()
    """The axes of the grid that it lacks, and is summed over."""
    sums_batch: bool = False
    overlap_add: int | None = None
    """A step. The grid's last two axes are frames and their samples, which are added into one axis this far apart."""


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Sum(_Declaration):
    """A real result for each batch item, to which stages add with `name += term`."""

    role = Role.SUM
    sums_batch: bool = False


class Operator:
    """Transforms and pointwise stages on a grid, fused into one plan.

    `types` has "complex", "real", "loop", or one of "dct1" to "dst4" for each axis. A stage is `Forward`, `Inverse`, or
    the code of a pointwise stage. A call takes the inputs and the lookups in their declared order, and the scalars as
    keywords. It returns the output, or a tuple of the outputs and the sums.
    """

    def __init__(
        self,
        shape: Sequence[int],
        arrays: Sequence[Input | Lookup | Output | Sum],
        stages: Sequence[Stage],
        *,
        types: Sequence[str] | None = None,
        scalars: Sequence[str] = (),
    ) -> None:
        self._shape = tuple(map(index, shape))
        self._types = ("complex",) * len(shape) if types is None else tuple(types)
        self._stages = tuple(stages)
        self._scalars = tuple(scalars)
        arrays = [_copy_indices(array) for array in arrays]
        self._arguments = [array for array in arrays if isinstance(array, Input | Lookup)]
        self._results = [array for array in arrays if isinstance(array, Output | Sum)]
        if len(self._types) != len(shape) or not set(self._types) <= set(AXIS_TYPES):
            raise ValueError(f"types is {types}; it must have one of {AXIS_TYPES} for each of {len(shape)} axes")
        if not self._arguments or not self._results:
            raise ValueError("arrays must have an input or a lookup, and an output or a sum")
        for stage in self._stages:
            if not isinstance(stage, Stage):
                raise TypeError(f"a stage is {stage!r}; it must be Forward(), Inverse() or a string")
            if not isinstance(stage, str):
                resolve_axes(tuple(stage.axes), len(shape))

    def __call__(self, *arrays: Array, out: Array = None, **scalars: float) -> Any:
        """`out` receives the first result."""
        if len(arrays) != len(self._arguments) or scalars.keys() != set(self._scalars):
            raise TypeError(
                f"expected the arrays {[array.name for array in self._arguments]} and the scalars "
                f"{list(self._scalars)}, but got {len(arrays)} arrays and the scalars {list(scalars)}"
            )
        return execute(_OPERATOR, (self,), arrays, out, [scalars[name] for name in self._scalars])

    def _is_spectrum_halved(self) -> bool:
        """Whether the last state holds the modes of a real axis."""
        if "real" not in self._types:
            return False
        axis, rank = self._types.index("real"), len(self._types)
        transforms = [stage for stage in self._stages if not isinstance(stage, str)]
        transforms = [stage for stage in transforms if not stage.axes or axis in resolve_axes(tuple(stage.axes), rank)]
        return bool(transforms) and isinstance(transforms[-1], Forward)

    def _count_item_axes(self, array: Input | Lookup) -> int:
        has_leading_axis = bool(array.components) + bool(isinstance(array, Input) and array.fold_weights)
        return has_leading_axis + (len(self._shape) if array.indices is None else 1)

    def _describe_argument(self, capsule: int, layout: Layout, batch_shape: tuple[int, ...]) -> GridArray:
        array = self._arguments[capsule]
        batch_rank = len(layout.shape) - self._count_item_axes(array)
        item_axes = list(zip(layout.shape, layout.strides, strict=True))[batch_rank:]
        axes = item_axes.copy()
        members = _describe_positions(array)
        if isinstance(array, Input) and array.fold_weights:
            count, stride = axes.pop(0)
            members |= {"fold_count": count, "fold_stride": stride, "fold_weights": array.fold_weights}
        if array.components:
            count, members["component_stride"] = axes.pop(0)
            _check_extent(array, "components", count, array.components)
        if array.indices is not None:
            _check_extent(array, "indices", axes[0][0], len(array.indices))
        lengths = self._shape if array.indices is None else (0,)
        # As in NumPy, an axis of one element is broadcast.
        strides = [
            None if not stride and n in (1, length) and length else stride
            for (n, stride), length in zip(axes, lengths, strict=True)
        ]
        extents = [
            0 if stride is None or array.indices is not None else n
            for (n, _), stride in zip(axes, strides, strict=True)
        ]
        # The library would take these zero strides for defaults.
        leading_axes = item_axes[: len(item_axes) - len(axes)]
        if any(n > 1 and not stride for n, stride in leading_axes + (axes if set(strides) == {0} else [])):
            raise NotImplementedError(
                f"{array.name} is broadcast over components, segments or a part of the grid; copy it"
            )
        loop_strides = (0,) * (len(batch_shape) - batch_rank) + layout.strides[:batch_rank]
        return GridArray(
            array.name, array.role, capsule, not layout.is_complex, strides, extents, loop_strides, members=members
        )

    def _describe_result(
        self, position: int, inputs: Sequence[Layout], out: Layout | None, batch_shape: tuple[int, ...]
    ) -> tuple[GridArray, Layout]:
        array, rank = self._results[position], len(self._shape)
        is_halved = self._is_spectrum_halved()
        extents = [
            n // 2 + 1 if is_halved and name == "real" else n for n, name in zip(self._shape, self._types, strict=True)
        ]
        is_real, summed_axes, step = True, tuple(range(rank)), None
        if isinstance(array, Output):
            has_complex_data = "complex" in self._types or any(layout.is_complex for layout in inputs)
            is_real = (
                array.real
                if array.real is not None
                else not is_halved
                if "real" in self._types
                else not has_complex_data
            )
            extents = [len(array.indices)] if array.indices is not None else list(array.shape or extents)
            summed_axes, step = resolve_axes(tuple(array.summed_axes), rank), array.overlap_add
            if array.indices is None:
                _check_extent(array, "extents in its shape", len(extents), rank)
        item_shape = [n for axis, n in enumerate(extents) if axis not in summed_axes]
        if step is not None:
            if rank < 2 or summed_axes or not 1 <= step <= extents[-1]:
                raise ValueError(f"overlap_add is {step}; it needs two axes, none summed, and 1 to {extents[-1]}")
            item_shape[-2:] = [(extents[-2] - 1) * step + extents[-1]]
        batch_shape = () if array.sums_batch else batch_shape
        shape = (*batch_shape, *[array.components] * bool(array.components), *item_shape)
        layout = resolve_output(
            inputs[0].device, get_dtype(is_complex=not is_real, is_double=inputs[0].is_double), shape, out
        )
        item_strides = list(layout.strides[len(batch_shape) :])
        members = _describe_positions(array)
        if array.components:
            members["component_stride"] = item_strides.pop(0)
        if step is not None:
            item_strides.insert(-1, step * item_strides[-1])
            members["overlap_add"] = True
        strides = [None if axis in summed_axes else item_strides.pop(0) for axis in range(len(extents))]
        extents = [
            0 if stride is None or array.indices is not None else n for n, stride in zip(extents, strides, strict=True)
        ]
        capsule = len(inputs) + position
        return GridArray(
            array.name,
            array.role,
            capsule,
            is_real,
            strides,
            extents,
            layout.strides[: len(batch_shape)],
            members=members,
        ), layout

    def _specify(self, inputs: Sequence[Layout], out: Layout | None) -> Specification | Conversion:
        is_double = any(layout.is_double for layout in inputs)
        dtypes = [get_dtype(is_complex=layout.is_complex, is_double=is_double) for layout in inputs]
        if dtypes != [layout.dtype for layout in inputs]:
            return Conversion(dtypes)
        batch_shapes = []
        for array, layout in zip(self._arguments, inputs, strict=True):
            item_rank = self._count_item_axes(array)
            if len(layout.shape) < item_rank or 0 in layout.shape[-item_rank:]:
                raise ValueError(
                    f"{array.name} has shape {layout.shape}; it must end with {item_rank} axes that are not empty"
                )
            batch_shapes.append(layout.shape[:-item_rank])
        batch_shape = np.broadcast_shapes(*batch_shapes)
        arrays = [self._describe_argument(capsule, layout, batch_shape) for capsule, layout in enumerate(inputs)]
        results = [
            self._describe_result(position, inputs, None if position else out, batch_shape)
            for position in range(len(self._results))
        ]
        arrays += [array for array, _ in results]
        step = make_operator_step(
            self._shape,
            self._types,
            arrays,
            self._stages,
            is_double=is_double,
            loop_shape=batch_shape,
            scalars=",".join(self._scalars) or None,
        )
        finish = (lambda _, *outputs: outputs) if len(results) > 1 else None
        return Specification([] if 0 in batch_shape else [step], [layout for _, layout in results], finish=finish)


_OPERATOR = Operation(lambda inputs, out, operator: operator._specify(inputs, out))


def _copy_indices(array: Any) -> Any:
    """Plans are made later, so they must not see changes to the caller's indices."""
    if array.range not in RANGES:
        raise ValueError(f"the range of {array.name} is {array.range!r}; it must be one of {RANGES}")
    if array.indices is None:
        return array
    return dataclasses.replace(array, indices=np.asarray(array.indices).astype(np.int64, casting="same_kind").ravel())


def _describe_positions(array: _Declaration) -> dict[str, Any]:
    members: dict[str, Any] = {"components": array.components, "range": RANGES.index(array.range)}
    return members if array.indices is None else members | {"indices": array.indices.tobytes()}


def _check_extent(array: _Declaration, unit: str, extent: int, expected_extent: int) -> None:
    if extent != expected_extent:
        raise ValueError(f"{array.name} has {extent} {unit}; expected {expected_extent}")
