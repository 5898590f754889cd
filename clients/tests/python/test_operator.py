"""Operators, against the same stages in NumPy."""

import numpy as np
import pytest
import scipy.fft
from support import assert_matches, generate_array

import treefft
from treefft import Forward, Input, Inverse, Lookup, Operator, Output, Sum


def test_operator_filters_batch_and_sums(library):
    operator = Operator(
        (6, 10),
        [Input("u"), Lookup("gain"), Output("u"), Sum("energy")],
        [Forward(), "energy += norm(u * gain); u = u * gain * factor", Inverse()],
        types=("complex", "real"),
        scalars=["factor"],
    )
    u, gain = generate_array((2, 3, 6, 10), "float64"), generate_array((1, 6), "float32", seed=1)
    spectrum = scipy.fft.rfft2(u) * gain
    with pytest.raises(NotImplementedError, match="merge the batch"):
        operator(library.upload(u), library.upload(np.ones((3, 1, 6))), factor=1)
    hermitian_weights = [1, 2, 2, 2, 2, 1]
    for factor in 0.5, 3:
        result, energy = map(library.download, operator(library.upload(u), library.upload(gain), factor=factor))
        assert_matches(result, scipy.fft.irfft2(spectrum * factor, norm="forward"))
        assert_matches(energy, (np.abs(spectrum) ** 2 * hermitian_weights).sum((-2, -1)))


def test_operator_broadcasts_batch_axes():
    operator = Operator((6,), [Input("x"), Lookup("gain"), Output("x")], [Forward(), "x = x * gain"])
    x, gain = generate_array((4, 1, 6), "complex64"), generate_array((3, 1), "float32", seed=1)
    assert_matches(operator(x, gain), scipy.fft.fft(x) * gain)


def test_operator_gathers_and_scatters_sparse_modes():
    indices = [0, 1, 5, 17, 40, 119]
    operator = Operator(
        (4, 5, 6),
        [Input("psi", indices=indices), Lookup("v"), Output("psi", indices=indices)],
        [Inverse(), "psi = psi * v", Forward()],
    )
    psi, v = generate_array((3, 6), "complex64"), generate_array((4, 5, 6), "float32", seed=1)
    grid = np.zeros((3, 120), "complex64")
    grid[:, indices] = psi
    expected = scipy.fft.fftn(scipy.fft.ifftn(grid.reshape(3, 4, 5, 6), v.shape, norm="forward") * v, v.shape)
    assert_matches(operator(psi, v), expected.reshape(3, 120)[:, indices])
    with pytest.raises(NotImplementedError, match="its last stride must be 1, not -1"):
        operator(psi[:, ::-1], v)


def test_operator_mixes_components_and_crops_modes():
    operator = Operator(
        (12,),
        [Input("u", components=2), Output("w", shape=(5,), range="centred", sums_batch=True)],
        ["w = u[0] * u[1]", Forward()],
    )
    u = generate_array((12, 2, 3), "complex128").T
    assert_matches(operator(u), scipy.fft.fft(u.prod(1)).sum(0)[[-2, -1, 0, 1, 2]])


def test_operator_folds_input_and_adds_overlapping_output():
    operator = Operator(
        (4, 8),
        [Input("x", fold_weights="h"), Lookup("h", components=3), Output("x", overlap_add=4)],
        [Forward()],
        types=("loop", "dct2"),
    )
    x, h = generate_array((3, 4, 8), "float64"), generate_array((3, 1, 8), "float64", seed=1)
    expected = np.zeros(20)
    for frame, values in enumerate(scipy.fft.dct((x * h).sum(0))):
        expected[4 * frame :][:8] += values
    assert_matches(operator(x, h), expected)


def test_operator_runs_in_place_through_plan():
    operator = Operator((16,), [Input("x"), Output("x")], [Forward(), "x = conj(x)"])
    x = generate_array((2, 16), "complex64")
    scratch = x.copy()
    plan = treefft.Plan(operator, scratch, out=scratch)
    expected = scipy.fft.fft(x).conj()
    assert plan(x, out=x) is x
    assert_matches(x, expected)
    assert operator(x[:0]).shape == (0, 16)


def test_operator_refuses_invalid_arguments():
    arrays = [Input("x"), Output("x")]
    with pytest.raises(ValueError, match="line 1, column 9: `y` is not defined"):
        Operator((8,), arrays, ["x = x * y"])(np.ones(8, complex))
    with pytest.raises(ValueError, match="types is"):
        Operator((8,), arrays, [Forward()], types=["dct5"])
    with pytest.raises(TypeError, match="a stage is"):
        Operator((8,), arrays, [Forward])
    operator = Operator((8, 8), arrays, [Forward(), "x = x * a"], scalars=["a"])
    with pytest.raises(TypeError, match=r"the scalars \['a'\]"):
        operator(np.ones((8, 8), complex))
    with pytest.raises(ValueError, match="must end with 2 axes"):
        operator(np.ones(8, complex), a=1)
    with pytest.raises(NotImplementedError, match="a part of the grid"):
        operator(np.broadcast_to(1j, (4, 4)), a=1)
    with pytest.raises(ValueError, match="is 9; it must be at most 8"):
        operator(np.ones((8, 9), complex), a=1)
