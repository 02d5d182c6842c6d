"""`python -m cdnasim SCRIPT.py` runs a Triton script, unchanged, on a simulated GPU."""

from __future__ import annotations

import argparse
import os
import runpy
import signal
import sys
import traceback

from . import InputError, KernelFault
from .options import DEFAULT_GPU

FINDINGS, BAD_INPUT, FAULT = 1, 2, 3


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m cdnasim", description="Run a Triton script on a simulated GPU.")
    parser.add_argument("--gpu", default=DEFAULT_GPU, help="a product or a machine file; %(default)s by default")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a machine value")
    parser.add_argument("--check", action="store_true", help="look for races in every launch")
    parser.add_argument("--output", metavar="DIR", help="save profile.json, and each distinct launch as a launch file")
    parser.add_argument("script", metavar="SCRIPT.py")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGS")
    return parser


def _run_script(script: str) -> int:
    """Returns the exit status."""
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        sys.stdout.write(getattr(error, "device_output", ""))
        traceback.print_exception(type(error), error, frames)
        return FAULT if isinstance(error, KernelFault) else BAD_INPUT if isinstance(error, InputError) else 1
    return 0


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if not os.path.isfile(options.script):
        parser.error(f"{options.script}: no such file")
    try:
        from .triton import activate, summary, torch_cuda
        settings = dict(text.partition("=")[::2] for text in options.set)
        gpu = activate(options.gpu, settings=settings, check=options.check, output=options.output)
    except ImportError as error:
        parser.error(f"{error}; this needs Triton 3.6 and PyTorch: pip install 'cdnasim[triton]'")
    except InputError as error:
        parser.error(str(error))
    torch_cuda.install(gpu)

    command = [options.script, *options.arguments]
    sys.argv = command.copy()
    sys.path[0] = os.path.dirname(os.path.abspath(options.script))
    status = _run_script(options.script)
    print("\n" + summary.summary(gpu))
    if options.check:
        print("\n" + summary.check_summary(gpu))
    for note in gpu.close(command, status):
        print(note)
    return status or (0 if all(report.clean for report in gpu.checks) else FINDINGS)


if __name__ == "__main__":
    sys.exit(main())
