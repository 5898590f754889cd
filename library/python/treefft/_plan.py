"""Explicit plans."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

from ._execution import Conversion, Program, Rewrite, build_program, cache_override

_EFFORTS = {"estimate": 0, "measure": 1, "exhaustive": 2}
_COMPILE_EAGER = 0

Result = TypeVar("Result")


class Plan(Generic[Result]):
    """A function of this package, planned for arrays like the given ones, and kept outside the plan cache.

    `Plan(treefft.rfftn, x, axes=(0, 1))` compiles, and runs `treefft.rfftn(x, axes=(0, 1))` once. `plan(y)` then
    repeats that call on an array with the same shape, strides, dtype and device. `effort` other than "estimate" times
    candidate plans, and stores the best as wisdom.
    """

    def __init__(
        self,
        function: Callable[..., Result],
        /,
        *arrays: Any,
        effort: Literal["estimate", "measure", "exhaustive"] = "estimate",
        **arguments: Any,
    ) -> None:
        if effort not in _EFFORTS:
            raise ValueError(f"effort is {effort!r}; it must be one of {list(_EFFORTS)}")
        self._function = function
        self._programs: dict[tuple[Any, ...], Program | Rewrite | Conversion] = {}

        def add_program(key: tuple[Any, ...]) -> Program | Rewrite | Conversion:
            return self._programs.setdefault(key, build_program(key, _EFFORTS[effort], _COMPILE_EAGER))

        self._call(add_program, arrays, arguments)
        self._arguments = {name: value for name, value in arguments.items() if name != "out"}

    def _call(self, get_program: Callable[..., Any], arrays: tuple[Any, ...], arguments: dict[str, Any]) -> Result:
        token = cache_override.set(get_program)
        try:
            return self._function(*arrays, **arguments)
        finally:
            cache_override.reset(token)

    def _get_program(self, key: tuple[Any, ...]) -> Program | Rewrite | Conversion:
        if key not in self._programs:
            raise ValueError("the arrays differ from the planned ones in shape, strides, dtype, device or use of out")
        return self._programs[key]

    def __call__(self, *arrays: Any, **arguments: Any) -> Result:
        """Runs the plan. If it was made with `out`, each call needs an `out` too."""
        return self._call(self._get_program, arrays, self._arguments | arguments)

    def __repr__(self) -> str:
        """The plan's tree, a line for each node."""
        programs = (program for program in self._programs.values() if isinstance(program, Program))
        return "".join(plan.text for program in programs for plan in program.plans).rstrip("\n")
