"""The transforms that check.py checks and times, in NumPy's terms."""

from dataclasses import dataclass
from typing import Any, Callable, Optional

VIEWS: dict[str, Callable[[Any], Any]] = {
    "": lambda array: array,
    "every other": lambda array: array[..., ::2],
    "corner": lambda array: array[1:-2, 3:-1],
    "transposed": lambda array: array.swapaxes(0, -1),
}


@dataclass(frozen=True)
class Case:
    function: str
    bits: int  # of a scalar
    shape: tuple[int, ...]
    axes: tuple[int, ...] = (-1,)
    view: str = ""
    way: str = ""  # the framework's method that runs it, if not the plain call
    only: Optional[str] = None  # the framework that offers it

    @property
    def name(self) -> str:
        shape, axes = "x".join(map(str, self.shape)), ",".join(map(str, self.axes))
        return " ".join(filter(None, [self.function, f"fp{self.bits}", shape, f"axes {axes}", self.view, self.way]))

    @property
    def tolerance(self) -> float:
        """Of the relative L2 error. A framework may chain transforms and scale them."""
        return {16: 3e-3, 32: 2e-6, 64: 1e-14}[self.bits]

    def call(self, module: Any, array: Any) -> Any:
        """NumPy, CuPy and PyTorch all take the lengths and then the axes."""
        return getattr(module, self.function)(array, None, self.axes if self.function.endswith("n") else self.axes[0])


CHECKS = [
    Case("fft", 32, (7, 1024)),
    Case("ifft", 64, (3, 1000)),
    Case("fft", 32, (2, 1009)),
    Case("fft", 32, (1 << 20,)),
    Case("rfft", 32, (5, 4096)),
    Case("rfft", 64, (5, 243)),
    Case("irfft", 32, (5, 513)),
    Case("fft", 32, (60, 9), (0,)),
    Case("rfft", 32, (4, 50, 6), (1,)),
    Case("fftn", 32, (3, 128, 96), (1, 2)),
    Case("ifftn", 64, (24, 20, 18), (0, 1, 2)),
    Case("fftn", 32, (32, 16, 5), (0, 1)),
    Case("fftn", 32, (12, 5, 16), (2, 0)),
    Case("fftn", 32, (8, 6, 4, 10), (0, 1, 2, 3)),
    Case("fftn", 32, (16, 1, 8), (0, 1, 2)),
    Case("rfftn", 32, (48, 40, 36), (0, 1, 2)),
    Case("rfftn", 32, (20, 30, 3), (0, 1)),
    Case("irfftn", 64, (2, 30, 17), (1, 2)),
    Case("fft", 32, (6, 200), view="every other"),
    Case("rfftn", 32, (35, 68), (0, 1), view="corner"),
    Case("fftn", 64, (10, 12, 14), (1, 2), view="transposed"),
    Case("irfft", 32, (33, 7), view="transposed"),
    Case("fft", 16, (4, 256), only="torch"),
    Case("rfftn", 16, (2, 32, 64), (1, 2), only="torch"),
    Case("irfft", 16, (4, 129), only="torch"),
    Case("ifftn", 32, (32, 512, 512), (1, 2), way="graph", only="torch"),
    Case("fft", 16, (4, 256), way="half_plan", only="cupy"),
    Case("fft", 32, (3, 1 << 17), way="in_place", only="cupy"),
]

TIMED = [
    Case("fft", 32, (1, 1024)),
    Case("fft", 32, (16384, 1024)),
    Case("fft", 32, (256, 65536)),
    Case("fft", 32, (16, 1 << 20)),
    Case("fft", 32, (8192, 1009)),
    Case("fft", 64, (8192, 1000)),
    Case("rfft", 32, (8192, 4096)),
    Case("fftn", 32, (4096, 64, 64), (1, 2)),
    Case("fftn", 32, (16, 1024, 1024), (1, 2)),
    Case("rfftn", 32, (16, 1080, 1920), (1, 2)),
    Case("fftn", 32, (256, 256, 256), (0, 1, 2)),
    Case("irfftn", 64, (200, 200, 101), (0, 1, 2)),
]
