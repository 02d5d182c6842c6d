"""Many runs side by side, on this machine's cores or on a cluster."""

from __future__ import annotations

import concurrent.futures
import os
import sys
from typing import Any, Iterable, Mapping

import numpy as np

from ._core import InputError
from .commands import run
from .options import Path
from .reports import Result


def _run_job(job: Mapping[str, Any] | Path) -> Result:
    # The executor keeps the cores busy.
    keywords: dict[str, Any] = {"threads": 1}
    keywords.update(job if isinstance(job, Mapping) else {"input": job})
    return run(**keywords)


def _writes_arrays(job: Mapping[str, Any] | Path) -> bool:
    return isinstance(job, Mapping) and bool(job.get("values")) and any(np.ndim(one) for one in job.get("args", ()))


def sweep(jobs: Iterable[Mapping[str, Any] | Path], executor: concurrent.futures.Executor | None = None, *,
          progress: bool | None = None) -> list[Result | BaseException]:
    """Runs each job, which is a file or the keywords of `run`. Returns each one's result or exception, in order.

    Without an executor, it uses a thread for each core. By default, progress shows on a terminal and in a notebook.
    """
    if executor is None:
        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            return sweep(jobs, threads, progress=progress)
    if progress is None:
        progress = sys.stderr.isatty() or "ipykernel" in sys.modules
    jobs = list(jobs)
    if not isinstance(executor, concurrent.futures.ThreadPoolExecutor) and any(map(_writes_arrays, jobs)):
        raise InputError("with values=True, arrays can be written only by threads of this process")
    futures = [executor.submit(_run_job, job) for job in jobs]
    failed = 0
    try:
        for done, future in enumerate(concurrent.futures.as_completed(futures), 1):
            failed += future.exception() is not None
            if progress:
                print(f"\rcdnasim: {done} of {len(futures)} jobs, {failed} failed",
                      end="\n" if done == len(futures) else "", file=sys.stderr, flush=True)
    finally:
        for future in futures:
            future.cancel()
    return [future.exception() or future.result() for future in futures]
