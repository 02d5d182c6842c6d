"""The simulated GPU behind Triton's driver, and what it remembers of the launches."""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import os
import pathlib
import sys
import tempfile
import threading
from typing import Iterator, Sequence

from .. import _core
from ..options import Options, Path, Values, assignments
from ..reports import CheckReport, Result
from .deferred import LEDGER, Tensors, unwatched
from .pointers import with_pointers
from .signatures import Operands


@dataclasses.dataclass(frozen=True)
class Variant:
    """What tells a launch from others in the summary."""

    kernel: str
    code: str  # Triton's hash, which also tells the tensors' types apart.
    grid: tuple[int, int, int]
    problem: str  # The types and shapes of its tensors, and its numbers.
    constants: tuple[tuple[str, str], ...]


@dataclasses.dataclass
class Launch:
    variant: Variant
    job: _core.Job
    is_trial: bool  # Only a benchmark ran it.
    file: str = ""
    check: _core.Check | None = None
    outcome: concurrent.futures.Future[_core.Result] = dataclasses.field(default_factory=concurrent.futures.Future)

    @property
    def completed(self) -> bool:
        return self.outcome.done() and self.outcome.exception() is None


@dataclasses.dataclass
class Trial:
    """One call of a function that is being benchmarked."""

    tunes: bool  # It is the autotuner's, so nobody wants its values, and its launches may run beside later ones.
    launches: list[Launch] = dataclasses.field(default_factory=list)


class _Bound:
    """A new device that holds a launch's tensors."""

    def __init__(self, job: _core.Job, operands: Operands) -> None:
        self.device = _core.Device(job)
        self.job = self.device.bind(job, operands.arguments(), False, operands.links())

    def simulate(self, values: bool, threads: int = 0) -> _core.Result:
        return self.device.simulate(self.job, values, Options(threads=threads).limits())


def _resolved(job: _core.Job, operands: Operands) -> Operands:
    """An integer may look like an address by chance, so it counts as one only if the launch faults otherwise."""
    linked = with_pointers(operands)
    if linked is not None:
        try:
            _Bound(job, operands).simulate(False)
        except _core.KernelFault:
            return linked
    return operands


def _timed(job: _core.Job, operands: Operands) -> tuple[_Bound, _core.Result]:
    """Stale tensors get their values first if those can change the launch's course."""
    stale = {index: tensor for index, tensor in operands.tensors().items() if LEDGER.is_stale(tensor)}
    bound = _Bound(job, operands)
    try:
        result = bound.simulate(False)
        steering = [tensor for index, tensor in stale.items() if bound.device.use_of(operands.array(index)).steers]
        if not steering:
            return bound, result
    except _core.KernelFault:
        if not stale:
            raise
        steering = list(stale.values())
    LEDGER.settle(steering)
    return _timed(job, operands)


def _defer(bound: _Bound, operands: Operands) -> None:
    job, tensors = bound.job, operands.tensors()
    written = [tensor for index, tensor in tensors.items() if bound.device.use_of(operands.array(index)).written]
    bare = operands.with_tensors(dict.fromkeys(tensors))

    def compute(copies: Tensors) -> None:
        _Bound(job, bare.with_tensors(copies)).simulate(True)

    LEDGER.defer(LEDGER.draft(compute, tensors, written))


class TritonGpu:
    """What `activate` returns. `launches` has each launch's result, and `checks` its report from the checker."""

    def __init__(self, gpu: Path, settings: Values | None, check: bool, output: Path | None) -> None:
        self.launches: list[Result] = []
        self.checks: list[CheckReport] = []
        self.history: list[Launch] = []  # With the benchmarks' launches too.
        self.now_us = 0.0
        self.name = os.path.abspath(gpu) if os.fspath(gpu).lower().endswith(".toml") else os.fspath(gpu)
        self.machine = _core.machine_values(self.name, assignments(settings))
        self.target = _core.Device(self.name, assignments(settings)).target
        self._settings = settings
        self._checks = check
        self._recorder = None if output is None else _core.Recorder(output, self.name, assignments(settings))
        self._saving = threading.Lock()
        self._code = tempfile.TemporaryDirectory(prefix="cdnasim-")
        self._trials: list[Trial] = []
        cores = len(os.sched_getaffinity(0))
        self._pool = concurrent.futures.ThreadPoolExecutor(cores)
        # Each waiting launch holds a copy of its tensors.
        self._room = threading.Semaphore(cores + 1)

    def load(self, name: str, code: bytes, lds_bytes: int) -> _core.Job:
        file = pathlib.Path(tempfile.mkdtemp(dir=self._code.name), name[:100] + ".hsaco")
        file.write_bytes(code)
        options = Options(gpu=self.name, settings=self._settings, grid=1, block=1, dynamic_lds=lds_bytes)
        return _core.Job(options.request(file))

    @property
    def is_tuning(self) -> bool:
        return any(trial.tunes for trial in self._trials)

    @contextlib.contextmanager
    def trial(self, tunes: bool) -> Iterator[Trial]:
        self._trials.append(Trial(tunes))
        try:
            yield self._trials[-1]
        finally:
            self._trials.pop()

    def launch(self, job: _core.Job, variant: Variant, operands: Operands) -> None:
        with unwatched():
            operands = _resolved(job, operands)
            if self._trials:
                self._try(Launch(variant, job, True), operands, self._trials[-1])
            else:
                self._run(Launch(variant, job, False), operands)

    def _run(self, launch: Launch, operands: Operands) -> None:
        LEDGER.settle(operands.tensors().values())
        bound = _Bound(launch.job, operands)
        self.history.append(launch)
        if self._checks:
            launch.check = bound.device.check(bound.job, Options().limits())
            self.checks.append(CheckReport(launch.check.rendered(bound.job)))
        self._save(launch, operands)
        result = bound.simulate(True)
        launch.outcome.set_result(result)
        sys.stdout.write(result.device_output)
        self.launches.append(Result(result))
        self.now_us += result.time_us

    def _try(self, launch: Launch, operands: Operands, trial: Trial) -> None:
        if trial.tunes and not any(map(LEDGER.is_stale, operands.tensors().values())):
            bound = _Bound(launch.job, operands)
            self._room.acquire()
            launch.outcome = self._pool.submit(bound.simulate, False, 1)
            launch.outcome.add_done_callback(lambda _: self._room.release())
        else:
            bound, result = _timed(launch.job, operands)
            launch.outcome.set_result(result)
        self._save(launch, operands)
        if not trial.tunes:
            _defer(bound, operands)
        self.history.append(launch)
        trial.launches.append(launch)

    def _save(self, launch: Launch, operands: Operands) -> None:
        if self._recorder is not None:
            with self._saving:
                identity = repr(launch.variant)
                launch.file = self._recorder.save(identity, launch.job, operands.arguments(), operands.links())

    def completed(self) -> list[Launch]:
        """The launches that have ended without a fault."""
        return [one for one in self.history if one.completed]

    def close(self, command: Sequence[str] = ("python",), exit_status: int = 0) -> list[str]:
        """Writes the output folder, if there is one. Returns notes on what was left out of it."""
        recorder, self._recorder = self._recorder, None
        if recorder is None:
            return []
        for launch in self.history:
            recorder.add(launch.job, launch.outcome.result() if launch.completed else None, launch.check, launch.file)
        return recorder.publish(list(command), exit_status)
