"""The paths that only a GPU array takes, on the mock HIP runtime."""

import os

import pytest
import scipy.signal
from support import assert_matches, generate_array

import treefft

if not os.environ.get("TREEFFT_MOCK_HIP"):
    pytest.skip("TREEFFT_MOCK_HIP does not name the mock HIP runtime", allow_module_level=True)

import mock_gpu


@pytest.fixture(autouse=True)
def select_mock(monkeypatch):
    monkeypatch.setenv("TREEFFT_BACKEND", "hip")
    for variable in "TREEFFT_HIP_LIBRARY", "TREEFFT_HIPRTC_LIBRARY":
        monkeypatch.setenv(variable, os.environ["TREEFFT_MOCK_HIP"])
    yield
    treefft.clear_cache()
    assert mock_gpu.RUNTIME.mock_take_violation() == b""


def test_call_runs_on_device_of_array():
    signal, taps = generate_array((2, 20), "float32"), generate_array((1, 5), "float32", seed=1)
    result = treefft.fftconvolve(mock_gpu.asarray(signal, device=1), mock_gpu.asarray(taps, device=1))
    assert (result.device, mock_gpu.get_current_device()) == (1, 0)
    assert_matches(result.values, scipy.signal.fftconvolve(signal, taps))
    with pytest.raises(ValueError, match="different devices"):
        treefft.fftconvolve(mock_gpu.asarray(signal, device=0), mock_gpu.asarray(taps, device=1))


def test_call_refuses_other_backend(monkeypatch):
    monkeypatch.setenv("TREEFFT_BACKEND", "cpu")
    with pytest.raises(RuntimeError, match="needs the hip back end, but cpu is selected"):
        treefft.fft(mock_gpu.asarray(generate_array((8,), "complex64")))


@pytest.mark.parametrize(
    ("shape", "dtype", "index"),
    [
        ((101,), "float32", ...),
        ((3, 50), "float32", ...),
        ((3, 90), "complex128", (..., slice(None, None, -2))),
    ],
)
def test_stft_extends_signal_in_load_callback(shape, dtype, index):
    values = generate_array(shape, dtype)
    arguments = {"window": "hamming", "nperseg": 12, "noverlap": 5, "return_onesided": dtype == "float32"}
    result = treefft.stft(mock_gpu.asarray(values)[index], **arguments)[2]
    assert_matches(result.values, scipy.signal.stft(values[index], **arguments)[2])
