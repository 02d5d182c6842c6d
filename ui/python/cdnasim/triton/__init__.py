"""Runs Triton and Gluon kernels on a simulated GPU, with CPU tensors."""

from __future__ import annotations

from ..options import DEFAULT_GPU, Path, Values
from . import benchmark, driver, pointers
from .session import TritonGpu

__all__ = ["TritonGpu", "activate"]


def activate(gpu: Path = DEFAULT_GPU, *, settings: Values | None = None, check: bool = False,
             output: Path | None = None) -> TritonGpu:
    """Makes `gpu` the device of all later launches.

    With `check`, each launch is also checked. With `output`, `close` saves the launches into that folder.
    """
    device = TritonGpu(gpu, settings, check, output)
    driver.install(device)
    benchmark.install(device)
    pointers.install()
    return device
