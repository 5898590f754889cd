"""The functions of scipy.fft, against SciPy."""

import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st
from support import FLOAT_DTYPES, assert_matches, draw_view, generate_array

import treefft

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst", "idst"]
NORMS = [None, "backward", "ortho", "forward"]


def draw_call(data, rank, family):
    """The name and the arguments of a function."""
    arguments = {"norm": data.draw(st.sampled_from(NORMS))}
    if family.endswith(("dct", "dst")):
        arguments["type"] = data.draw(st.integers(1, 4))
        arguments["orthogonalize"] = data.draw(st.sampled_from([None, False, True]))
    lengths = st.integers(2, 23)
    if data.draw(st.booleans()):
        return family, arguments | {
            "n": data.draw(st.none() | lengths),
            "axis": data.draw(st.integers(-rank, rank - 1)),
        }
    axes = data.draw(st.lists(st.integers(0, rank - 1), min_size=1, unique=True))
    s = data.draw(st.none() | st.lists(lengths, min_size=len(axes), max_size=len(axes)))
    return family + "n", arguments | {"s": s, "axes": axes}


def compute_expected(name, x, arguments):
    """SciPy ignores `orthogonalize` for complex data, so that is transformed by parts."""
    function = getattr(scipy.fft, name)
    if "orthogonalize" in arguments and np.iscomplexobj(x):
        return function(x.real, **arguments) + 1j * function(x.imag, **arguments)
    return function(x, **arguments)


@given(data=st.data())
def test_transform_matches_scipy(library, data):
    family = data.draw(st.sampled_from(FAMILIES))
    dtypes = FLOAT_DTYPES[:2] if family in ("rfft", "ihfft") else FLOAT_DTYPES
    dtype = data.draw(st.sampled_from([*dtypes, *dtypes, "float16", "int16", "bool"]))
    shape = data.draw(st.lists(st.integers(2, 13), min_size=1, max_size=4))
    values, x = data.draw(draw_view(library, shape, dtype))
    name, arguments = draw_call(data, len(shape), family)
    result = getattr(treefft, name)(x, **arguments)
    assert type(result) is type(x)
    assert_matches(library.download(result), compute_expected(name, values, arguments))
    np.testing.assert_array_equal(library.download(x), values)


@pytest.mark.parametrize("family", FAMILIES)
def test_transform_accepts_degenerate_shapes(library, family):
    for shape, arguments in [
        ((0, 6), {}),
        ((3, 0, 2, 6), {}),
        ((3, 0), {"n": 4}),
        ((1, 1), {"n": 1}),
        ((2, 3), {"n": 1}),
    ]:
        values = generate_array(shape, "float64")
        result = getattr(treefft, family)(library.upload(values), **arguments)
        assert_matches(library.download(result), getattr(scipy.fft, family)(values, **arguments))


def test_transform_merges_loops_beyond_rank_limit():
    x = generate_array((2,) * 12, "complex128")
    assert_matches(treefft.fftn(x, axes=(3, 7)), scipy.fft.fftn(x, axes=(3, 7)))
    with pytest.raises(NotImplementedError, match="12 axes; the limit is 8"):
        treefft.fftn(x)


def test_transform_accepts_what_numpy_converts():
    x = generate_array((6,), "float64")
    records = np.zeros(6, [("flag", "u1"), ("value", "f8")])
    records["value"] = x
    for argument in x.tolist(), x.astype(">f8"), records["value"], x.astype(object), np.ma.array(x):
        assert_matches(treefft.rfft(argument), scipy.fft.rfft(x))
    assert treefft.fftn(x, axes=()) is x


@pytest.mark.parametrize("family", FAMILIES)
def test_transform_writes_only_elements_of_out(library, family):
    values = generate_array((5, 6), "float32")
    expected = getattr(scipy.fft, family)(values)
    storage = library.upload(np.full((expected.shape[1], 10), 7, expected.dtype))
    out = storage[:, ::2].T
    if library.name == "jax":
        with pytest.raises(TypeError, match="out is not supported"):
            getattr(treefft, family)(library.upload(values), out=out)
        return
    assert getattr(treefft, family)(library.upload(values), out=out) is out
    assert_matches(library.download(out), expected)
    assert (library.download(storage)[:, 1::2] == 7).all()


def test_transform_runs_in_place():
    x = generate_array((5, 6), "complex64")
    expected = scipy.fft.fft2(x)
    assert_matches(treefft.fft2(x, out=x), expected)
    real = x.view("float32")[:, :10]
    expected = scipy.fft.rfft(real)
    assert_matches(treefft.rfft(real, out=x), expected)


def test_transform_refuses_unsuitable_out():
    x = generate_array((9,), "complex64")
    read_only = np.broadcast_to(x.copy()[:8], (8,))
    for out, error, message in [
        (np.empty(8, "complex128"), TypeError, "out has dtype complex128; expected complex64"),
        (np.empty(7, "complex64"), ValueError, r"out has shape \(7,\); expected \(8,\)"),
        (read_only, ValueError, "read-only"),
        (x[1:], ValueError, "overlaps"),
        ([0] * 8, TypeError, "out has type list"),
    ]:
        with pytest.raises(error, match=message):
            treefft.fft(x[:8], out=out)


@pytest.mark.parametrize(
    ("name", "shape", "arguments"),
    [
        ("fft", (4,), {"n": 0}),
        ("fft", (4,), {"n": -1}),
        ("fft", (4,), {"n": 2.0}),
        ("fft", (0,), {}),
        ("fft", (), {}),
        ("fft", (4,), {"axis": 1}),
        ("fft", (4,), {"norm": "none"}),
        ("fft", (4,), {"workers": 0}),
        ("fft", (4,), {"plan": "plan"}),
        ("rfft", (4,), {}),
        ("irfft", (1,), {}),
        ("irfftn", (4,), {"axes": ()}),
        ("fft2", (4,), {}),
        ("fftn", (4, 4), {"axes": (0, -2)}),
        ("fftn", (4, 4), {"s": (4, 4, 4)}),
        ("fftn", (4, 4), {"s": (4,), "axes": (0, 1)}),
        ("fftn", (4, 4), {"s": (4, 2.5)}),
        ("dct", (4,), {"type": 5}),
    ],
)
def test_transform_raises_same_exception_as_scipy(name, shape, arguments):
    x = generate_array(shape, "complex128")
    with pytest.raises((ValueError, TypeError, IndexError, NotImplementedError)) as expected:
        getattr(scipy.fft, name)(x, **arguments)
    with pytest.raises(expected.type):
        getattr(treefft, name)(x, **arguments)


def test_transform_reports_library_message():
    with pytest.raises(ValueError, match=r"too large.*2\^48"):
        treefft.fft(np.ones(4, complex), n=2**50)
    with pytest.raises(NotImplementedError, match="float128"):
        treefft.fft(np.ones(4, np.longdouble))


def test_next_fast_len_rounds_up():
    assert [treefft.next_fast_len(n) for n in (0, 1, 3, 1000, 1025)] == [0, 1, 4, 1024, 1152]
    for target in -1, 2**48:
        with pytest.raises(ValueError, match="target is"):
            treefft.next_fast_len(target)
