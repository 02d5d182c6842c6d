"""Predicted times in place of Triton's measurements. One call of the function stands for all the repeats."""

from __future__ import annotations

import collections
import functools
import math
import warnings
from typing import Any, Callable, Sequence

import torch
import triton.testing

from .session import TritonGpu, Trial


def _milliseconds(trial: Trial) -> float:
    if not trial.launches:
        warnings.warn("cdnasim: the time of a function that launches no Triton kernel is NaN", stacklevel=3)
        return math.nan
    return sum(launch.outcome.result().time_us for launch in trial.launches) / 1000


class _PendingTimes(collections.UserList[float]):
    """The autotuner looks at the times only once it has started every configuration, so those run side by side."""

    def __init__(self, trial: Trial, count: int) -> None:
        self._trial, self._count = trial, count

    @functools.cached_property
    def data(self) -> list[float]:  # type: ignore[override]
        return [_milliseconds(self._trial)] * self._count


def for_autotuner(gpu: TritonGpu) -> Callable[..., Any]:
    def time_config(launch: Callable[[], object], quantiles: Sequence[float], **unused: Any) -> _PendingTimes:
        with gpu.trial(values=False, waits=False) as trial:
            launch()
        return _PendingTimes(trial, len(quantiles))

    return time_config


class _HostReads(torch.overrides.TorchFunctionMode):
    """Notices when a tensor's data, which a skipped launch may have had to write, can decide what Python does."""

    _READS = {"item", "tolist", "numpy", "nonzero", "unique", "equal", "allclose", "masked_select",
              "__array__", "__bool__", "__float__", "__index__", "__int__"}

    def __init__(self, trial: Trial) -> None:
        super().__init__()
        self._trial = trial
        self.seen = False

    def __torch_function__(self, function: Any, types: Any, values: Any = (), named: Any = None) -> Any:
        self.seen |= bool(self._trial.launches) and getattr(function, "__name__", "") in self._READS
        return function(*values, **(named or {}))


def _predicted(gpu: TritonGpu, function: Callable[[], object]) -> float:
    """Values are computed only if the host's or a later launch's course may depend on them."""
    with gpu.trial(values=False, waits=True) as trial, _HostReads(trial) as reads:
        try:
            function()
            if not reads.seen and not any(launch.steered for launch in trial.launches[1:]):
                return _milliseconds(trial)
        except Exception:
            if not trial.launches:
                raise
    gpu.history = [one for one in gpu.history if not any(one is other for other in trial.launches)]
    with gpu.trial(values=True, waits=True) as trial:
        function()
    return _milliseconds(trial)


def install(gpu: TritonGpu) -> None:
    def do_bench(fn: Callable[[], object], warmup: float = 25, rep: float = 100, grad_to_none: Any = None,
                 quantiles: Sequence[float] | None = None, return_mode: str = "mean") -> float | list[float]:
        time = _predicted(gpu, fn)
        if quantiles is not None:
            return [time] * len(quantiles) if len(quantiles) > 1 else time
        return [time] if return_mode == "all" else time

    def do_bench_cudagraph(fn: Callable[[], object], rep: float = 20, *rest: Any, **named: Any) -> float | list[float]:
        return do_bench(fn, 0, rep, *rest, **named)

    def always_tune(tuner: Any, key: Any, configs: Any, tune: Callable[[], None]) -> bool:
        tune()
        return False

    triton.testing.do_bench = do_bench
    triton.testing.do_bench_cudagraph = do_bench_cudagraph
    # A real GPU would take predicted times from Triton's cache for measured ones.
    triton.runtime.Autotuner.check_disk_cache = always_tune
