import os
import pathlib
import subprocess
import sys

import cdnasim


def test_the_wheel_installs_and_works_away_from_the_build(tmp_path):
    build = pathlib.Path(os.environ["CDNASIM"]).parent.parent
    subprocess.run([sys.executable, "cmake/make_wheel.py", build, cdnasim.__version__, tmp_path], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "env"], check=True)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": ""}, "check": True}
    subprocess.run([tmp_path / "env/bin/pip", "install", "--no-index", *tmp_path.glob("*.whl")], **away)
    program = """import cdnasim
print(cdnasim.run(cdnasim.data_folder() / "kernels/copy.toml").workgroups, cdnasim.data_folder())
print(*(line.split()[-1] for line in open("/proc/self/maps") if "libtbb." in line or "libcdnasim" in line))"""
    workgroups, *paths = subprocess.check_output([tmp_path / "env/bin/python", "-c", program], text=True,
                                                 cwd=tmp_path, env=away["env"]).split()
    assert workgroups == "256"
    assert len(paths) > 2 and all(path.startswith(str(tmp_path)) for path in paths)
