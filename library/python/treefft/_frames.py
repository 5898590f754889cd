"""The overlapping, windowed frames of a signal, with the defaults and the checks of scipy.signal."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Hashable
from typing import Any, TypeAlias

import numpy as np

from ._frameworks import NumPyFramework, find_framework

Vector: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
_WINDOW_NAME_TYPES = (str, tuple, float, int, type(None))


def parse_sampling_rate(fs: float) -> float:
    if not fs > 0:
        raise ValueError(f"fs is {fs}; it must be positive")
    return float(fs)


def parse_window(window: Any) -> Hashable:
    """A name for scipy.signal.get_window stays as it is, and an array becomes the bytes of its float64 values."""
    if isinstance(window, _WINDOW_NAME_TYPES):
        return window
    values = np.asarray(window if isinstance(find_framework(window), NumPyFramework) else window.tolist())
    if values.ndim != 1 or values.dtype.kind == "c":
        raise ValueError(f"window must be 1-D and real, but has shape {values.shape} and dtype {values.dtype}")
    return values.astype(np.float64).tobytes()


def compute_window(window: Hashable, length: int) -> Vector:
    # Importing scipy.signal takes a second, which a program without named windows is spared.
    if isinstance(window, bytes):
        values = np.frombuffer(window)
    else:
        from scipy.signal import get_window

        values = get_window(window, length)
    if len(values) != length:
        raise ValueError(f"window has {len(values)} elements; expected {length}")
    return values


@dataclasses.dataclass(frozen=True)
class Frames:
    window: Vector
    step: int
    fft_length: int

    @property
    def length(self) -> int:
        return len(self.window)

    def count_frames(self, signal_length: int) -> int:
        return (signal_length - self.length) // self.step + 1

    def compute_frequencies(self, sampling_rate: float, *, is_one_sided: bool) -> Vector:
        return np.asarray((np.fft.rfftfreq if is_one_sided else np.fft.fftfreq)(self.fft_length, 1 / sampling_rate))

    def compute_divisor(self, sampling_rate: float, *, is_density: bool) -> float:
        """What a frame's spectrum is divided by, to give a magnitude or the square root of a spectral density."""
        return float(np.sqrt(sampling_rate * np.square(self.window).sum()) if is_density else abs(self.window.sum()))


def resolve_frames(
    window: Hashable, nperseg: int | None, noverlap: int | None, nfft: int | None, signal_length: int | None = None
) -> Frames:
    is_array = isinstance(window, bytes)
    length = int(nperseg) if nperseg is not None else len(window) // 8 if isinstance(window, bytes) else 256
    if length < 1:
        raise ValueError(f"nperseg must be a positive integer, but is {length}")
    if signal_length is not None and length > signal_length:
        if is_array:
            raise ValueError(f"window is longer than input signal: {length} and {signal_length} elements")
        warnings.warn(f"nperseg = {length} is greater than input length {signal_length}, which is used", stacklevel=6)
        length = signal_length
    fft_length = length if nfft is None else int(nfft)
    if fft_length < length:
        raise ValueError(f"nfft must be greater than or equal to nperseg, but they are {fft_length} and {length}")
    overlap = length // 2 if noverlap is None else int(noverlap)
    if overlap >= length:
        raise ValueError(f"noverlap must be less than nperseg, but they are {overlap} and {length}")
    return Frames(compute_window(window, length), length - overlap, fft_length)
