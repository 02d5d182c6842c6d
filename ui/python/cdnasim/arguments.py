"""Turns arrays, tensors and numbers into what the library takes."""

from __future__ import annotations

import sys
from typing import Any, Sequence, Union

import numpy as np

from . import _core

Argument = Union[_core.Array, _core.Scalar, int, float, str]

# By the names that NumPy, ml_dtypes and PyTorch share. An array of any other type is taken as bytes.
_TYPES = {
    "bool": "u8", "uint8": "u8", "int8": "i8", "uint16": "u16", "int16": "i16",
    "uint32": "u32", "int32": "i32", "uint64": "u64", "int64": "i64",
    "float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64",
    "float8_e4m3fn": "f8e4m3", "float8_e5m2": "f8e5m2",
    "float8_e4m3fnuz": "f8e4m3fnuz", "float8_e5m2fnuz": "f8e5m2fnuz",
}


def _from_numpy(array: np.ndarray[Any, Any], position: int) -> _core.Array:
    if array.dtype.hasobject or array.dtype.kind in "SUMm" or not array.dtype.isnative:
        raise _core.InputError(f"argument {position} has the dtype {array.dtype}, which no kernel can use")
    owner = array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    reaches = [(length - 1) * stride for length, stride in zip(owner.shape, owner.strides)]
    start = owner.ctypes.data + sum(reach for reach in reaches if reach < 0)
    size = sum(abs(reach) for reach in reaches) + owner.itemsize if owner.size else 0
    return _core.Array(start, size, array.ctypes.data, array.flags.writeable, _TYPES.get(array.dtype.name, ""))


def _from_tensor(tensor: Any, position: int) -> _core.Array:
    if tensor.device.type != "cpu" or str(tensor.layout) != "torch.strided":
        raise _core.InputError(f"argument {position} must be a dense tensor on the CPU")
    storage = tensor.untyped_storage()
    first = storage.data_ptr() + tensor.storage_offset() * tensor.element_size()
    name = str(tensor.dtype).removeprefix("torch.")
    return _core.Array(storage.data_ptr(), storage.nbytes(), first, True, _TYPES.get(name, ""))


def convert(value: Any, position: int) -> Argument:
    """The caller keeps `value` alive for as long as the result is used."""
    if isinstance(value, np.ndarray):
        return _from_numpy(value, position)
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        return _from_tensor(value, position)
    if isinstance(value, np.generic) and value.dtype.name in _TYPES:
        return _core.Scalar(_TYPES[value.dtype.name], int.from_bytes(value.tobytes(), "little"))
    if value is None:
        return _core.Scalar("u64", 0)
    if isinstance(value, int):
        if not -2**63 <= value < 2**64:
            raise _core.InputError(f"argument {position} does not fit 64 bits")
        return int(value) if value < 2**63 else _core.Scalar("u64", value)
    if isinstance(value, (float, str)):
        return value
    raise _core.InputError(f"argument {position} is a {type(value).__name__}; give an array, a tensor or a number")


def convert_all(values: Sequence[Any]) -> list[Argument]:
    if not isinstance(values, (list, tuple)):
        raise _core.InputError("args must be a list, with one entry for each of the kernel's arguments")
    return [convert(value, position) for position, value in enumerate(values, 1)]
