"""The options that the commands share."""

from __future__ import annotations

import dataclasses
import operator
import os
from typing import Any, Mapping, Sequence, Union

from . import _core

Path = Union[str, "os.PathLike[str]"]
Sizes = Union[int, Sequence[int]]
Values = Mapping[str, object]

DEFAULT_GPU = "mi300x"


def assignments(values: Values | None) -> list[str]:
    """NAME=VALUE, with true and false as C++ and machine files spell them."""
    return [f"{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in (values or {}).items()]


def dimensions(name: str, sizes: Sizes) -> list[int]:
    listed = [operator.index(size) for size in (sizes if isinstance(sizes, Sequence) else [sizes])]
    if not 1 <= len(listed) <= 3 or not all(0 < size < 2**32 for size in listed):
        raise _core.InputError(f"{name} must be one to three sizes from 1 to {2**32 - 1}, not {sizes}")
    return listed + [1] * (3 - len(listed))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `cdnasim run`. What is given here overrides a launch file."""

    gpu: Path = ""
    settings: Values | None = None
    what_ifs: Sequence[str] = ()
    kernel: str = ""
    grid: Sizes | None = None
    block: Sizes | None = None
    dynamic_lds: int | None = None
    args: Sequence[Any] | None = None
    defines: Values | None = None
    include: Sequence[Path] = ()
    registers: Values | None = None
    trips: int | None = None
    full: bool = False
    threads: int = 0
    max_instructions: int = 0

    def request(self, path: Path) -> _core.Request:
        request = _core.Request()
        request.input = path
        request.gpu = os.fspath(self.gpu)
        request.settings = assignments(self.settings)
        request.what_ifs = [self.what_ifs] if isinstance(self.what_ifs, str) else list(self.what_ifs)
        request.kernel = self.kernel
        request.grid = None if self.grid is None else dimensions("grid", self.grid)
        request.block = None if self.block is None else dimensions("block", self.block)
        request.dynamic_lds = self.dynamic_lds
        request.defines = assignments(self.defines)
        request.registers = assignments(self.registers)
        request.trips = self.trips
        request.include_folders = [os.fspath(folder) for folder in self.include]
        return request

    def limits(self) -> _core.Limits:
        if not 0 <= self.threads <= 1024 or self.max_instructions < 0:
            raise _core.InputError("threads must be from 0 to 1024, and max_instructions must not be negative")
        return _core.Limits(self.threads, self.full, self.max_instructions)
