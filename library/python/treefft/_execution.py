"""The path of every call: export the arrays, find the program for their layouts, allocate, and enqueue."""

from __future__ import annotations

import contextvars
import dataclasses
import functools
import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._frameworks import HOST, Array, Device, Framework, find_framework, frameworks_by_type
from ._layouts import Layout, parse_layouts

DEFAULT_CACHE_SIZE = 256
_COMPILE_ADAPTIVE = 1

Arguments: TypeAlias = tuple[Hashable, ...]


class Step(NamedTuple):
    """The arguments of a `_core.Plan`."""

    members: dict[str, Any]
    bindings: list[tuple[int, int]]


def bind_arrays(*indices: int) -> list[tuple[int, int]]:
    return [(index, 0) for index in indices]


@dataclasses.dataclass(frozen=True)
class Specification:
    """A call as a list of plans, usually one. Bindings count the inputs, then the outputs, then the constants."""

    steps: Sequence[Step]
    """Without any, the outputs are zero."""
    outputs: Sequence[Layout]
    """Those after the result pass data between steps."""
    constants: Sequence[np.ndarray[Any, Any]] = ()
    coordinates: Sequence[np.ndarray[Any, Any]] = ()
    """Frequencies or times. A call returns a copy of each, on the device of the input, before its result."""
    finish: Callable[..., Any] | None = None
    """Makes the result from the framework and the outputs. The default is the first output."""
    result_axes: tuple[int, ...] | None = None
    """Permutes the axes of the first output, which is not `out`, in place of `finish`."""


@dataclasses.dataclass(frozen=True)
class Rewrite:
    """A call that is restated as other calls. `function` gets the framework and the inputs."""

    function: Callable[..., Any]


