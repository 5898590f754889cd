"""Streams and graphs. These tests need a GPU."""

import pytest
import scipy.fft
import scipy.signal
from support import assert_matches, generate_array

import treefft


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return module


def test_transform_runs_on_current_torch_stream(torch):
    values = generate_array((64, 5000), "float32")
    source = torch.tensor(values, device="cuda")
    x = torch.zeros_like(source)
    treefft.rfft2(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        assert_matches(treefft.rfft2(x.copy_(source)).cpu().numpy(), scipy.fft.rfft2(values))


@pytest.mark.parametrize("is_warm", [True, False])
def test_torch_graph_outlives_cache(torch, is_warm):
    signal, taps = generate_array((3, 70001), "float64"), generate_array((1, 33), "float64", seed=1)
    x = torch.zeros(signal.shape, dtype=torch.float64, device="cuda")
    kernel = torch.tensor(taps, device="cuda", requires_grad=True)

    def compute_results(x, kernel):
        y = treefft.irfft(treefft.rfft(treefft.fftconvolve(x, kernel, "same")), 70001)
        return y, torch.autograd.grad(y.square().sum(), kernel)[0]

    if is_warm:
        with torch.cuda.stream(torch.cuda.Stream()):
            compute_results(x, kernel)
        torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y, gradient = compute_results(x, kernel)
    treefft.clear_cache()
    x.copy_(torch.tensor(signal))
    graph.replay()
    expected = scipy.signal.fftconvolve(signal, taps, "same")
    assert_matches(y.detach().cpu().numpy(), expected)
    padded = scipy.signal.fftconvolve(expected, [[0] * 16 + [2] + [0] * 16])
    assert_matches(gradient.cpu().numpy(), scipy.signal.correlate(padded, signal, "valid"))


def test_torch_graph_writes_coordinates_in_each_replay(torch):
    values = generate_array((2000,), "float32")
    x = torch.tensor(values, device="cuda")
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream):
        for _ in range(2):
            treefft.stft(x)
    with torch.cuda.graph(graph, stream=stream):
        results = treefft.stft(x)
    for result in results:
        result.zero_()
    graph.replay()
    for result, expected in zip(results, scipy.signal.stft(values), strict=True):
        assert_matches(result.cpu().numpy(), expected)


def test_cupy_graph_captures_current_stream():
    cupy = pytest.importorskip("cupy")
    values = generate_array((96, 100), "float32")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros_like(cupy.asarray(values))
        out = treefft.dctn(x)
        treefft.dctn(x, out=out)
        stream.begin_capture()
        treefft.dctn(x, out=out)
        graph = stream.end_capture()
        treefft.clear_cache()
        x.set(values)
        graph.launch()
        assert_matches(out.get(), scipy.fft.dctn(values))
