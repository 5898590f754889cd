"""The plan cache, explicit plans, threads, and the back end of scipy.fft."""

import concurrent.futures
import pickle

import numpy as np
import pytest
import scipy.fft
from support import assert_matches, generate_array

import treefft


@pytest.fixture
def small_cache():
    size = treefft.get_cache_info().maxsize
    treefft.set_cache_size(2)
    yield
    treefft.set_cache_size(size)


@pytest.mark.usefixtures("small_cache")
def test_cache_evicts_least_recently_used_plan():
    for n in 4, 5, 4, 6, 4, 5:
        treefft.rfft(np.ones(n))
    assert treefft.get_cache_info() == (2, 4, 2, 2)
    treefft.clear_cache()
    assert treefft.get_cache_info().currsize == 0
    with pytest.raises(ValueError, match="size is -1"):
        treefft.set_cache_size(-1)


@pytest.mark.usefixtures("small_cache")
def test_cache_serves_concurrent_threads():
    arrays = [generate_array((3, 20 + index % 5), "complex128", index) for index in range(40)]
    with concurrent.futures.ThreadPoolExecutor(8) as executor:
        for x, result in zip(arrays, executor.map(treefft.fft2, arrays), strict=True):
            assert_matches(result, scipy.fft.fft2(x))


def test_plan_is_reusable_outside_cache(library):
    first, second = (generate_array((6, 10), "float32", seed) for seed in range(2))
    cache_info = treefft.get_cache_info()
    plan = treefft.Plan(treefft.rfftn, library.upload(first), axes=(1, 0), norm="ortho")
    assert_matches(library.download(plan(library.upload(second))), scipy.fft.rfftn(second, axes=(1, 0), norm="ortho"))
    assert treefft.get_cache_info() == cache_info
    assert repr(plan).startswith("CS_")
    with pytest.raises(ValueError, match="differ from the planned"):
        plan(library.upload(second[:5]))


def test_plan_takes_out_and_effort():
    x = generate_array((16,), "complex64")
    plan = treefft.Plan(treefft.fft, x, out=np.empty_like(x), effort="measure")
    expected = scipy.fft.fft(x)
    assert_matches(plan(x, out=np.empty_like(x)), expected)
    with pytest.raises(ValueError, match="effort is 'patient'"):
        treefft.Plan(treefft.fft, x, effort="patient")


def test_numpy_arrays_ignore_backend_variable(monkeypatch):
    monkeypatch.setenv("TREEFFT_BACKEND", "cuda")
    x = generate_array((14,), "complex128")
    assert_matches(treefft.Plan(treefft.fft, x)(x), scipy.fft.fft(x))


def test_function_can_be_pickled():
    assert pickle.loads(pickle.dumps(treefft.idctn)) is treefft.idctn


def test_scipy_backend_serves_or_declines():
    x = generate_array((22,), "float64")
    expected = scipy.fft.rfft(x)
    treefft.clear_cache()
    with scipy.fft.set_backend(treefft):
        assert_matches(scipy.fft.rfft(x), expected)
        assert scipy.fft.rfft(x.astype(np.longdouble)).dtype == np.clongdouble
    assert treefft.get_cache_info().currsize == 1
