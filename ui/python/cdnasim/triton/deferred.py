"""The values that benchmarks have yet to compute.

A benchmark only times its launches, so what they write is stale. Each is kept, with private copies of its tensors, and
so is each PyTorch operation on a stale tensor. They run if the script ever looks at the result.
"""

from __future__ import annotations

import contextlib
import dataclasses
import weakref
from typing import Any, Callable, Iterable, Iterator

import torch

_MOST_BYTES = 4 << 30  # Of private copies. Beyond it, everything is computed.
Storage = Any
Tensors = dict[int, Any]


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """Hides the simulator's own use of tensors from PyTorch's modes."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch(), torch._C._DisableAutocast():
        yield


def whole(storage: Storage) -> Any:
    return torch.empty(0, dtype=torch.uint8, device="cpu").set_(storage)


def _placed(tensor: Any, storage: Storage) -> Callable[[], Any]:
    """Makes a tensor that lies in `storage` as `tensor` does in its own, without keeping that alive."""
    dtype, place = tensor.dtype, (tensor.storage_offset(), tensor.size(), tensor.stride())
    return lambda: torch.empty(0, dtype=dtype, device="cpu").set_(storage, *place)


@dataclasses.dataclass(eq=False)
class Step:
    run: Callable[[Tensors], object]
    tensors: dict[int, Callable[[], Any]] = dataclasses.field(default_factory=dict)
    reads: set[Storage] = dataclasses.field(default_factory=set)  # Private copies. It may read those that it writes.
    writes: dict[Storage, weakref.ref[Storage]] = dataclasses.field(default_factory=dict)  # With their originals.

    def add(self, key: int, tensor: Any, copy: Storage, writes: bool) -> None:
        self.tensors[key] = _placed(tensor, copy)
        self.reads.add(copy)
        if writes:
            self.writes[copy] = weakref.ref(tensor.untyped_storage())


class Ledger:
    """Call its methods `unwatched`."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._stale: weakref.WeakKeyDictionary[Storage, Storage] = weakref.WeakKeyDictionary()
        self._inputs: weakref.WeakKeyDictionary[Storage, weakref.ref[Storage]] = weakref.WeakKeyDictionary()

    def __bool__(self) -> bool:
        return bool(self._stale)

    def is_stale(self, tensor: Any) -> bool:
        return tensor.layout == torch.strided and tensor.untyped_storage() in self._stale

    def _copy_of_input(self, storage: Storage) -> Storage:
        """Benchmarks of one problem share their inputs."""
        copy = self._inputs[storage]() if storage in self._inputs else None
        if copy is None or not torch.equal(whole(copy), whole(storage)):
            copy = storage.clone()
            self._inputs[storage] = weakref.ref(copy)
        return copy

    def draft(self, run: Callable[[Tensors], object], tensors: Tensors, written: Iterable[Any]) -> Step:
        """Copies the tensors as they are now. `run` will be called with the copies."""
        outputs = {tensor.untyped_storage() for tensor in written}
        copies = {storage: self._stale[storage] if storage in self._stale else
                  storage.clone() if storage in outputs else self._copy_of_input(storage)
                  for storage in {tensor.untyped_storage() for tensor in tensors.values()}}
        step = Step(run)
        for key, tensor in tensors.items():
            step.add(key, tensor, copies[tensor.untyped_storage()], tensor.untyped_storage() in outputs)
        return step

    def defer(self, step: Step) -> None:
        self._steps.append(step)
        outputs = {storage: copy for copy, original in step.writes.items() if (storage := original()) is not None}
        self._stale.update(outputs)
        # NumPy shares a storage that cannot be resized, and its reads cannot be seen.
        self._compute({copy for storage, copy in outputs.items() if not storage.resizable()})

    def settle(self, tensors: Iterable[Any] | None = None) -> None:
        """Gives these tensors, or all, their values."""
        self._compute(set(self._stale.values()) if tensors is None else
                      {self._stale[tensor.untyped_storage()] for tensor in tensors if self.is_stale(tensor)})

    def tidy(self) -> None:
        """Forgets the steps whose results no tensor holds any more."""
        self._steps = self._steps_for(set(self._stale.values()), keeps_order=False)
        if sum(copy.nbytes() for copy in {copy for step in self._steps for copy in step.reads}) > _MOST_BYTES:
            self.settle()

    def _steps_for(self, needed: set[Storage], keeps_order: bool) -> list[Step]:
        """With `keeps_order`, also the steps that must read something before those overwrite it."""
        chosen: list[Step] = []
        overwritten: set[Storage] = set()
        for step in reversed(self._steps):
            if not needed.isdisjoint(step.writes) or (keeps_order and not overwritten.isdisjoint(step.reads)):
                chosen.append(step)
                needed = needed | step.reads
                overwritten.update(step.writes)
        return chosen[::-1]

    def _compute(self, copies: set[Storage]) -> None:
        if not copies:
            return
        self._steps = self._steps_for(set(self._stale.values()), keeps_order=False)
        for step in self._steps_for(copies, keeps_order=True):
            step.run({key: make() for key, make in step.tensors.items()})
            self._steps.remove(step)
        unfinished = {copy for step in self._steps for copy in step.writes}
        for storage, copy in list(self._stale.items()):
            if copy not in unfinished:
                storage.copy_(self._stale.pop(storage))


LEDGER = Ledger()
