from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, final

# A DLPack capsule, or an array whose type has DLPack's C exchange API.
Capsule: TypeAlias = object

version: str

@final
class Plan:
    def __new__(
        cls,
        device: tuple[int, int],
        members: dict[str, Any],
        bindings: list[tuple[int, int]],
        effort: int,
        compilation: int,
        /,
    ) -> Plan:
        """Plans the treefft_problem or treefft_operator with those members, for the device (vendor, index).

        Each array of the plan has a binding: its index in an execution's capsules or -1, and an offset in bytes. Those
        of a problem are the input, the output, the filter, the window, and the data of the load callback.
        """

    @property
    def text(self) -> str: ...
    @property
    def work_bytes(self) -> int: ...

@final
class Runner:
    """The garbage collector does not traverse it, so none of its arguments may refer to it."""

    def __new__(
        cls,
        plans: tuple[Plan, ...],
        allocators: tuple[Callable[[], Any], ...],
        constants: tuple[Capsule, ...],
        get_stream: Callable[[], int],
        record_capture: Callable[[Runner], bool],
        export_array: Callable[[Any], Capsule] | None,
        allocate_work: Callable[[], Any] | None,
        finish: Callable[[list[Any]], Any] | None,
        copy_coordinates: Callable[[int | None], tuple[Any, ...]] | None,
        has_graph_memory: bool,
        /,
    ) -> Runner:
        """`record_capture` returns whether the current stream, which is not the default one, is being captured.

        `finish` makes the result from the outputs, and its default is the first of them.
        """

    def run(self, capsules: list[Capsule], out: Any, scalars: Sequence[float], /) -> Any:
        """`capsules` holds the inputs, and then `out` unless that is None. The plans' other arrays are appended."""

def describe(arrays: list[Capsule], /) -> bytes:
    """For each array, these 64-bit integers: the vendor, the device index, the type code, the type bits, the read-only
    flag, the rank, and the extent and the stride of each axis."""

def get_address(array: Capsule, /) -> int: ...
def synchronize(device: tuple[int, int], /) -> None:
    """Waits for the default stream of the device."""

def find_fast_length(length: int, /) -> int: ...
def trim() -> None: ...
