"""Lets a script that asks PyTorch for a GPU run unchanged: its "cuda" tensors are CPU tensors."""

from __future__ import annotations

import contextlib
import functools
import types
from typing import Any, Callable

import torch
import triton

from .deferred import unwatched
from .session import TritonGpu

_FACTORIES = """arange as_tensor asarray empty empty_like empty_strided eye full full_like linspace logspace normal ones
    ones_like rand rand_like randint randint_like randn randn_like randperm scalar_tensor set_default_device tensor
    tril_indices triu_indices zeros zeros_like""".split()
_METHODS = "new_empty new_empty_strided new_full new_ones new_tensor new_zeros clone".split()
_CAPABILITIES = {"gfx942": (9, 4), "gfx950": (9, 5)}


def _names_gpu(value: Any) -> bool:
    return isinstance(value, (str, torch.device)) and str(value).partition(":")[0] == "cuda"


def _is_on_gpu(value: Any) -> bool:
    """Known only of what was made or moved there. The results of other operations count as the host's."""
    with unwatched():
        return isinstance(value, torch.Tensor) and hasattr(value.untyped_storage(), "on_gpu")


def _asks_for_gpu(values: tuple[Any, ...], named: dict[str, Any]) -> bool:
    return isinstance(named.get("device"), int) or any(map(_names_gpu, (*values, named.get("device"))))


def _on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def redirected(*values: Any, **named: Any) -> Any:
        on_gpu = _asks_for_gpu(values, named) or ("device" not in named and any(map(_is_on_gpu, values[:1])))
        if _asks_for_gpu((), named):
            named["device"] = "cpu"
        named.pop("pin_memory", None)
        made = function(*("cpu" if _names_gpu(value) else value for value in values), **named)
        if on_gpu and isinstance(made, torch.Tensor):
            with unwatched():
                made.untyped_storage().on_gpu = True
        return made

    redirected.__qualname__ = function.__name__  # By which pickle finds it.
    return redirected


def _moving(convert: Callable[..., Any]) -> Callable[..., Any]:
    """A move between the host and a GPU makes a copy, and a script may compare the two afterwards."""
    def to(tensor: Any, *values: Any, **named: Any) -> Any:
        if values and type(values[0]) is int:
            values = ("cuda", *values[1:])
        if _asks_for_gpu(values, named):
            named["copy"] = named.get("copy") or not _is_on_gpu(tensor)
            return _on_cpu(convert)(tensor, *values, **named)
        if any(isinstance(one, str) and one == "cpu" for one in (*values, named.get("device"))):
            return convert(tensor, *values, **{**named, "copy": True})
        return _on_cpu(convert)(tensor, *values, **named)

    return to


def _autocasting(initialize: Callable[..., None]) -> Callable[..., None]:
    def on_cpu(self: Any, device_type: str, dtype: Any = None, *values: Any, **named: Any) -> None:
        if device_type == "cuda":
            device_type, dtype = "cpu", dtype or torch.float16
        initialize(self, device_type, dtype, *values, **named)

    return on_cpu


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

    def record_event(self, event: Any = None) -> Any:
        event = event or torch.cuda.Event()
        event.record()
        return event


def _event_class(gpu: TritonGpu) -> Any:
    class Event:
        """Measures the predicted time of the Triton launches between two events."""

        __init__ = synchronize = wait = _nothing

        def query(self) -> bool:
            return True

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
    torch.Tensor.to = _moving(torch.Tensor.to)
    torch.Tensor.cuda = lambda tensor, *values, **named: tensor.to("cuda")
    torch.Tensor.cpu = lambda tensor, *values, **named: tensor.to("cpu")
    torch.Tensor.record_stream = _nothing
    torch.autocast.__init__ = _autocasting(torch.autocast.__init__)
    torch.Tensor.pin_memory = lambda tensor, *values: tensor
    torch.Tensor.is_cuda = property(lambda tensor: True)
    torch.nn.functional.layer_norm = _layer_norm
    torch.version.hip = "6.4"
    # TorchScript knows none of this, so scripted functions stay Python, as with PYTORCH_JIT=0.
    torch.jit._state.disable()

    properties = _properties(gpu)
    answers = {
        "is_available": True, "is_bf16_supported": True, "device_count": 1, "current_device": 0,
        "is_current_stream_capturing": False, "get_device_name": properties.name, "get_device_properties": properties,
        "get_device_capability": (properties.major, properties.minor), "mem_get_info": (properties.total_memory,) * 2,
        "current_stream": _Stream(), "default_stream": _Stream(),
        "synchronize": None, "set_device": None, "set_stream": None, "empty_cache": None, "init": None,
        "reset_peak_memory_stats": None,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *values, answer=answer, **named: answer)
    torch.cuda.Stream = torch.cuda.stream = torch.cuda.device = _Stream
    torch.cuda.Event = _event_class(gpu)
