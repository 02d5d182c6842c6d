"""From the arguments of a Triton launch to those of its compiled kernel."""

from __future__ import annotations

import dataclasses
from typing import Any, Iterator, NamedTuple

import torch

from .. import _core
from ..arguments import Argument, convert

_FLOATS = {"fp16": "f16", "bf16": "bf16", "fp32": "f32", "f32": "f32", "fp64": "f64"}


def _unwrapped(value: Any) -> Any:
    """triton.reinterpret wraps a tensor."""
    return value.base if type(value).__name__ == "TensorWrapper" else value


def _flattened(kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(kind, tuple):
        for part in zip(kind, value):
            yield from _flattened(*part)
    elif kind.startswith("tensordesc"):
        # These targets have no descriptors in hardware, so Triton passes their fields, and some of them twice.
        yield "*", _unwrapped(value.base)
        yield from (("i64", size) for size in (*value.shape, *value.strides))
        yield "i1", value.padding == "nan"
        yield from (("i32", size) for size in value.shape)
        yield from (("i64", stride) for stride in value.strides)
    elif kind != "constexpr":
        yield kind, _unwrapped(value)


def _converted(kind: str, value: Any, position: int) -> Argument:
    if kind in _FLOATS:
        return _core.Scalar(_FLOATS[kind], _core.encode(_FLOATS[kind], value))
    if not kind.startswith("*"):
        bits = max(8, int(kind[1:]))
        return _core.Scalar(f"{kind[0]}{bits}", int(value) % 2**bits)
    return convert(value, position)


class Pointer(NamedTuple):
    """A word in one tensor's storage that points into another's. Tensors go by their index in `Operands.values`."""

    table: int
    word: int
    target: int
    byte: int


@dataclasses.dataclass(frozen=True)
class Operands:
    """What a launch works on."""

    kinds: tuple[str, ...]  # Of the kernel's arguments.
    values: tuple[Any, ...]  # The arguments, and then the tensors that it reaches only through `pointers`.
    pointers: tuple[Pointer, ...] = ()

    def tensors(self) -> dict[int, Any]:
        return {index: value for index, value in enumerate(self.values) if isinstance(value, torch.Tensor)}

    def with_tensors(self, tensors: dict[int, Any]) -> Operands:
        return dataclasses.replace(self, values=tuple(tensors.get(*entry) for entry in enumerate(self.values)))

    def arguments(self) -> list[Argument]:
        return [_converted(*pair, position) for position, pair in enumerate(zip(self.kinds, self.values), 1)]

    def array(self, index: int, byte: int = 0) -> _core.Array:
        storage = self.values[index].untyped_storage()
        return _core.Array(storage.data_ptr(), storage.nbytes(), storage.data_ptr() + byte, True, "")

    def links(self) -> list[tuple[int, _core.Array]]:
        return [(self.values[table].untyped_storage().data_ptr() + 8 * word, self.array(target, byte))
                for table, word, target, byte in self.pointers]


def kernel_operands(kinds: tuple[Any, ...], values: tuple[Any, ...], count: int) -> Operands:
    """Null pointers for Triton's scratch memory follow, up to `count`."""
    if len(values) != len(kinds):
        raise _core.InputError(f"the kernel takes {len(kinds)} arguments with its constants, not {len(values)}")
    given = list(_flattened(kinds, values))
    given += [("u64", 0)] * (count - len(given))
    return Operands(tuple(kind for kind, _ in given), tuple(value for _, value in given))
