"""The translation of arrays and stages into a treefft_operator."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterable, Sequence
from typing import Any

from ._execution import Step
from ._layouts import Axis, merge_loops

# By treefft_axis_type.
AXIS_TYPES = ("complex", "real", "loop", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")
# By treefft_range.
RANGES = ("leading", "low", "centred")
_BATCH_AXIS_BIT = 256


class Role(enum.IntEnum):
    """treefft_array_role."""

    INPUT = 0
    OUTPUT = 1
    LOOKUP = 2
    SUM = 3


@dataclasses.dataclass(frozen=True)
class Forward:
    """The stage that transforms along `axes` of the grid. The default is all but the loops."""

    axes: tuple[int, ...] = ()


@dataclasses.dataclass(frozen=True)
class Inverse:
    """The inverse of `Forward`, which does not normalise."""

    axes: tuple[int, ...] = ()


Stage = str | Forward | Inverse


@dataclasses.dataclass(frozen=True)
class GridArray:
    """A treefft_array, and the index of its capsule."""

    name: str
    role: Role
    index: int
    is_real: bool
    strides: Sequence[int | None]
    """Along the grid's axes. None means that the array lacks the axis."""
    extents: Sequence[int] = ()
    """Zero, or none at all, means the whole axis."""
    loop_strides: Sequence[int] = ()
    """Along the outer loops. None at all means that the array lacks them."""
    offset_bytes: int = 0
    members: dict[str, Any] = dataclasses.field(default_factory=dict)


def _describe_stage(stage: Stage, rank: int) -> tuple[int, int, str | None]:
    if isinstance(stage, str):
        return 0, 0, stage
    return 1 if isinstance(stage, Forward) else 2, sum({1 << axis % rank for axis in stage.axes}), None


def _describe_array(array: GridArray, batch_stride: int, loop_strides: Iterable[int]) -> dict[str, Any]:
    strides = [*array.strides, *(stride or None for stride in loop_strides)]
    absent_axes = sum(1 << axis for axis, stride in enumerate(strides) if stride is None)
    return {
        "name": array.name,
        "role": array.role,
        "real": array.is_real,
        "shape": list(array.extents),
        # Strides that are all zero would mean a packed array.
        "strides": [] if "indices" in array.members else [1 if stride is None else stride for stride in strides],
        "batch_stride": batch_stride,
        "absent_axes": absent_axes | (0 if batch_stride else _BATCH_AXIS_BIT),
    } | array.members


def make_operator_step(
    shape: Sequence[int],
    types: Sequence[str],
    arrays: Sequence[GridArray],
    stages: Sequence[Stage],
    *,
    is_double: bool,
    loop_shape: Sequence[int] = (),
    **members: Any,
) -> Step:
    """The first of the outer loops becomes the batch, and the others become further axes after those of the grid."""
    batch, *loops = merge_loops(
        Axis(n, tuple(array.loop_strides[axis] if array.loop_strides else 0 for array in arrays))
        for axis, n in enumerate(loop_shape)
    ) or [Axis(1, (0,) * len(arrays))]
    for array in arrays:
        is_sparse = "indices" in array.members
        if loops and (is_sparse or array.role == Role.SUM):
            raise NotImplementedError(
                f"{array.name} is sparse or a sum, so strides must merge the batch {tuple(loop_shape)} into one axis"
            )
        if is_sparse and array.strides[0] != 1 and len(array.members["indices"]) > 8:
            raise NotImplementedError(f"{array.name} is sparse, so its last stride must be 1, not {array.strides[0]}")
    members |= {
        "precision": int(is_double),
        "rank": len(shape) + len(loops),
        "shape": [*shape, *(loop.length for loop in loops)],
        "types": [AXIS_TYPES.index(name) for name in (*types, *["loop"] * len(loops))],
        "batch": batch.length,
        "arrays": [
            _describe_array(array, batch.strides[index], (loop.strides[index] for loop in loops))
            for index, array in enumerate(arrays)
        ],
        "stages": [_describe_stage(stage, len(shape)) for stage in stages],
    }
    return Step(members, [(array.index, array.offset_bytes) for array in arrays])
