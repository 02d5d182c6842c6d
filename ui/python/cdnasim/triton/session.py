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
from ..arguments import Argument
from ..options import Options, Path, Values, assignments
from ..reports import CheckReport, Result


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
    file: str
    is_trial: bool  # Only a benchmark ran it.
    outcome: concurrent.futures.Future[_core.Result] = dataclasses.field(default_factory=concurrent.futures.Future)
    steered: bool = False  # Its data reached an address or a branch. Known only of a run without values.


@dataclasses.dataclass
class Trial:
    """One call of a function that is being benchmarked."""

    values: bool
    waits: bool  # Otherwise its launches run beside later ones.
    launches: list[Launch] = dataclasses.field(default_factory=list)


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

    @contextlib.contextmanager
    def trial(self, values: bool, waits: bool) -> Iterator[Trial]:
        self._trials.append(Trial(values, waits))
        try:
            yield self._trials[-1]
        finally:
            self._trials.pop()

    def launch(self, job: _core.Job, variant: Variant, arguments: list[Argument]) -> None:
        trial = self._trials[-1] if self._trials else None
        device = _core.Device(job)
        job = device.bind(job, arguments, False)
        if self._checks and (trial is None or trial.values):
            self.checks.append(CheckReport(device.check(job, Options().limits())))
        launch = Launch(variant, job, self._save(job, variant, arguments), trial is not None)

        def simulate(values: bool, threads: int) -> _core.Result:
            result = device.simulate(job, values, Options(threads=threads).limits())
            launch.steered = not values and device.was_steered()
            return result

        if trial is not None and not trial.waits:
            self._room.acquire()
            launch.outcome = self._pool.submit(simulate, False, 1)
            launch.outcome.add_done_callback(lambda _: self._room.release())
        else:
            launch.outcome.set_result(simulate(trial is None or trial.values, 0))
        self.history.append(launch)
        if trial is not None:
            trial.launches.append(launch)
            return
        result = launch.outcome.result()
        sys.stdout.write(result.device_output)
        self.launches.append(Result(result))
        self.now_us += result.time_us

    def _save(self, job: _core.Job, variant: Variant, arguments: list[Argument]) -> str:
        if self._recorder is None:
            return ""
        with self._saving:
            return self._recorder.save(repr(variant), job, arguments)

    def completed(self) -> list[Launch]:
        """The launches that have ended without a fault."""
        return [one for one in self.history if one.outcome.done() and one.outcome.exception() is None]

    def close(self, command: Sequence[str] = ("python",), exit_status: int = 0) -> list[str]:
        """Writes the output folder, if there is one. Returns notes on what was left out of it."""
        recorder, self._recorder = self._recorder, None
        if recorder is None:
            return []
        for launch in self.completed():
            recorder.add(launch.job, launch.outcome.result(), launch.file)
        return recorder.publish(list(command), exit_status)
