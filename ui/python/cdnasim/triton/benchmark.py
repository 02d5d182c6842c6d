"""Predicted times in place of Triton's measurements. One call of the function stands for all the repeats."""

from __future__ import annotations

import collections
import functools
import math
import sys
import types
import warnings
from typing import Any, Callable, Sequence

import triton.testing

from .session import TritonGpu, Trial
from .torch_modes import deferring

_try_config = triton.runtime.Autotuner._bench


def _milliseconds(trial: Trial) -> float:
    return sum(launch.outcome.result().time_us for launch in trial.launches) / 1000 if trial.launches else math.nan


def _warn_caller(message: str) -> None:
    frame: types.FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] in ("cdnasim", "triton"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


class _PendingTimes(collections.UserList[float]):
    """The autotuner looks at the times only once it has started every configuration, so those run side by side."""

    def __init__(self, trial: Trial, count: int) -> None:
        self._trial, self._count = trial, count

    @functools.cached_property
    def data(self) -> list[float]:  # type: ignore[override]
        return [_milliseconds(self._trial)] * self._count


def for_autotuner(gpu: TritonGpu) -> Callable[..., Any]:
    def time_config(launch: Callable[[], object], quantiles: Sequence[float], **unused: Any) -> _PendingTimes:
        with gpu.trial(tunes=True) as trial:
            launch()
        return _PendingTimes(trial, len(quantiles))

    return time_config


def install(gpu: TritonGpu) -> None:
    @functools.cache
    def warn_once() -> None:
        _warn_caller("cdnasim: the time of a function that launches no Triton kernel is NaN")

    def do_bench(fn: Callable[[], object], warmup: float = 25, rep: float = 100, grad_to_none: Any = None,
                 quantiles: Sequence[float] | None = None, return_mode: str = "mean") -> float | list[float]:
        for tensor in grad_to_none or ():
            tensor.grad = None
        with gpu.trial(tunes=gpu.is_tuning) as trial, deferring():
            fn()
        time = _milliseconds(trial)
        if not trial.launches:
            warn_once()
        if quantiles is not None:
            return [time] * len(quantiles) if len(quantiles) > 1 else time
        return [time] if return_mode == "all" else time

    def do_bench_cudagraph(fn: Callable[[], object], rep: float = 20, *rest: Any, **named: Any) -> float | list[float]:
        return do_bench(fn, 0, rep, *rest, **named)

    def always_tune(tuner: Any, key: Any, configs: Any, tune: Callable[[], None]) -> bool:
        tune()
        return False

    def try_config(*given: Any, **named: Any) -> Any:
        """An autotuner may have been told to use do_bench."""
        with gpu.trial(tunes=True):
            return _try_config(*given, **named)

    triton.runtime.Autotuner._bench = try_config
    triton.testing.do_bench = do_bench
    triton.testing.do_bench_cudagraph = do_bench_cudagraph
    # A real GPU would take predicted times from Triton's cache for measured ones.
    triton.runtime.Autotuner.check_disk_cache = always_tune
