"""Lets a script that asks PyTorch for a GPU run unchanged: its "cuda" tensors are CPU tensors."""

from __future__ import annotations

import contextlib
import functools
import types
from typing import Any, Callable

import torch
import triton

from .session import TritonGpu

_FACTORIES = """arange as_tensor asarray empty empty_like empty_strided eye full full_like linspace logspace normal ones
    ones_like rand rand_like randint randint_like randn randn_like randperm scalar_tensor set_default_device tensor
    tril_indices triu_indices zeros zeros_like""".split()
_METHODS = "new_empty new_empty_strided new_full new_ones new_tensor new_zeros to".split()
_CAPABILITIES = {"gfx942": (9, 4), "gfx950": (9, 5)}


def _names_gpu(value: Any) -> bool:
    return isinstance(value, (str, torch.device)) and str(value).partition(":")[0] == "cuda"


def _on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def redirected(*values: Any, **named: Any) -> Any:
        if _names_gpu(named.get("device")) or isinstance(named.get("device"), int):
            named["device"] = "cpu"
        named.pop("pin_memory", None)
        return function(*("cpu" if _names_gpu(value) else value for value in values), **named)

    return redirected


def _layer_norm(input: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    """A GPU adds up the gradients in f32. A CPU uses the tensors' own type, which is too coarse for a reference."""
    wide = torch.promote_types(input.dtype, torch.float32)
    weight, bias = (None if one is None else one.to(wide) for one in (weight, bias))
    return torch.layer_norm(input.to(wide), normalized_shape, weight, bias, eps).to(input.dtype)


def _nothing(*values: Any, **named: Any) -> None:
    pass


class _Stream(contextlib.nullcontext[None]):
    """Every launch has ended when it returns, so streams have nothing to order."""

    cuda_stream = 0
    synchronize = wait_stream = wait_event = _nothing

    def __init__(self, *values: Any, **named: Any) -> None:
        super().__init__()


def _event_class(gpu: TritonGpu) -> Any:
    class Event:
        """Measures the predicted time of the Triton launches between two events."""

        __init__ = synchronize = wait = _nothing

        def record(self, stream: Any = None) -> None:
            self.at_us = gpu.now_us

        def elapsed_time(self, end: Event) -> float:
            return (end.at_us - self.at_us) / 1000

    return Event


def _properties(gpu: TritonGpu) -> types.SimpleNamespace:
    known = triton.runtime.driver.active.utils.get_device_properties(0)
    major, minor = _CAPABILITIES[gpu.target]
    return types.SimpleNamespace(
        name=f"{gpu.name} (cdnasim)", gcnArchName=gpu.target, major=major, minor=minor, warp_size=known["warpSize"],
        multi_processor_count=known["multiprocessor_count"], total_memory=int(float(gpu.machine["hbm.gib"]) * 2**30),
        max_threads_per_multi_processor=known["max_threads_per_sm"])


def install(gpu: TritonGpu) -> None:
    for owner, names in ((torch, _FACTORIES), (torch.Tensor, _METHODS)):
        for name in names:
            setattr(owner, name, _on_cpu(getattr(owner, name)))
    # A move to a GPU makes a copy, and a script may compare the two afterwards.
    move = torch.Tensor.to

    def to(tensor: Any, *values: Any, **named: Any) -> Any:
        moved = move(tensor, *values, **named)
        return moved.clone() if moved is tensor and any(map(_names_gpu, (*values, named.get("device")))) else moved

    torch.Tensor.to = to
    torch.Tensor.cuda = lambda tensor, *values, **named: tensor.clone()
    torch.Tensor.pin_memory = lambda tensor, *values: tensor
    torch.Tensor.is_cuda = property(lambda tensor: True)
    torch.nn.functional.layer_norm = _layer_norm
    torch.version.hip = "6.4"

    properties = _properties(gpu)
    answers = {
        "is_available": True, "is_bf16_supported": True, "device_count": 1, "current_device": 0,
        "is_current_stream_capturing": False, "get_device_name": properties.name, "get_device_properties": properties,
        "get_device_capability": (properties.major, properties.minor), "mem_get_info": (properties.total_memory,) * 2,
        "current_stream": _Stream(), "default_stream": _Stream(),
        "synchronize": None, "set_device": None, "set_stream": None, "empty_cache": None, "init": None,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *values, answer=answer, **named: answer)
    torch.cuda.Stream = torch.cuda.stream = torch.cuda.device = _Stream
    torch.cuda.Event = _event_class(gpu)
