"""Random arrays, and comparison with SciPy's results."""

import ctypes

import numpy as np
from hypothesis import strategies as st

FLOAT_DTYPES = ["float32", "float64", "complex64", "complex128"]

get_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def generate_array(shape, dtype, seed=0):
    values = np.random.default_rng(seed).standard_normal((2, *shape))
    kind = np.dtype(dtype).kind
    if kind in "iub":
        return np.asarray(np.abs(20 * values[0]).astype(int) % (2 if kind == "b" else 100), dtype)
    return np.asarray(values[0] + 1j * values[1] if kind == "c" else values[0], dtype)


def assert_matches(actual, expected, magnitude=1):
    """The L2 error must be within 20 epsilons of the norm of the result, or of `magnitude` if terms can cancel."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = 20 * np.finfo(expected.dtype).eps
    assert np.linalg.norm((actual - expected).ravel()) <= tolerance * max(np.linalg.norm(expected.ravel()), magnitude)


@st.composite
def draw_view(draw, library, shape, dtype):
    """A NumPy array, and an equal array of the library with any of the strides that the library has."""
    steps = st.sampled_from([1, 1, 2, 0] if library.name.startswith("torch") else [1, 1, 2, 0, -1, -3])
    order = draw(st.permutations(range(len(shape))))
    axis_steps = [draw(steps) for _ in shape]
    stored_shape = [shape[axis] * abs(step) if step else 1 for axis, step in zip(order, axis_steps, strict=True)]
    stored = generate_array(stored_shape, dtype, draw(st.integers(0, 99)))

    def make_view(namespace, x):
        x = x[(*(slice(None, None, step or 1) for step in axis_steps), ...)]
        return namespace.broadcast_to(namespace.moveaxis(x, tuple(range(len(shape))), tuple(order)), tuple(shape))

    return make_view(np, stored), make_view(library.namespace, library.upload(stored))
