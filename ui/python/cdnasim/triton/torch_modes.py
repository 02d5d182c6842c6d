"""Watches what PyTorch does with stale tensors: a benchmark's operations are deferred too, and others get values."""

from __future__ import annotations

import contextlib
import threading
from typing import Any, Iterator

import torch
from torch.utils import _pytree
from torch.utils._python_dispatch import TorchDispatchMode

from .deferred import LEDGER, Tensors, unwatched

# These read a tensor without an operation that PyTorch dispatches.
_HOST_READS = {"tolist", "numpy", "__array__", "__dlpack__", "__format__", "__reduce_ex__", "__repr__"}
_WITHOUT_DATA = {
    "__get__", "__set__", "__hash__", "__len__", "dim", "element_size", "is_contiguous", "is_floating_point",
    "nelement", "numel", "requires_grad_", "size", "storage_offset", "stride",
    "empty_like", "full_like", "ones_like", "rand_like", "randn_like", "zeros_like",
    "new_empty", "new_empty_strided", "new_full", "new_ones", "new_zeros"}
_NOT_REPEATABLE = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape, torch.Tag.nondeterministic_seeded,
                   torch.Tag.inplace_view}


def _tensors_in(values: Any) -> Tensors:
    return {index: leaf for index, leaf in enumerate(_pytree.tree_leaves(values)) if isinstance(leaf, torch.Tensor)}


def _written_by(operation: Any, values: Any, named: Any) -> list[Any]:
    given = [values[index] if index < len(values) else named.get(argument.name)
             for index, argument in enumerate(operation._schema.arguments)
             if argument.alias_info is not None and argument.alias_info.is_write]
    return list(_tensors_in(given).values())


def _deferred(operation: Any, values: Any, named: Any) -> Any:
    """Runs it on stale data for its results' shapes, and leaves it to be repeated."""
    leaves, structure = _pytree.tree_flatten((values, named))
    others = [None if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves]
    first_result = len(leaves)

    def repeat(copies: Tensors) -> None:
        values, named = _pytree.tree_unflatten([copies.get(*entry) for entry in enumerate(others)], structure)
        for index, result in _tensors_in(operation(*values, **named)).items():
            if first_result + index in copies:
                copies[first_result + index].copy_(result)

    tensors = _tensors_in(leaves)
    step = LEDGER.draft(repeat, tensors, _written_by(operation, values, named))
    results = operation(*values, **named)
    known = {tensor.untyped_storage() for tensor in tensors.values()}
    for index, result in _tensors_in(results).items():
        if result.untyped_storage() not in known:
            step.add(first_result + index, result, torch.UntypedStorage(result.untyped_storage().nbytes()), True)
    LEDGER.defer(step)
    return results


class _Operations(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise PyTorch imports its compiler, which takes seconds.

    def __torch_dispatch__(self, operation: Any, types: Any, values: Any = (), named: Any = None) -> Any:
        named = named or {}
        if LEDGER and not operation.is_view and operation.overloadpacket.__name__ not in _WITHOUT_DATA:
            with unwatched():
                tensors = _tensors_in((values, named)).values()
                gives_tensors = all("Tensor" in str(result.type) for result in operation._schema.returns)
                if any(map(LEDGER.is_stale, tensors)) and gives_tensors and _NOT_REPEATABLE.isdisjoint(operation.tags):
                    with contextlib.suppress(RuntimeError, IndexError):  # Stale data may be a bad index.
                        return _deferred(operation, values, named)
                LEDGER.settle(tensors)
        return operation(*values, **named)


class _Functions(torch.overrides.TorchFunctionMode):
    """Stays in force on its thread from the first benchmark on."""

    benchmarks = 0

    def __torch_function__(self, function: Any, types: Any, values: Any = (), named: Any = None) -> Any:
        name = getattr(function, "__name__", "")
        if LEDGER and (name in _HOST_READS or not (self.benchmarks or name in _WITHOUT_DATA)):
            with unwatched():
                # Autograd reads the tensors that it has saved, and adds to gradients.
                LEDGER.settle(None if name in ("backward", "grad") else _tensors_in((values, named)).values())
        return function(*values, **(named or {}))


_of_thread = threading.local()


@contextlib.contextmanager
def deferring() -> Iterator[None]:
    if not hasattr(_of_thread, "functions"):
        _of_thread.functions = _Functions().__enter__()
    _of_thread.functions.benchmarks += 1
    try:
        with _Operations():
            yield
    finally:
        _of_thread.functions.benchmarks -= 1
        with unwatched():
            LEDGER.tidy()
