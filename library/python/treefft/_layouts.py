"""The layouts of arrays, and their translation into a treefft_problem."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._frameworks import Device

_TYPE_CODE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


class Kind(enum.IntEnum):
    """treefft_kind."""

    C2C_FORWARD = 0
    C2C_INVERSE = 1
    R2C = 2
    C2R = 3
    R2R = 4
    CONVOLVE = 5
    CONVOLVE_REAL = 6


class Layout(NamedTuple):
    device: Device
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements."""
    is_read_only: bool = False

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")

    @property
    def element_bytes(self) -> int:
        """Of an array in single or double precision."""
        return np.dtype(self.dtype).itemsize

    @property
    def is_double(self) -> bool:
        """Whether SciPy transforms it in double precision, as it does integers."""
        return self.dtype in ("float64", "complex128") or not self.dtype.startswith(("float", "bfloat", "complex"))

    @property
    def needs_double(self) -> bool:
        """Whether NumPy promotes it with float32 to double precision, as scipy.signal's spectral functions do."""
        return self.is_double and not self.dtype.endswith(("int8", "int16", "bool8"))


def parse_layouts(descriptions: bytes) -> Iterator[Layout]:
    """Reads the result of `_core.describe`."""
    words = memoryview(descriptions).cast("q").tolist()
    while words:
        vendor, index, code, bits, is_read_only, rank, *words = words
        axes, words = words[: 2 * rank], words[2 * rank :]
        dtype = f"{_TYPE_CODE_NAMES.get(code, 'float')}{bits}"
        yield Layout((vendor, index), dtype, tuple(axes[::2]), tuple(axes[1::2]), bool(is_read_only))


def get_dtype(*, is_complex: bool, is_double: bool) -> str:
    return (("float32", "float64"), ("complex64", "complex128"))[is_complex][is_double]


def get_packed_strides(shape: Sequence[int]) -> tuple[int, ...]:
    strides = [1] * len(shape)
    for axis in reversed(range(1, len(shape))):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)


def resolve_output(device: Device, dtype: str, shape: Sequence[int], out: Layout | None = None) -> Layout:
    """The layout of a result: that of `out`, which must suit it, or else a packed one."""
    if out is None:
        return Layout(device, dtype, tuple(shape), get_packed_strides(shape))
    if out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}; expected {dtype}")
    if out.shape != tuple(shape):
        raise ValueError(f"out has shape {out.shape}; expected {tuple(shape)}")
    if out.is_read_only:
        raise ValueError("out is read-only")
    return out


class Axis(NamedTuple):
    length: int
    strides: tuple[int, ...]
    """Of each array: for a treefft_problem the input, the output, and the filter if there is one."""
    extents: tuple[int, ...] = (0, 0, 0)
    """How many elements each array stores. Zero means all."""
    start: int = 0


def merge_loops(loops: Iterable[Axis]) -> list[Axis]:
    """Drops unit axes and merges neighbours, so that an array may have more axes than a problem."""
    merged: list[Axis] = []
    for loop in loops:
        if merged and merged[-1].strides == tuple(stride * loop.length for stride in loop.strides):
            merged[-1] = Axis(merged[-1].length * loop.length, loop.strides)
        elif loop.length != 1:
            merged.append(loop)
    return merged


def make_problem(
    kind: Kind,
    transformed: Sequence[Axis],
    loops: Iterable[Axis],
    *,
    is_double: bool,
    offsets: tuple[int, ...] = (0, 0, 0),
    **members: Any,
) -> dict[str, Any]:
    """The members of a treefft_problem. A real transform halves the last of the transformed axes."""
    array_count = len(transformed[0].strides)
    batch, *inner_loops = merge_loops(loops) or [Axis(1, (0,) * array_count)]
    axes = [*inner_loops, *transformed]
    for index, name in enumerate(("input", "output", "filter")[:array_count]):
        members[name] = {
            "shape": [axis.extents[index] for axis in axes],
            "strides": [axis.strides[index] for axis in axes],
            "batch_stride": batch.strides[index],
            "offset": offsets[index],
        }
    if "type" in members:
        members["types"] = [members.pop("type")] * len(axes)
    return members | {
        "kind": kind,
        "precision": int(is_double),
        "rank": len(axes),
        "axes": (1 << len(axes)) - (1 << len(inner_loops)),
        "shape": [axis.length for axis in axes],
        "batch": batch.length,
        "start": [axis.start for axis in axes],
    }
