"""Simulates AMD CDNA3 and CDNA4 GPUs. docs/guide/python.md in `data_folder()` is the manual."""

from . import _core
from ._core import InputError, KernelFault, data_folder
from .commands import banks, check, compare, inspect, layout, run
from .gpu import Gpu, Module
from .reports import CheckReport, Report, Result
from .sweeps import sweep

__version__ = _core.version()
__all__ = ["CheckReport", "Gpu", "InputError", "KernelFault", "Module", "Report", "Result", "banks", "check", "compare",
           "data_folder", "inspect", "layout", "run", "sweep"]
