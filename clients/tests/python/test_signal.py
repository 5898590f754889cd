"""The functions of scipy.signal, against SciPy."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from support import FLOAT_DTYPES, assert_matches, draw_view, generate_array

import treefft

DETRENDS = [False, "constant", "linear"]
MODES = ["full", "same", "valid"]


@given(data=st.data())
def test_convolution_matches_scipy(library, data):
    rank = data.draw(st.integers(1, 3))
    mode = data.draw(st.sampled_from(MODES))
    axes = data.draw(st.none() | st.lists(st.integers(0, rank - 1), min_size=1, unique=True))
    pairs = []
    for axis in range(rank):
        n, m = data.draw(st.integers(1, 14)), data.draw(st.integers(1, 14))
        if axes and axis not in axes:
            n, m = data.draw(st.sampled_from([(n, n), (n, 1), (1, n)]))
        elif mode == "valid":
            n, m = max(n, m), min(n, m)
        pairs.append((n, m))
    shapes = data.draw(st.permutations(list(zip(*pairs, strict=True))))
    (first, in1), (second, in2) = (
        data.draw(draw_view(library, shape, data.draw(st.sampled_from(FLOAT_DTYPES)))) for shape in shapes
    )
    dtype = np.result_type(first, second)
    first, second = first.astype(np.result_type(dtype, float)), second.astype(np.result_type(dtype, float))
    if data.draw(st.booleans()):
        result = treefft.correlate(in1, in2, mode, axes=axes)
        second = np.flip(second, axes).conj()
    else:
        result = treefft.fftconvolve(in1, in2, mode, axes)
    expected = scipy.signal.fftconvolve(first, second, mode, axes)
    assert_matches(library.download(result), expected.astype(dtype), np.linalg.norm(first) * np.linalg.norm(second))


@pytest.mark.parametrize("mode", MODES)
def test_correlate_matches_direct_sum(mode):
    in1, in2 = generate_array((9, 20), "complex128"), generate_array((4, 7), "complex128", seed=1)
    assert_matches(treefft.correlate(in1, in2, mode), scipy.signal.correlate(in1, in2, mode, "direct"))


def test_fftconvolve_accepts_lists_scalars_and_empty_arrays():
    for in1, in2 in ([1, 2, 3], [4, 5]), (2.0, 3.0), ([], [1.0]):
        assert_matches(treefft.fftconvolve(in1, in2), np.asarray(scipy.signal.fftconvolve(in1, in2)))


@pytest.mark.parametrize(
    ("shapes", "arguments", "message"),
    [
        ([(3,), (3, 3)], {}, "same dimensionality"),
        ([(3,), (3,)], {"mode": "all"}, "mode is 'all'"),
        ([(3,), (3,)], {"axes": []}, "cannot be empty"),
        ([(3, 5), (4, 2)], {"mode": "valid"}, "at least as large"),
        ([(3, 5), (4, 2)], {"axes": 1}, "incompatible shapes"),
    ],
)
def test_fftconvolve_refuses_invalid_arguments(shapes, arguments, message):
    with pytest.raises(ValueError, match=message):
        treefft.fftconvolve(*map(np.ones, shapes), **arguments)


def draw_frames(data):
    nperseg = data.draw(st.integers(3, 24))
    window = data.draw(st.sampled_from(["hann", ("kaiser", 4.0), 1 + np.arange(nperseg) / 8]))
    noverlap = data.draw(st.none() | st.integers(0, nperseg - 1))
    nfft = data.draw(st.none() | st.integers(nperseg, 40))
    return {"fs": 8.0, "window": window, "nperseg": nperseg, "noverlap": noverlap, "nfft": nfft}


def draw_signal(data, library):
    """The values, the array, and the axis of time."""
    shape = data.draw(st.lists(st.integers(1, 3), max_size=2))
    axis = data.draw(st.integers(0, len(shape)))
    shape.insert(axis, data.draw(st.integers(24, 100)))
    values, x = data.draw(draw_view(library, shape, data.draw(st.sampled_from([*FLOAT_DTYPES, "int16"]))))
    return values, x, axis - data.draw(st.sampled_from([0, len(shape)]))


def assert_all_match(library, results, expected_results, magnitude=1):
    for result, expected in zip(results, expected_results, strict=True):
        assert_matches(library.download(result), expected, max(magnitude, 1))


@given(data=st.data())
def test_stft_matches_scipy(library, data):
    values, x, axis = draw_signal(data, library)
    arguments = draw_frames(data) | {
        "axis": axis,
        "return_onesided": not np.iscomplexobj(values) and data.draw(st.booleans()),
        "boundary": data.draw(st.sampled_from(["zeros", "zeros", None, "even", "odd", "constant"])),
        "detrend": data.draw(st.sampled_from([False, False, *DETRENDS])),
        "padded": data.draw(st.booleans()),
        "scaling": data.draw(st.sampled_from(["spectrum", "psd"])),
    }
    magnitude = np.linalg.norm(scipy.signal.stft(values, **arguments | {"detrend": False})[2])
    assert_all_match(library, treefft.stft(x, **arguments), scipy.signal.stft(values, **arguments), magnitude)


def test_stft_returns_independent_coordinates(library):
    values = generate_array((2, 50), "float32")
    x, expected = library.upload(values), scipy.signal.stft(values, nperseg=8)[:2]
    results = []
    for shift in range(10):
        frequencies, times, _ = treefft.stft(x, nperseg=8)
        frequencies += shift
        times += shift
        results.append((frequencies, times))
    for shift, result in enumerate(results):
        assert_all_match(library, result, [vector + shift for vector in expected])


def test_stft_warns_as_scipy_does():
    treefft.clear_cache()
    with pytest.warns(UserWarning, match="nperseg = 256 is greater"):
        assert treefft.stft(np.ones(100))[2].shape == (51, 3)
    with pytest.warns(UserWarning, match="Input data is complex"):
        assert treefft.stft(np.ones(300, complex), boundary=None, padded=False)[2].shape == (256, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nperseg": 0}, "positive integer"),
        ({"noverlap": 256}, "noverlap must be less"),
        ({"nfft": 100}, "nfft must be greater"),
        ({"window": np.ones(5)}, "window has 5 elements; expected 256"),
        ({"window": np.ones((2, 2))}, "must be 1-D"),
        ({"window": np.ones(600), "nperseg": None}, "longer than input"),
        ({"boundary": "wrap"}, "Unknown boundary"),
        ({"scaling": "density"}, "scaling is 'density'"),
        ({"fs": 0}, "fs is 0"),
    ],
)
def test_stft_refuses_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        treefft.stft(np.ones(500), **arguments)


@given(data=st.data())
def test_welch_matches_scipy(library, data):
    values, x, axis = draw_signal(data, library)
    arguments = draw_frames(data) | {
        "axis": axis,
        "detrend": data.draw(st.sampled_from(DETRENDS)),
        "return_onesided": data.draw(st.booleans()),
        "scaling": data.draw(st.sampled_from(["density", "spectrum"])),
        "average": data.draw(st.sampled_from(["mean", "mean", "median"])),
    }
    magnitude = np.linalg.norm(scipy.signal.welch(values, **arguments | {"detrend": False})[1])
    assert_all_match(library, treefft.welch(x, **arguments), scipy.signal.welch(values, **arguments), magnitude)


@pytest.mark.filterwarnings("ignore:NOLA")
@given(data=st.data())
def test_istft_matches_scipy(library, data):
    arguments = draw_frames(data) | {
        "input_onesided": data.draw(st.booleans()),
        "boundary": data.draw(st.booleans()),
        "scaling": data.draw(st.sampled_from(["spectrum", "psd"])),
    }
    length = arguments["nfft"] or arguments["nperseg"]
    extents = [data.draw(st.integers(1, 20)), length // 2 + 1 if arguments["input_onesided"] else length]
    extents += data.draw(st.lists(st.integers(1, 3), max_size=2))
    order = data.draw(st.permutations(range(len(extents))))
    arguments |= {"time_axis": order.index(0), "freq_axis": order.index(1)}
    dtype = data.draw(st.sampled_from(FLOAT_DTYPES[2:]))
    values, spectra = data.draw(draw_view(library, [extents[axis] for axis in order], dtype))
    times, signal = map(library.download, treefft.istft(spectra, **arguments))
    expected = scipy.signal.istft(values, **arguments)[1]
    # Where a window is near zero, dividing by it magnifies the rounding errors of the whole frame.
    impulses = np.full_like(values, np.linalg.norm(values) / values.size**0.5)
    assert_matches(signal, expected, max(1, np.linalg.norm(scipy.signal.istft(impulses, **arguments)[1])))
    time_axis = arguments["time_axis"] - (arguments["freq_axis"] < arguments["time_axis"])
    np.testing.assert_array_equal(times, np.arange(expected.shape[time_axis]) / arguments["fs"])


def test_istft_inverts_stft(library):
    values = generate_array((2, 4000), "float64")
    spectra = treefft.stft(library.upload(values), nperseg=400, noverlap=300)[2]
    assert_matches(library.download(treefft.istft(spectra, noverlap=300)[1]), values)
    with pytest.warns(UserWarning, match="NOLA"):
        treefft.istft(spectra, noverlap=0)


@given(data=st.data())
def test_resample_matches_scipy(library, data):
    shape = data.draw(st.lists(st.integers(2, 12), min_size=1, max_size=3))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    values, x = data.draw(draw_view(library, shape, data.draw(st.sampled_from(FLOAT_DTYPES))))
    arguments = {
        "num": data.draw(st.integers(1, 16)),
        "t": np.arange(1.0, shape[axis] + 1),
        "axis": axis,
        "window": data.draw(st.sampled_from([None, "hamming", np.cos, 1 + np.arange(shape[axis]) / 8])),
        "domain": data.draw(st.sampled_from(["time", "time", "freq"])),
    }
    result, times = treefft.resample(x, **arguments)
    expected, expected_times = scipy.signal.resample(values, **arguments)
    dtype = np.result_type(values, np.complex64 if arguments["domain"] == "freq" else np.float32)
    assert_matches(library.download(result), expected.astype(dtype))
    assert_matches(times, expected_times)


@pytest.mark.parametrize(("old_length", "new_length"), [(60, 120), (90, 60), (63, 84), (100, 25), (50, 50)])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_resample_by_small_ratio_is_one_plan(library, old_length, new_length, dtype):
    values = generate_array((old_length, 3), dtype)
    x, window = library.upload(values), 1 + np.arange(old_length) / old_length
    plan = treefft.Plan(treefft.resample, x, num=new_length, window=window)
    assert repr(plan).count("CS_OPERATOR") == 1
    assert_matches(library.download(plan(x)), scipy.signal.resample(values, new_length, window=window).astype(dtype))
