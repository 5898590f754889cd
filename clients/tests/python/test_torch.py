"""Gradients, and the states of a tensor that DLPack does not describe."""

import pytest
import scipy.fft
from support import assert_matches, generate_array

import treefft

torch = pytest.importorskip("torch")


def check_gradients(library, function, *arrays):
    inputs = [library.upload(x).requires_grad_() for x in arrays]
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
@pytest.mark.parametrize(("s", "norm"), [(None, None), ((7, 3), "ortho"), ((2, 6), "forward")])
def test_fourier_gradient_matches_differences(torch_library, name, s, norm):
    for dtype in ["float64"] if name in ("rfftn", "ihfftn") else ["float64", "complex128"]:
        x = generate_array((4, 2, 5), dtype)
        check_gradients(torch_library, lambda x: getattr(treefft, name)(x, s, (2, 0), norm), x)


@pytest.mark.parametrize("name", ["dctn", "idctn", "dstn", "idstn"])
@pytest.mark.parametrize("r2r_type", [1, 2, 3, 4])
@pytest.mark.parametrize("norm", [None, "ortho"])
def test_cosine_gradient_matches_differences(torch_library, name, r2r_type, norm):
    x = generate_array((4, 5), "float64")
    check_gradients(torch_library, lambda x: getattr(treefft, name)(x, r2r_type, (3, 6), norm=norm), x)


@pytest.mark.parametrize("function", [treefft.fftconvolve, treefft.correlate])
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes"),
    [((5, 6), (2, 3), None), ((3,), (8,), None), ((3, 6), (1, 4), 1), ((1, 6), (4, 2), None), ((3, 1), (1, 4), None)],
)
def test_convolution_gradient_matches_differences(torch_library, function, mode, first, second, axes):
    arrays = generate_array(first, "float64"), generate_array(second, "complex128", seed=1)
    check_gradients(torch_library, lambda in1, in2: function(in1, in2, mode, axes=axes), *arrays)


def test_transform_resolves_conjugate_and_negative_bits(torch_library):
    values = generate_array((12,), "complex128")
    x = torch_library.upload(values).conj()
    assert_matches(torch_library.download(treefft.fft(x)), scipy.fft.fft(values.conj()))
    assert_matches(torch_library.download(treefft.rfft(x.imag)), scipy.fft.rfft(-values.imag))
    with pytest.raises(ValueError, match="conjugate"):
        treefft.fft(torch_library.upload(values), out=x)


def test_call_refuses_to_drop_gradient():
    x = torch.ones(300, requires_grad=True)
    with pytest.raises(ValueError, match="this function has none"):
        treefft.stft(x)
    with pytest.raises(ValueError, match="out is given"):
        treefft.dct(x, out=torch.empty(300))
    with torch.no_grad():
        assert not treefft.dct(torch.nn.Parameter(x)).requires_grad


def test_call_refuses_mixed_libraries():
    for requires_grad in False, True:
        with pytest.raises(TypeError, match="different libraries"):
            treefft.fftconvolve(torch.ones(4, requires_grad=requires_grad), [1.0, 2.0])


def test_coordinates_are_mutable_after_inference_mode(torch_library):
    x = torch_library.upload(generate_array((60,), "float32"))
    with torch.inference_mode():
        for _ in range(2):
            treefft.welch(x, nperseg=10)
    scale = torch_library.upload(2.0).requires_grad_()
    treefft.welch(x, nperseg=10)[0].mul_(scale).sum().backward()
    assert scale.grad.item() == pytest.approx(1.5)
