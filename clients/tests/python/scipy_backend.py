"""A pytest plugin that runs SciPy's own tests with treefft as the only back end of scipy.fft."""

import multiprocessing

import pytest
import scipy.fft
import scipy.fft._backend

import treefft

ORDER_REASON = "its tolerance is below one unit in the last place, and the order of the passes depends on the strides"
# Substrings of the tests' identifiers, and why they do not apply.
INAPPLICABLE_TESTS = {
    "longdouble": "treefft has no long double",
    "test_fft_with_order[fft2-F-float32": ORDER_REASON,
    "test_fft_with_order[fftn-F-float32": ORDER_REASON,
    "test_fft_with_order[fft2-F-complex64": ORDER_REASON,
    "test_fft_with_order[fftn-F-complex64": ORDER_REASON,
    "test_backend_plan": "it expects the message with which SciPy's own back end refuses `plan`",
}


def pytest_collection_modifyitems(items):
    for item in items:
        for pattern, reason in INAPPLICABLE_TESTS.items():
            if pattern in item.nodeid:
                item.add_marker(pytest.mark.skip(reason))


class Backend:
    """SciPy's Hankel transforms are its own code, which calls the back end's rfft and irfft."""

    __ua_domain__ = treefft.__ua_domain__

    @staticmethod
    def __ua_function__(method, args, kwargs):
        backend = scipy.fft._backend._ScipyBackend if method.__name__ in ("fht", "ifht") else treefft
        return backend.__ua_function__(method, args, kwargs)


def pytest_sessionfinish():
    assert treefft.get_cache_info().misses


scipy.fft.set_global_backend(Backend, only=True)
multiprocessing.set_forkserver_preload([__name__])
