"""Checks of the arguments that SciPy's functions share. Each message begins as SciPy's, for code that matches it."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None


def parse_integers(values: Any, name: str) -> tuple[int, ...] | None:
    if values is None:
        return None
    try:
        is_scalar = not isinstance(values, tuple) and not getattr(values, "ndim", hasattr(values, "__iter__"))
        return (operator.index(values),) if is_scalar else tuple(map(operator.index, values))
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers, but is {values!r}") from error


def resolve_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise IndexError(f"axis is {axis}, but the array has {rank} dimensions")
    return axis % rank


def resolve_axes(axes: tuple[int, ...] | None, rank: int) -> tuple[int, ...]:
    if axes is None:
        return tuple(range(rank))
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError(f"axes exceeds dimensionality of input: axes is {axes}, and the array has {rank} dimensions")
    resolved = tuple(axis % rank for axis in axes)
    if len(set(resolved)) != len(resolved):
        raise ValueError(f"all axes must be unique, but axes is {axes}")
    return resolved


def check_ignored_arguments(workers: int | None, plan: object = None) -> None:
    if plan is not None:
        raise NotImplementedError("a precomputed plan cannot be passed as plan; call a treefft.Plan instead")
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers is not None and workers < -(cpu_count := os.cpu_count() or 1):
        raise ValueError(f"workers value out of range: it is {workers}, and must be at least {-cpu_count}")
