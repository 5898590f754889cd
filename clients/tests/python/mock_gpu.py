"""A minimal array library on the mock HIP runtime, whose device memory the host can access. It is never freed."""

import ctypes
import math
import os
import sys

import numpy as np
from support import get_capsule_pointer

RUNTIME = ctypes.CDLL(os.environ["TREEFFT_MOCK_HIP"])
RUNTIME.mock_take_violation.restype = ctypes.c_char_p
DLPACK_ROCM = 10
float32, float64, complex64, complex128, uint8 = "float32", "float64", "complex64", "complex128", "uint8"


class Array:
    def __init__(self, values, device):
        self.values = values
        self.device = device

    def __array_namespace__(self):
        return sys.modules[__name__]

    def __dlpack__(self, max_version):
        capsule = self.values.__dlpack__()
        device_address = get_capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        (ctypes.c_int32 * 2).from_address(device_address)[:] = DLPACK_ROCM, self.device
        return capsule

    def __getitem__(self, index):
        return Array(self.values[index], self.device)


def get_current_device():
    index = ctypes.c_int()
    assert RUNTIME.hipGetDevice(ctypes.byref(index)) == 0
    return index.value


def zeros(shape, dtype, device):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    pointer, previous_device = ctypes.c_void_p(), get_current_device()
    assert RUNTIME.hipSetDevice(device) == 0
    assert RUNTIME.hipMalloc(ctypes.byref(pointer), ctypes.c_size_t(size)) == 0
    assert RUNTIME.hipSetDevice(previous_device) == 0
    ctypes.memset(pointer, 0, size)
    return Array(np.ndarray(shape, dtype, (ctypes.c_char * size).from_address(pointer.value)), device)


def asarray(x, device=0, copy=True):
    values, device = (x.values, x.device) if isinstance(x, Array) else (x, device)
    array = zeros(values.shape, values.dtype, device)
    array.values[...] = values
    return array


def permute_dims(x, axes):
    return Array(np.permute_dims(x.values, axes), x.device)
