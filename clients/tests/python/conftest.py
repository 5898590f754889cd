"""Every test with the fixture `library` runs on each array library that is installed, on the CPU and on a GPU."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck), max_examples=150
)
# For a GPU or JAX, which compile for each example: --hypothesis-profile=short
settings.register_profile("short", settings.get_profile("seeded"), max_examples=25, phases=[Phase.generate])
settings.load_profile("seeded")


@dataclasses.dataclass
class Library:
    name: str
    namespace: Any
    upload: Callable[[np.ndarray], Any]
    download: Callable[[Any], np.ndarray]


def load_library(name):
    if name == "numpy":
        return Library(name, np, np.array, np.asarray)
    module = pytest.importorskip(name.split("-")[0])
    if name == "cupy":
        return Library(name, module, module.array, module.asnumpy)
    if name == "jax":
        module.config.update("jax_enable_x64", True)
        return Library(name, module.numpy, module.numpy.array, np.asarray)
    device = name.split("-")[1]
    if device == "cuda" and not module.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return Library(name, module, lambda x: module.tensor(np.array(x), device=device), lambda x: x.numpy(force=True))


@pytest.fixture(scope="session", params=["numpy", "torch-cpu", "torch-cuda", "cupy", "jax"])
def library(request):
    return load_library(request.param)


@pytest.fixture(scope="session", params=["torch-cpu", "torch-cuda"])
def torch_library(request):
    return load_library(request.param)
