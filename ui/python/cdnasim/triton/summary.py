"""The table that ends a script: each kernel's configurations, fastest first."""

from __future__ import annotations

import collections
import textwrap
from typing import Iterator

from .session import Launch, TritonGpu, Variant

PROBLEMS_SHOWN = 4  # For each kernel.
_Runs = dict[Variant, list[Launch]]


def _mean_us(launches: list[Launch]) -> float:
    return sum(launch.outcome.result().time_us for launch in launches) / len(launches)


def _row(launches: list[Launch], constants: list[str]) -> list[str]:
    result = launches[-1].outcome.result()
    lds_cycles = result.counters.get("SQ_LDS_IDX_ACTIVE", 0)
    conflicts = f"{result.counters['SQ_LDS_BANK_CONFLICT'] / lds_cycles:.0%}" if lds_cycles else "-"
    calls = sum(not launch.is_trial for launch in launches)
    return [*constants, str(calls), f"{_mean_us(launches):,.2f}", str(result.waves_per_simd), conflicts,
            result.brief_limiter]


def _table(runs: _Runs) -> Iterator[str]:
    first = next(iter(runs))
    differing = [name for name, value in first.constants if any(dict(one.constants).get(name) != value for one in runs)]
    shared = ", ".join(f"{name}={value}" for name, value in first.constants if name not in differing)
    for text in filter(None, (f"{first.kernel}({first.problem})", shared)):
        yield textwrap.fill(text, 100, subsequent_indent="    ")
    rows = [[*differing, "calls", "time, us", "waves/SIMD", "conflicts", "limiter"]]
    for variant in sorted(runs, key=lambda one: _mean_us(runs[one])):
        rows.append(_row(runs[variant], [dict(variant.constants).get(name, "") for name in differing]))
    widths = [max(map(len, column)) for column in zip(*rows)]
    for *cells, limiter in rows:
        yield "  " + "  ".join([*map(str.rjust, cells, widths), limiter])


def summary(gpu: TritonGpu) -> str:
    """A configuration with no calls was only benchmarked."""
    kernels: dict[str, dict[str, _Runs]] = collections.defaultdict(lambda: collections.defaultdict(dict))
    for launch in gpu.completed():
        kernels[launch.variant.kernel][launch.variant.problem].setdefault(launch.variant, []).append(launch)
    if not kernels:
        return f"cdnasim on {gpu.name}: no Triton kernel was launched"
    lines = [f"cdnasim on {gpu.name}: predicted times, with cold caches"]
    for kernel, problems in kernels.items():
        longest = sorted(problems.values(), key=lambda runs: -min(map(_mean_us, runs.values())))
        for runs in longest[:PROBLEMS_SHOWN]:
            lines += ["", *_table(runs)]
        if len(longest) > PROBLEMS_SHOWN:
            lines += ["", f"{kernel} has {len(longest) - PROBLEMS_SHOWN} more sets of arguments, which take less time."]
    return "\n".join(lines)


def check_summary(gpu: TritonGpu) -> str:
    """The reports of the launches that have findings, each set of findings once."""
    reports = {(report.kernel, str([(one.kind, one.lines) for one in report.findings])): report
               for report in reversed(gpu.checks) if any(one.severity != "advice" for one in report.findings)}
    failed = sum(not report.clean for report in gpu.checks)
    verdict = f"errors in {failed}" if failed else "no error found"
    return "\n\n".join([*map(str, reversed(reports.values())), f"Launches checked: {len(gpu.checks)}; {verdict}."])
