"""What DLPack leaves to each array library: allocation, conversion, and the current stream."""

from __future__ import annotations

import functools
import itertools
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._autograd import define_function
from ._copy_pool import CopyPool

Array: TypeAlias = Any
Device: TypeAlias = tuple[int, int]
HOST: Device = (3, 0)
# Gets the current stream, or None if that is being captured, and returns a new copy of each of its vectors.
Copier: TypeAlias = Callable[[int | None], tuple[Array, ...]]


class Framework:
    """A library that follows the array API standard, such as JAX.

    The standard has no current stream. So exporting an array orders it before the default stream, which runs the plan,
    and the call waits for that stream before it returns.
    """

    has_streams = False
    has_views = False
    has_graph_memory = False
    """Whether memory that is freed during a capture stays reserved for the graph."""
    needs_capsules = True
    """False if its arrays have DLPack's C exchange API, and so serve as their own capsules."""

    def __init__(self, namespace: Any) -> None:
        self.namespace = namespace

    def as_array(self, x: Array) -> Array:
        return x

    def export(self, x: Array) -> _core.Capsule:
        """The capsule of an array that an allocator or `upload` returned."""
        return x.__dlpack__(max_version=(1, 0))

    def export_input(self, x: Array) -> _core.Capsule | None:
        """The capsule of `x`, or of a copy if DLPack cannot describe `x`. None means that `x` needs a gradient."""
        return self.export(x)

    def export_output(self, out: Array) -> _core.Capsule:
        raise TypeError(f"out is not supported for arrays of {self.namespace.__name__}, which may be immutable")

    def make_allocator(self, like: Array, shape: tuple[int, ...], dtype: str) -> Callable[[], Array]:
        """A function that returns new, row-major arrays on the device of `like`."""
        return functools.partial(self.namespace.zeros, shape, dtype=getattr(self.namespace, dtype), device=like.device)

    def make_view_allocator(
        self, like: Array, shape: tuple[int, ...], dtype: str, axes: tuple[int, ...]
    ) -> Callable[[], Array]:
        """The same, with the axes of each array permuted. It needs `has_views`."""
        allocate = self.make_allocator(like, shape, dtype)
        return lambda: allocate().transpose(axes)

    def upload(self, like: Array, values: np.ndarray[Any, Any]) -> Array:
        """A copy of `values` on the device of `like`, which any stream may read."""
        return self.namespace.asarray(values, device=like.device, copy=True)

    def make_copier(self, like: Array, vectors: Sequence[np.ndarray[Any, Any]]) -> Copier:
        """Its copies of `vectors` are on the device of `like`."""
        originals = [self.upload(like, vector) for vector in vectors]
        return lambda _: tuple(map(self.copy, originals))

    def make_ramp(self, like: Array, count: int) -> Array:
        """0, 1, ..., count - 1 on the device of `like`, in double precision if the library has it."""
        return self.namespace.arange(count, dtype=float, device=like.device)

    def convert(self, x: Array, dtype: str) -> Array:
        if dtype not in self.namespace.__array_namespace_info__().dtypes():
            dtype = {"float64": "float32", "complex128": "complex64"}[dtype]
        return self.namespace.astype(x, getattr(self.namespace, dtype))

    def fill_zeros(self, output: Array) -> None:
        """Clears an output. Here it always comes from an allocator, which has cleared it."""

    def conjugate(self, output: Array) -> Array:
        """Conjugates an output, in place if it is mutable."""
        return self.namespace.conj(output)

    def copy(self, x: Array) -> Array:
        return self.namespace.asarray(x, copy=True)

    def sort(self, x: Array, axis: int) -> Array:
        return self.namespace.sort(x, axis=axis)

    def make_stream_getter(self, like: Array) -> Callable[[], int]:
        """A function that returns the current stream of the device of `like`."""
        return lambda: 0

    def is_capturing(self) -> bool:
        """Whether the current stream, which is not the default one, is being captured into a graph."""
        return False

    def record_gradient(
        self, function: Callable[..., Array], compute_gradient: Callable[..., Array], inputs: Sequence[Array]
    ) -> Array:
        """Returns `function(inputs)`, with the gradient `compute_gradient(result_gradient, inputs, input_index)`."""
        raise NotImplementedError


