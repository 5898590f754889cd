"""The functions of scipy.fft. Each family of signatures is written once, and mypy checks it against its protocol."""

from __future__ import annotations

from operator import index
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias

from . import _core
from ._arguments import Integers, check_ignored_arguments, parse_integers
from ._execution import execute
from ._frameworks import Array
from ._transform import TRANSFORM

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None


class Function1D(Protocol):
    def __call__(
        self,
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array: ...


class FunctionND(Protocol):
    def __call__(
        self,
        x: Array,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array: ...


class RealToRealFunction1D(Protocol):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array = None,
    ) -> Array: ...


class RealToRealFunctionND(Protocol):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array = None,
    ) -> Array: ...


def _set_name(function: Any, name: str) -> None:
    function.__module__ = "treefft"
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"""scipy.fft.{name} on an array of NumPy, CuPy, PyTorch or JAX.

    The result is an array of the same library on the same device. `out`, which may be `x`, receives it if given.
    `workers` and `overwrite_x` have no effect.
    """


def _define_1d(name: str) -> Function1D:
    def function(
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array:
        check_ignored_arguments(workers, plan)
        arguments = (name, None if n is None else index(n), index(axis), norm, 0, None)
        return execute(TRANSFORM, arguments, (x,), out)

    _set_name(function, name)
    return function


def _define_nd(name: str, default_axes: Integers = None) -> FunctionND:
    transform_name = name[:-1]

    def function(
        x: Array,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array = None,
    ) -> Array:
        check_ignored_arguments(workers, plan)
        arguments = (transform_name, parse_integers(s, "shape"), parse_integers(axes, "axes"), norm, 0, None)
        return execute(TRANSFORM, arguments, (x,), out)

    _set_name(function, name)
    return function


def _define_r2r_1d(name: str) -> RealToRealFunction1D:
    def function(
        x: Array,
        type: int = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array = None,
    ) -> Array:
        check_ignored_arguments(workers)
        arguments = (name, None if n is None else index(n), index(axis), norm, type, orthogonalize)
        return execute(TRANSFORM, arguments, (x,), out)

    _set_name(function, name)
    return function


def _define_r2r_nd(name: str) -> RealToRealFunctionND:
    transform_name = name[:-1]

    def function(
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array = None,
    ) -> Array:
        check_ignored_arguments(workers)
        arguments = (
            transform_name,
            parse_integers(s, "shape"),
            parse_integers(axes, "axes"),
            norm,
            type,
            orthogonalize,
        )
        return execute(TRANSFORM, arguments, (x,), out)

    _set_name(function, name)
    return function


fft = _define_1d("fft")
fft2 = _define_nd("fft2", (-2, -1))
fftn = _define_nd("fftn")
ifft = _define_1d("ifft")
ifft2 = _define_nd("ifft2", (-2, -1))
ifftn = _define_nd("ifftn")
rfft = _define_1d("rfft")
rfft2 = _define_nd("rfft2", (-2, -1))
rfftn = _define_nd("rfftn")
irfft = _define_1d("irfft")
irfft2 = _define_nd("irfft2", (-2, -1))
irfftn = _define_nd("irfftn")
hfft = _define_1d("hfft")
hfft2 = _define_nd("hfft2", (-2, -1))
hfftn = _define_nd("hfftn")
ihfft = _define_1d("ihfft")
ihfft2 = _define_nd("ihfft2", (-2, -1))
ihfftn = _define_nd("ihfftn")
dct = _define_r2r_1d("dct")
dctn = _define_r2r_nd("dctn")
idct = _define_r2r_1d("idct")
idctn = _define_r2r_nd("idctn")
dst = _define_r2r_1d("dst")
dstn = _define_r2r_nd("dstn")
idst = _define_r2r_1d("idst")
idstn = _define_r2r_nd("idstn")


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The smallest length from `target` up that treefft transforms fast. It suits real and complex data alike."""
    target = index(target)
    length = _core.find_fast_length(target) if 0 < target < 2**48 else 0
    if target and not length:
        raise ValueError(f"target is {target}; it must be 0 or more, and have a fast length below 2^48")
    return length
