"""Packs a finished build as a wheel, with its bundled libraries: make_wheel.py BUILD VERSION FOLDER."""

import pathlib
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib

ROOT = pathlib.Path(__file__).parent.parent


def metadata(project: dict[str, object], version: str) -> str:
    lines = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {version}",
             f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}"]
    needed, extras = project["dependencies"], project["optional-dependencies"]
    assert isinstance(needed, list) and isinstance(extras, dict)
    lines += [f"Requires-Dist: {name}" for name in needed]
    for extra, names in extras.items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {name}; extra == "{extra}"' for name in names)]
    return "\n".join(lines) + "\n"


def main(build: str, version: str, folder: str) -> None:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    unneeded = shutil.ignore_patterns("__pycache__", *(
        pattern.rstrip("/") for pattern in settings["tool"]["scikit-build"]["wheel"]["exclude"]))
    with tempfile.TemporaryDirectory() as scratch:
        installed, wheel = pathlib.Path(scratch, "installed"), pathlib.Path(scratch, "wheel")
        for component, prefix in (("Unspecified", "prefix"), ("bundled", "prefix"), ("python", ".")):
            subprocess.run(["cmake", "--install", build, "--strip", "--component", component,
                            "--prefix", installed / prefix], check=True, stdout=subprocess.DEVNULL)
        for source in (installed, ROOT / "ui/python/cdnasim"):
            shutil.copytree(source, wheel / "cdnasim", ignore=unneeded, dirs_exist_ok=True)

        information = wheel / f"cdnasim-{version}.dist-info"
        information.mkdir()
        python = f"cp{sysconfig.get_config_var('py_version_nodot')}"
        tag = f"{python}-{python}-{sysconfig.get_platform().replace('-', '_')}"
        (information / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
        (information / "METADATA").write_text(metadata(settings["project"], version))
        subprocess.run([sys.executable, "-m", "wheel", "pack", wheel, "--dest-dir", folder], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
