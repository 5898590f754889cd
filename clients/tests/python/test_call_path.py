"""What keeps a cached call short: the runner, DLPack's C exchange API, and the pool of frequencies and times."""

import concurrent.futures
import ctypes
import sys
import weakref

import numpy as np
import pytest
from support import get_capsule_pointer

import treefft
from treefft import _core
from treefft._copy_pool import CopyPool

DLPACK_TENSOR_BYTES = 48
DescribeArray = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)
create_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class ExchangeApi(ctypes.Structure):
    _fields_ = [("version", ctypes.c_uint32 * 2), ("unused", ctypes.c_void_p * 4), ("describe_array", DescribeArray)]


@DescribeArray
def describe_array(array, tensor):
    ctypes.memmove(tensor, get_capsule_pointer(array.capsule, b"dltensor"), DLPACK_TENSOR_BYTES)
    return 0


def wrap_capsule(capsule, major_version):
    api = ExchangeApi((major_version, 0), describe_array=describe_array)
    api_capsule = create_capsule(ctypes.addressof(api), b"dlpack_exchange_api", None)
    return type("Array", (), {"api": api, "capsule": capsule, "__dlpack_c_exchange_api__": api_capsule})()


def test_exchange_api_describes_array_as_capsule_does():
    capsule = np.ones((4, 6), "complex64")[1:, ::-2].__dlpack__()
    array = wrap_capsule(capsule, 1)
    assert _core.describe([array]) == _core.describe([capsule])
    assert _core.get_address(array) == _core.get_address(capsule)
    with pytest.raises(BufferError, match="version 2; expected 1"):
        _core.describe([wrap_capsule(capsule, 2)])


def test_call_keeps_no_reference_to_arrays():
    x, out = np.ones(64, "complex64"), np.ones(64, "complex64")
    shifted = out[1:]
    counts = sys.getrefcount(x), sys.getrefcount(out)
    results = [treefft.fft(x), treefft.ihfft(x.real), *treefft.welch(x.real, nperseg=8)]
    treefft.fft(x, out=out)
    with pytest.raises(ValueError, match="overlaps"):
        treefft.fft(out[:-1], out=shifted)
    references = list(map(weakref.ref, results))
    results.clear()
    assert not any(reference() is not None for reference in references)
    assert (sys.getrefcount(x), sys.getrefcount(out)) == counts


def create_pool(copy_bytes):
    """Each copy is the number of copies that were made with it."""
    return CopyPool(lambda count: [count] * count, copy_bytes)


def test_copy_pool_doubles_up_to_byte_limit():
    pool = create_pool(2**19)
    assert [pool.take_copy(0) for _ in range(11)] == [1, 2, 2, *[4] * 8]


def test_copy_pool_serves_only_its_stream_and_thread():
    pool = create_pool(8)
    assert [pool.take_copy(stream) for stream in (5, 5, None, 5, 5, 6, 6)] == [1, 2, 1, 2, 4, 1, 2]
    with concurrent.futures.ThreadPoolExecutor() as executor:
        assert executor.submit(pool.take_copy, 6).result() == 1
