"""A driver for Triton's AMD back end, whose launches go to a TritonGpu."""

from __future__ import annotations

import gc
from typing import Any, Callable

import torch
import triton
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.compiler.compiler import max_shared_mem

from .. import _core
from . import benchmark
from .session import TritonGpu, Variant
from .signatures import kernel_operands

LANES = 64
SIMDS = 4
_COMPILER_OPTIONS = ("num_warps", "num_stages", "waves_per_eu", "matrix_instr_nonkdim", "kpack")


class Code:
    """A compiled kernel. It is loaded for whichever GPU is active when it is launched."""

    def __init__(self, name: str, binary: bytes, lds_bytes: int) -> None:
        self._name, self._binary, self._lds_bytes = name, binary, lds_bytes
        self._loaded: tuple[TritonGpu, _core.Job] | None = None

    def job(self, gpu: TritonGpu) -> _core.Job:
        if self._loaded is None or self._loaded[0] is not gpu:
            self._loaded = gpu, gpu.load(self._name, self._binary, self._lds_bytes)
        return self._loaded[1]


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._kinds = tuple(source.signature.values())
        self._metadata = metadata
        self._parameters = getattr(getattr(source, "fn", None), "params", [])

    def _variant(self, grid: tuple[int, int, int], values: tuple[Any, ...]) -> Variant:
        named = list(zip(self._parameters, values))
        constants = [(one.name, getattr(value, "__name__", str(value))) for one, value in named if one.is_constexpr]
        constants += [(option, str(getattr(self._metadata, option, ""))) for option in _COMPILER_OPTIONS
                      if option not in dict(constants)]
        shapes = [f"{one.name}={str(value.dtype).removeprefix('torch.')}[{'x'.join(map(str, value.shape))}]"
                  for one, value in named if isinstance(value, torch.Tensor)]
        numbers = [f"{one.name}={value}" for one, value in named
                   if not one.is_constexpr and isinstance(value, (int, float))]
        return Variant(self._metadata.name, self._metadata.hash, grid, ", ".join(shapes + numbers), tuple(constants))

    def __call__(self, x: int, y: int, z: int, stream: int, code: Code, packed_metadata: Any, launch_metadata: Any,
                 enter_hook: Callable[[Any], None] | None, exit_hook: Callable[[Any], None] | None,
                 *values: Any) -> None:
        if enter_hook is not None:
            enter_hook(launch_metadata)
        if x * y * z > 0:
            gpu = triton.runtime.driver.active.gpu
            grid = (int(x), int(y), int(z))
            job = code.job(gpu).shaped(grid, LANES * self._metadata.num_warps)
            gpu.launch(job, self._variant(grid, values), kernel_operands(self._kinds, values, job.argument_count))
        if exit_hook is not None:
            exit_hook(launch_metadata)


class Driver(DriverBase):
    launcher_cls = Launcher

    def __init__(self, gpu: TritonGpu) -> None:
        self.gpu = gpu
        self.utils = self

    @classmethod
    def is_active(cls) -> bool:
        return True

    def map_python_to_cpp_type(self, kind: str) -> str:
        return str(ty_to_cpp(kind))

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self.gpu.target, LANES)

    def get_active_torch_device(self) -> Any:
        return torch.device("cpu")

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: int) -> None:
        pass

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_benchmarker(self) -> Callable[..., Any]:
        return benchmark.for_autotuner(self.gpu)

    def get_device_interface(self) -> Any:
        return torch.cuda

    def get_empty_cache_for_benchmark(self) -> Any:
        raise _core.InputError("import triton.testing's do_bench after cdnasim.triton.activate, which replaces it")

    def get_device_properties(self, device: int | None = None) -> dict[str, Any]:
        def value(key: str) -> int:
            return int(float(self.gpu.machine[key]))

        return {
            "arch": self.gpu.target,
            "warpSize": LANES,
            "max_shared_mem": value("lds.size"),
            "max_num_regs": 65536,  # As HIP reports it, which is half of what a CU has.
            "max_threads_per_sm": SIMDS * value("cu.wave_slots") * LANES,
            "multiprocessor_count": value("device.xcds") * value("device.cus_per_xcd") // value("partition.compute"),
            "sm_clock_rate": 1000 * value("clock.peak_mhz"),
            # Triton takes the bandwidth to be twice the clock in kHz times the width in bits.
            "mem_bus_width": 8192,
            "mem_clock_rate": value("hbm.peak_gb_per_s") * 10**6 * 8 // (2 * 8192),
        }

    def load_binary(self, name: str, binary: bytes, lds_bytes: int, device: int) -> tuple[Code, Code, int, int, int]:
        code = Code(name, binary, lds_bytes)
        job = code.job(self.gpu)
        return code, code, job.vgprs, job.scratch_bytes // 4, job.max_threads


def install(gpu: TritonGpu) -> None:
    triton.runtime.driver.set_active(Driver(gpu))
    # Triton remembers what it compiled and chose by the device's number, which is the same for every GPU.
    max_shared_mem.cache_clear()
    for thing in gc.get_objects():
        if issubclass(type(thing), triton.runtime.JITFunction):
            thing.device_caches.clear()
        elif issubclass(type(thing), triton.runtime.Autotuner):
            thing.cache.clear()
            vars(thing).pop("do_bench", None)