class MutableFramework(Framework):
    has_streams = True
    has_views = True

    def make_copier(self, like: Array, vectors: Sequence[np.ndarray[Any, Any]]) -> Copier:
        values, lengths = self.upload(like, np.concatenate(vectors)), list(map(len, vectors))

        def make_copies(count: int) -> list[tuple[Array, ...]]:
            parts = self.tile_and_split(values, count, lengths * count)
            return list(zip(*[iter(parts)] * len(lengths), strict=True))

        return CopyPool(make_copies, values.nbytes).take_copy

    def tile_and_split(self, vector: Array, count: int, lengths: list[int]) -> Sequence[Array]:
        """Views with those lengths, of a new array that has `count` copies of `vector`."""
        copies = self.namespace.broadcast_to(vector, (count, len(vector))).copy().ravel()
        return [copies[start:end] for start, end in itertools.pairwise(itertools.accumulate(lengths, initial=0))]

    def fill_zeros(self, output: Array) -> None:
        output[...] = 0

    def conjugate(self, output: Array) -> Array:
        imaginary = output.imag
        imaginary *= -1
        return output

    def copy(self, x: Array) -> Array:
        return x.copy()


class NumPyFramework(MutableFramework):
    """It also takes lists, scalars and whatever else `numpy.asarray` does."""

    def as_array(self, x: Array) -> Array:
        return np.asarray(x)

    def export_input(self, x: Array) -> _core.Capsule:
        x = np.asarray(x)
        if x.dtype.char in "gG":
            raise NotImplementedError(f"dtype {x.dtype} is not supported; convert the array to double precision")
        if x.dtype.kind not in "biufc":
            x = x.astype(np.float64)
        if not (x.dtype.isnative and x.flags.aligned and has_whole_strides(x)):
            x = x.astype(x.dtype.newbyteorder("="), order="C")
        return self.export(x)

    def export_output(self, out: Array) -> _core.Capsule:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out has type {type(out).__name__}; expected ndarray")
        return self.export(out)

    def make_allocator(self, like: Array, shape: tuple[int, ...], dtype: str) -> Callable[[], Array]:
        return functools.partial(np.empty, shape, dtype)

    def upload(self, like: Array, values: np.ndarray[Any, Any]) -> Array:
        return values.copy()

    def convert(self, x: Array, dtype: str) -> Array:
        return np.asarray(x, dtype)


class CuPyFramework(MutableFramework):
    def export(self, x: Array) -> _core.Capsule:
        return x.__dlpack__(stream=-1)

    def export_input(self, x: Array) -> _core.Capsule:
        return self.export(x if has_whole_strides(x) else x.copy())

    def export_output(self, out: Array) -> _core.Capsule:
        if not has_whole_strides(out):
            raise ValueError(f"out.strides is {out.strides}; each must be a multiple of {out.itemsize} bytes")
        return self.export(out)

    def make_allocator(self, like: Array, shape: tuple[int, ...], dtype: str) -> Callable[[], Array]:
        device, descriptor, array_type = like.device, np.dtype(dtype), self.namespace.ndarray
        get_device, index = self.namespace.cuda.runtime.getDevice, device.id

        def allocate() -> Array:
            if get_device() == index:
                return array_type(shape, descriptor)
            with device:
                return array_type(shape, descriptor)

        return allocate

    def upload(self, like: Array, values: np.ndarray[Any, Any]) -> Array:
        with like.device:
            return self.namespace.asarray(values, blocking=True)

    def make_ramp(self, like: Array, count: int) -> Array:
        with like.device:
            return self.namespace.arange(count, dtype=float)

    def convert(self, x: Array, dtype: str) -> Array:
        with x.device:
            return x.astype(dtype, copy=False)

    def make_stream_getter(self, like: Array) -> Callable[[], int]:
        get_current_stream, index = self.namespace.cuda.get_current_stream, like.device.id
        return lambda: get_current_stream(index).ptr

    def is_capturing(self) -> bool:
        return bool(self.namespace.cuda.get_current_stream().is_capturing())


