"""From the arguments of a Triton launch to those of its compiled kernel."""

from __future__ import annotations

from typing import Any, Iterator

from .. import _core
from ..arguments import Argument, convert

_FLOATS = {"fp16": "f16", "bf16": "bf16", "fp32": "f32", "f32": "f32", "fp64": "f64"}


def _flattened(kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(kind, tuple):
        for part in zip(kind, value):
            yield from _flattened(*part)
    elif kind.startswith("tensordesc"):
        # These targets have no descriptors in hardware, so Triton passes their fields, and some of them twice.
        yield "*", value.base
        yield from (("i64", size) for size in (*value.shape, *value.strides))
        yield "i1", value.padding == "nan"
        yield from (("i32", size) for size in value.shape)
        yield from (("i64", stride) for stride in value.strides)
    elif kind != "constexpr":
        yield kind, value


def _converted(kind: str, value: Any, position: int) -> Argument:
    if kind in _FLOATS:
        return _core.Scalar(_FLOATS[kind], _core.encode(_FLOATS[kind], value))
    if not kind.startswith("*"):
        bits = max(8, int(kind[1:]))
        return _core.Scalar(f"{kind[0]}{bits}", int(value) % 2**bits)
    # triton.reinterpret wraps a tensor.
    return convert(value.base if type(value).__name__ == "TensorWrapper" else value, position)


def kernel_arguments(kinds: tuple[Any, ...], values: tuple[Any, ...], count: int) -> list[Argument]:
    """Null pointers for Triton's scratch memory follow, up to `count`."""
    if len(values) != len(kinds):
        raise _core.InputError(f"the kernel takes {len(kinds)} arguments with its constants, not {len(values)}")
    given = [_converted(*pair, position) for position, pair in enumerate(_flattened(kinds, values), 1)]
    return given + [_core.Scalar("u64", 0)] * (count - len(given))
