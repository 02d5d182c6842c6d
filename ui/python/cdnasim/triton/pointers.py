"""Finds the tensors that a launch reaches through the numbers that `data_ptr()` gave, as a grouped GEMM does."""

from __future__ import annotations

import ctypes
import weakref
from typing import Any

import numpy as np
import torch

from .deferred import unwatched, whole
from .signatures import Operands, Pointer

_WORDS = (torch.int64, torch.uint64)
_data_ptr = torch.Tensor.data_ptr

# The storages whose addresses have been asked for, and whether each can hold more of them.
_known: weakref.WeakKeyDictionary[Any, bool] = weakref.WeakKeyDictionary()


def _noting_data_ptr(tensor: Any) -> int:
    with unwatched():
        address = int(_data_ptr(tensor))
        if address != 0:
            _known[tensor.untyped_storage()] = tensor.dtype in _WORDS
    return address


def install() -> None:
    torch.Tensor.data_ptr = _noting_data_ptr


def with_pointers(operands: Operands) -> Operands | None:
    """Takes every 64-bit integer that lies in such a storage for a pointer. None if there is none."""
    storages = sorted(_known, key=lambda storage: int(storage.data_ptr()))
    if not storages:
        return None
    starts = np.array([storage.data_ptr() for storage in storages], np.uint64)
    sizes = np.array([storage.nbytes() for storage in storages], np.uint64)

    def found_in(words: np.ndarray[Any, Any]) -> list[tuple[int, Any, int]]:
        places = np.flatnonzero((words >= starts[0]) & (words < starts[-1] + sizes[-1]))
        owners = np.searchsorted(starts, words[places], "right") - 1
        offsets = words[places] - starts[owners]
        inside = offsets < sizes[owners]
        return [(int(place), storages[owner], int(offset))
                for place, owner, offset in zip(places[inside], owners[inside], offsets[inside])]

    kinds, values = list(operands.kinds), list(operands.values)
    tables = [index for index, tensor in operands.tensors().items() if tensor.dtype in _WORDS and tensor.is_cpu]
    for index, kind in enumerate(operands.kinds):
        if kind in ("i64", "u64"):
            for _, storage, byte in found_in(np.array([int(values[index]) % 2**64], np.uint64)):
                kinds[index], values[index] = "*", whole(storage)[byte:]
                tables += [index] * _known[storage]

    targets: dict[Any, int] = {}
    pointers = []
    for table in tables:  # It grows where tables point to tables.
        for word, storage, byte in found_in(_words_of(values[table].untyped_storage())):
            if storage not in targets:
                targets[storage] = len(values)
                tables += [len(values)] * _known[storage]
                values.append(whole(storage))
            pointers.append(Pointer(table, word, targets[storage], byte))
    return Operands(tuple(kinds), tuple(values), tuple(pointers)) if pointers or kinds != [*operands.kinds] else None


def _words_of(storage: Any) -> np.ndarray[Any, Any]:
    # Tensor.numpy() would mark the storage as shared for ever.
    return np.frombuffer((ctypes.c_uint64 * (storage.nbytes() // 8)).from_address(storage.data_ptr()), np.uint64)
