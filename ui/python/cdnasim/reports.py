"""What the commands return: their JSON as attributes, and their text when printed."""

from __future__ import annotations

import functools
import html
import json
import os
import pathlib
import tempfile
from typing import Any, Callable

from . import _core


class Record(dict[str, Any]):
    """A JSON object, whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Report:
    """Has the keys of its command's `--json` as attributes, and prints as the command's text."""

    def __init__(self, rendered: tuple[str, str]) -> None:
        self._given = rendered

    @property
    def _rendered(self) -> tuple[str, str]:
        return self._given

    @functools.cached_property
    def _fields(self) -> Record:
        fields: Record = json.loads(self._rendered[1], object_hook=Record)
        return fields

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        fields: dict[str, Any] = json.loads(self._rendered[1])
        return fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no '{name}'")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return self._rendered[0].rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


class CheckReport(Report):
    """What `check` found."""

    @property
    def clean(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)


class Result(Report):
    """One simulated launch."""

    def __init__(self, result: _core.Result) -> None:
        self._result = result

    # A launch's JSON lists every instruction, so it is made only when it is needed.
    @functools.cached_property
    def _rendered(self) -> tuple[str, str]:
        return self._result.rendered()

    @property
    def time_us(self) -> float:
        """The predicted time."""
        return self._result.time_us

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a trace that `cdnasim-gui` and `compare` open."""
        self._result.save(path)

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes one page of HTML, as `--report` does."""
        self._result.save_report(path)

    def __reduce__(self) -> tuple[Callable[[bytes], Result], tuple[bytes]]:
        with tempfile.TemporaryDirectory() as folder:
            file = pathlib.Path(folder, "result.cdnatrace")
            self.save(file)
            return _from_trace, (file.read_bytes(),)


def _from_trace(trace: bytes) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        file = pathlib.Path(folder, "result.cdnatrace")
        file.write_bytes(trace)
        return Result(_core.Result(file))
