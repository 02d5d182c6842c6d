"""The commands of `cdnasim`, as functions. Their keywords are the fields of `cdnasim.options.Options`."""

from __future__ import annotations

import os
from typing import Any

from . import _core
from .arguments import convert_all
from .options import DEFAULT_GPU, Options, Path, Values, assignments
from .reports import CheckReport, Report, Result


def _on_new_device(path: Path, options: Options) -> tuple[_core.Device, _core.Job]:
    job = _core.Job(options.request(path))
    device = _core.Device(job)
    return device, job if options.args is None else device.bind(job, convert_all(options.args), True, [])


def run(input: Path, *, values: bool = False, price: bool = False, **options: Any) -> Result:
    """Simulates a launch file or a code file.

    With `values`, the arrays in `args` take what the kernel writes. With `price`, each finding's what-if is run too.
    """
    given = Options(**options)
    device, job = _on_new_device(input, given)
    if not price:
        return Result(device.simulate(job, values, given.limits()))
    # The what-ifs need the memory as it was, so the values come last.
    priced = device.price(job, device.simulate(job, False, given.limits()), given.limits())
    if values:
        device.simulate(job, True, given.limits())
    return Result(priced)


def check(input: Path, **options: Any) -> CheckReport:
    """Finds races, unset values, stray accesses and missing wait states. It changes no array."""
    given = Options(**options)
    device, job = _on_new_device(input, given)
    return CheckReport(device.check(job, given.limits()).rendered(job))


def compare(a: Result | Path, b: Result | Path, **options: Any) -> Report:
    """Says whether `b` is faster than `a`, and why. Each is a result, a trace, or a file to run with the options."""
    given = Options(**options)

    def side(name: str, source: Result | Path) -> tuple[str, _core.Result]:
        if isinstance(source, Result):
            return name, source._result
        if given.args is not None:
            return os.fspath(source), run(source, **options)._result
        return os.fspath(source), _core.compared(given.request(source), given.limits())

    return Report(_core.compare(*side("a", a), *side("b", b)))


def layout(input: Path, **options: Any) -> Report:
    """Searches for an LDS padding or swizzle without bank conflicts."""
    given = Options(**options)
    arguments = None if given.args is None else convert_all(given.args)
    return Report(_core.layout(_core.Job(given.request(input)), arguments, given.limits()))


def banks(op: str, address: str, *, active: str = "", gpu: Path = DEFAULT_GPU,
          settings: Values | None = None) -> Report:
    """Shows the bank conflicts of one LDS instruction, whose byte address is a formula of `lane`."""
    return Report(_core.banks(os.fspath(gpu), assignments(settings), op, address, active))


def inspect(input: Path, **options: Any) -> Report:
    """Lists a file's kernels with their arguments, resources and occupancy, and runs nothing."""
    return Report(_core.inspect(Options(**options).request(input)))
