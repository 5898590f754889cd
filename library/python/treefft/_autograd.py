"""The PyTorch autograd function for operations that are linear in each input."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any


@functools.cache
def define_function(torch: Any) -> Any:
    class MultilinearFunction(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(function: Callable[..., Any], _: Callable[..., Any], *inputs: Any) -> Any:
            return function([x.detach() for x in inputs])

        @staticmethod
        def setup_context(context: Any, arguments: tuple[Any, ...], _: Any) -> None:
            context.function, context.compute_gradient, *inputs = arguments
            # The gradient of a linear function needs only the shape and the dtype of its input.
            if len(inputs) == 1:
                inputs = [torch.empty(inputs[0].shape, dtype=inputs[0].dtype, device="meta")]
            context.save_for_backward(*inputs)
            context.save_for_forward(*inputs)

        @staticmethod
        def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
            inputs = context.saved_tensors
            gradients: list[Any] = [None] * len(inputs)
            for index, x in enumerate(inputs):
                if context.needs_input_grad[2 + index]:
                    result = context.compute_gradient(gradient, inputs, index)
                    gradients[index] = result if x.is_complex() else result.real
            return None, None, *gradients

        @staticmethod
        def jvp(context: Any, *tangents: Any) -> Any:
            inputs = context.saved_tensors
            terms = [
                context.function([*inputs[:index], tangent, *inputs[index + 1 :]])
                for index, tangent in enumerate(tangents[2:])
            ]
            return sum(terms[1:], terms[0])

    return MultilinearFunction
