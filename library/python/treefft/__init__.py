"""SciPy's FFT functions on arrays of NumPy, CuPy, PyTorch and JAX, each as one fused plan.

The module is also a back end for scipy.fft: `scipy.fft.set_backend(treefft)`.
"""

from collections.abc import Callable
from typing import Any

from . import _core, _fft
from ._convolution import correlate, fftconvolve
from ._execution import clear_cache, get_cache_info, set_cache_size
from ._fft import (
    dct,
    dctn,
    dst,
    dstn,
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    idct,
    idctn,
    idst,
    idstn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    next_fast_len,
    rfft,
    rfft2,
    rfftn,
)
from ._grid import Forward, Inverse
from ._istft import istft
from ._operator import Input, Lookup, Operator, Output, Sum
from ._plan import Plan
from ._resample import resample
from ._stft import stft
from ._welch import welch

__all__ = [
    "Forward",
    "Input",
    "Inverse",
    "Lookup",
    "Operator",
    "Output",
    "Plan",
    "Sum",
    "clear_cache",
    "correlate",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftn",
    "get_cache_info",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "next_fast_len",
    "resample",
    "rfft",
    "rfft2",
    "rfftn",
    "set_cache_size",
    "stft",
    "welch",
]
__version__ = _core.version
__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:  # noqa: N807
    """Declines what treefft lacks, such as long double, so that SciPy tries its next back end."""
    function = getattr(_fft, method.__name__, None)
    if not function or kwargs.get("plan") is not None:
        return NotImplemented
    try:
        return function(*args, **kwargs)
    except NotImplementedError:
        return NotImplemented
