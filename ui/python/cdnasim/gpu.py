"""A device whose caches and variables last from one launch to the next."""

from __future__ import annotations

import os
import threading
from typing import Any, Sequence

from . import _core
from .arguments import convert_all
from .options import DEFAULT_GPU, Options, Path, Sizes, Values, assignments, dimensions
from .reports import CheckReport, Result


class Gpu:
    """`gpu` is a product or a machine file. Launches from several threads take turns."""

    def __init__(self, gpu: Path = DEFAULT_GPU, settings: Values | None = None) -> None:
        self._device = _core.Device(os.fspath(gpu), assignments(settings))
        self._lock = threading.Lock()

    def load(self, path: Path, defines: Values | None = None) -> Module:
        """Loads any code file that `run` takes."""
        with self._lock:
            return Module(self, self._device.load(path, assignments(defines)))


class Module:
    """The kernels of one file, which share its variables. `kernel` is any unique part of a name."""

    def __init__(self, gpu: Gpu, number: int) -> None:
        self._gpu = gpu
        self._number = number

    def launch(self, kernel: str = "", *, grid: Sizes, block: Sizes, args: Sequence[Any] = (),
               dynamic_lds: int = 0) -> Result:
        """Computes every value into the arrays, and times the launch from what the caches hold."""
        with self._gpu._lock:
            job = self._bound(kernel, grid, block, args, dynamic_lds)
            return Result(self._gpu._device.simulate(job, True, Options().limits()))

    def check(self, kernel: str = "", *, grid: Sizes, block: Sizes, args: Sequence[Any] = (),
              dynamic_lds: int = 0) -> CheckReport:
        """Checks the launch, and changes neither the arrays nor the variables."""
        with self._gpu._lock:
            job = self._bound(kernel, grid, block, args, dynamic_lds)
            return CheckReport(self._gpu._device.check(job, Options().limits()).rendered(job))

    def _bound(self, kernel: str, grid: Sizes, block: Sizes, args: Sequence[Any], dynamic_lds: int) -> _core.Job:
        device = self._gpu._device
        job = device.job(self._number, kernel, dimensions("grid", grid), dimensions("block", block), dynamic_lds)
        return device.bind(job, convert_all(args), True, [])