@dataclasses.dataclass(frozen=True)
class Conversion:
    """A call that is repeated with its inputs converted."""

    dtypes: Sequence[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Operation:
    specify: Callable[..., Specification | Rewrite | Conversion]
    """Gets the layouts of the inputs, that of `out` or None, and the arguments. Its result is cached."""
    compute_gradient: Callable[..., Array] | None = None
    """Gets the result's gradient, the inputs, the index of one, and the arguments. Each input enters linearly."""


class Program:
    """A specification with its plans."""

    def __init__(
        self, framework: Framework, specification: Specification, plans: list[_core.Plan], device: Device, has_out: bool
    ) -> None:
        self.framework = framework
        self.specification = specification
        self.plans = plans
        self.device = device
        self.has_out = has_out
        self.runner: _core.Runner | None = None

    def create_runner(self, like: Array) -> _core.Runner:
        """A runner depends on the library's device object, which only an array gives."""
        framework, specification = self.framework, self.specification
        layouts = specification.outputs[self.has_out :]
        allocators = [framework.make_allocator(like, layout.shape, layout.dtype) for layout in layouts]
        if (axes := specification.result_axes) and framework.has_views:
            allocators[0] = framework.make_view_allocator(like, layouts[0].shape, layouts[0].dtype, axes)
        work_bytes = max((plan.work_bytes for plan in self.plans), default=0)
        self.runner = _core.Runner(
            tuple(self.plans),
            tuple(allocators),
            tuple(framework.export(framework.upload(like, values)) for values in specification.constants),
            framework.make_stream_getter(like),
            functools.partial(_record_capture, framework),
            framework.export if framework.needs_capsules else None,
            framework.make_allocator(like, (work_bytes,), "uint8") if work_bytes else None,
            _make_finisher(framework, specification, self.device),
            framework.make_copier(like, specification.coordinates) if specification.coordinates else None,
            framework.has_graph_memory,
        )
        return self.runner


def _record_capture(framework: Framework, runner: _core.Runner) -> bool:
    if is_capturing := framework.is_capturing():
        _captured_runners.add(runner)
    return is_capturing


def _make_finisher(
    framework: Framework, specification: Specification, device: Device
) -> Callable[[list[Array]], Any] | None:
    """What follows the launches of a call. For most calls, that is None."""
    needs_synchronization = not framework.has_streams and device != HOST
    axes = None if framework.has_views else specification.result_axes

    def finish(outputs: list[Array]) -> Any:
        if not specification.steps:
            for output in outputs:
                framework.fill_zeros(output)
        if needs_synchronization:
            _core.synchronize(device)
        if specification.finish:
            return specification.finish(framework, *outputs)
        return framework.namespace.permute_dims(outputs[0], axes) if axes else outputs[0]

    return finish if not specification.steps or needs_synchronization or specification.finish or axes else None


class Request(NamedTuple):
    """The key of a program. The hot path builds it as a plain tuple."""

    framework: Framework
    operation: Operation
    arguments: Arguments
    descriptions: bytes
    """Of the inputs, and then of `out` if that is given."""
    is_in_place: bool | None
    """None without `out`."""


def build_program(
    key: tuple[Any, ...], effort: int = 0, compilation: int = _COMPILE_ADAPTIVE
) -> Program | Rewrite | Conversion:
    request = Request(*key)
    layouts = list(parse_layouts(request.descriptions))
    device = layouts[0].device
    if any(layout.device != device for layout in layouts):
        raise ValueError("the arrays are on different devices")
    out = None if request.is_in_place is None else layouts.pop()
    specification = request.operation.specify(layouts, out, *request.arguments)
    if not isinstance(specification, Specification):
        return specification
    overrides = {"in_place": True} if request.is_in_place else {}
    plans = [
        _core.Plan(device, step.members | overrides, step.bindings, effort, compilation) for step in specification.steps
    ]
    return Program(request.framework, specification, plans, device, out is not None)


_cache = functools.lru_cache(DEFAULT_CACHE_SIZE)(build_program)
# A graph refers to its plans' kernels, tables and constants, and its lifetime is unknown.
_captured_runners: set[_core.Runner] = set()
# An explicit plan replaces the cache while it runs.
cache_override: contextvars.ContextVar[Callable[[tuple[Any, ...]], Program | Rewrite | Conversion] | None] = (
    contextvars.ContextVar("cache_override", default=None)
)


def _check_framework(x: Array, like: Array) -> None:
    if find_framework(x) is not find_framework(like):
        raise TypeError(f"the arrays are from different libraries: {type(like)} and {type(x)}")


def _record_gradient(
    framework: Framework, operation: Operation, arguments: Arguments, inputs: Sequence[Array], out: Array
) -> Array:
    for x in inputs:
        _check_framework(x, inputs[0])
    compute_gradient = operation.compute_gradient
    if out is not None or not compute_gradient:
        cause = "out is given" if compute_gradient else "this function has none"
        raise ValueError(f"an input requires a gradient, but {cause}; detach the input")
    return framework.record_gradient(
        functools.partial(execute, operation, arguments),
        lambda gradient, saved_inputs, index: compute_gradient(gradient, saved_inputs, index, *arguments),
        inputs,
    )


def execute(
    operation: Operation,
    arguments: Arguments,
    inputs: Sequence[Array],
    out: Array = None,
    scalars: Sequence[float] = (),
) -> Any:
    like = inputs[0]
    framework = frameworks_by_type.get(type(like)) or find_framework(like)
    capsules = []
    for x in inputs:
        if x is not like and type(x) is not type(like):
            _check_framework(x, like)
        capsule = framework.export_input(x)
        if capsule is None:
            return _record_gradient(framework, operation, arguments, inputs, out)
        capsules.append(capsule)
    is_in_place = None
    if out is not None:
        _check_framework(out, like)
        capsules.append(framework.export_output(out))
        is_in_place = _core.get_address(capsules[0]) == _core.get_address(capsules[-1])
    program = (cache_override.get() or _cache)((framework, operation, arguments, _core.describe(capsules), is_in_place))
    if isinstance(program, Program):
        return (program.runner or program.create_runner(like)).run(capsules, out, scalars)
    if isinstance(program, Conversion):
        return execute(operation, arguments, list(map(framework.convert, inputs, program.dtypes)), out, scalars)
    return program.function(framework, *map(framework.as_array, inputs))


def get_cache_info() -> functools._CacheInfo:
    """The plan cache's `hits`, `misses`, `maxsize` and `currsize`."""
    return _cache.cache_info()


def set_cache_size(size: int) -> None:
    """Empties the plan cache, and limits it to `size` plans."""
    global _cache
    if operator.index(size) < 0:
        raise ValueError(f"size is {size}; it must be 0 or more")
    _cache = functools.lru_cache(operator.index(size))(build_program)


def clear_cache() -> None:
    """Destroys the cached plans and frees their device memory. Plans that a graph has captured remain."""
    _cache.cache_clear()
    _core.trim()