class TorchFramework(MutableFramework):
    """It uses private names, because their public counterparts would double the time of a small transform."""

    has_graph_memory = True

    def __init__(self, namespace: Any) -> None:
        super().__init__(namespace)
        self.forward_ad = namespace.autograd.forward_ad
        self.needs_capsules = not hasattr(namespace.Tensor, "__dlpack_c_exchange_api__")

    def export(self, x: Array) -> _core.Capsule:
        return self.namespace.utils.dlpack.to_dlpack(x) if self.needs_capsules else x

    def export_input(self, x: Array) -> _core.Capsule | None:
        if (x.requires_grad or self.forward_ad._current_level >= 0) and self.needs_gradient(x):
            return None
        is_own_capsule = not (self.needs_capsules or x.is_conj() or x.is_neg())
        return x if is_own_capsule else self.export(x.resolve_conj().resolve_neg())

    def export_output(self, out: Array) -> _core.Capsule:
        if out.is_conj() or out.is_neg() or self.needs_gradient(out):
            raise ValueError("out must not require a gradient, or have its conjugate or negative bit set")
        self.namespace.autograd.graph.increment_version(out)
        return self.export(out)

    def make_allocator(self, like: Array, shape: tuple[int, ...], dtype: str) -> Callable[[], Array]:
        return self.make_view_allocator(like, shape, dtype, tuple(range(len(shape))))

    def make_view_allocator(
        self, like: Array, shape: tuple[int, ...], dtype: str, axes: tuple[int, ...]
    ) -> Callable[[], Array]:
        torch, device = self.namespace, like.device
        extents = tuple(shape[axis] for axis in axes)
        strides = tuple(math.prod(max(extent, 1) for extent in shape[axis + 1 :]) for axis in axes)
        scalar_type = getattr(torch, dtype)
        allocate = functools.partial(torch.empty_strided, extents, strides, dtype=scalar_type, device=device)
        if not like.is_cuda:
            return allocate
        # It calls the caching allocator of the current device, without the dispatcher.
        allocate_directly = functools.partial(
            torch._C._dynamo.guards._empty_strided_cuda, extents, strides, scalar_type
        )
        if torch.cuda.device_count() == 1:
            return allocate_directly
        get_device, index = torch._C._cuda_getDevice, device.index
        return lambda: allocate_directly() if get_device() == index else allocate()

    def upload(self, like: Array, values: np.ndarray[Any, Any]) -> Array:
        return self.namespace.tensor(values, device=like.device)

    def tile_and_split(self, vector: Array, count: int, lengths: list[int]) -> Sequence[Array]:
        # The parts may be used outside inference mode, and, unlike those of split, be changed in place under autograd.
        with self.namespace.inference_mode(False):
            parts: Sequence[Array] = self.namespace.cat([vector] * count).unsafe_split_with_sizes(lengths)
        return parts

    def convert(self, x: Array, dtype: str) -> Array:
        return x.to(getattr(self.namespace, dtype))

    def copy(self, x: Array) -> Array:
        return x.clone()

    def sort(self, x: Array, axis: int) -> Array:
        return x.sort(axis).values

    def make_stream_getter(self, like: Array) -> Callable[[], int]:
        if not like.is_cuda:
            return super().make_stream_getter(like)
        return functools.partial(self.namespace._C._cuda_getCurrentRawStream, like.device.index)

    def is_capturing(self) -> bool:
        return bool(self.namespace.cuda.is_current_stream_capturing())

    def needs_gradient(self, x: Array) -> bool:
        has_tangent = self.forward_ad.unpack_dual(x).tangent is not None
        return has_tangent or bool(x.requires_grad and self.namespace.is_grad_enabled())

    def record_gradient(
        self, function: Callable[..., Array], compute_gradient: Callable[..., Array], inputs: Sequence[Array]
    ) -> Array:
        return define_function(self.namespace).apply(function, compute_gradient, *inputs)


def has_whole_strides(x: Array) -> bool:
    """DLPack counts strides in elements, so it cannot describe a field of a packed record, for example."""
    return bool(x.flags.c_contiguous or not any(stride % x.itemsize for stride in x.strides))


@functools.cache
def _create_framework(framework_type: type[Framework], namespace: Any) -> Framework:
    return framework_type(namespace)


def _detect_framework(x: Array) -> Framework:
    # An array's library has been imported already, so none is imported here.
    for name, array_type, framework_type in ("torch", "Tensor", TorchFramework), ("cupy", "ndarray", CuPyFramework):
        if (module := sys.modules.get(name)) and isinstance(x, getattr(module, array_type)):
            return _create_framework(framework_type, module)
    if not isinstance(x, np.ndarray | np.generic) and hasattr(x, "__array_namespace__"):
        return _create_framework(Framework, x.__array_namespace__())
    return _create_framework(NumPyFramework, np)


frameworks_by_type: dict[type, Framework] = {}


def find_framework(x: Array) -> Framework:
    return frameworks_by_type.get(type(x)) or frameworks_by_type.setdefault(type(x), _detect_framework(x))
