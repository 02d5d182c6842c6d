import json
import math
import os
import subprocess
import sys

import pytest

from manual import examples

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")

import triton.language as tl  # noqa: E402
from triton.experimental import gluon  # noqa: E402
from triton.experimental.gluon import language as gl  # noqa: E402

import cdnasim.triton  # noqa: E402


@triton.jit
def axpy(x, y, factor, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    product = tl.load(x + at, at < count).to(tl.float32) * factor
    tl.store(y + at, product + tl.load(y + at, at < count), at < count)


@triton.jit
def matmul(a, b, c, K: tl.constexpr, SIZE: tl.constexpr, DEPTH: tl.constexpr):
    rows, depths = tl.arange(0, SIZE), tl.arange(0, DEPTH)
    total = tl.zeros((SIZE, SIZE), tl.float32)
    for k in range(0, K, DEPTH):
        total += tl.dot(tl.load(a + rows[:, None] * K + k + depths), tl.load(b + (k + depths[:, None]) * SIZE + rows))
    tl.store(c + rows[:, None] * SIZE + rows, total)


@triton.jit
def set_trips(trips):
    tl.store(trips, 500)


@triton.jit
def loop(trips, out):
    for trip in range(tl.load(trips)):
        tl.atomic_add(out, trip)


@triton.jit
def ignore_two(first, out, second):
    tl.store(out, 7)


@gluon.jit
def fill(destination, value):
    gl.store(destination + gl.arange(0, 256, gl.BlockedLayout([1], [64], [4], [0])), value)


@pytest.fixture
def gpu():
    return cdnasim.triton.activate("mi300x")


@pytest.mark.parametrize("name", ["mi300x", "mi355x"])
def test_a_launch_computes_into_its_tensors(name):
    gpu = cdnasim.triton.activate(name)
    a, b, c = torch.randn(32, 64).bfloat16(), torch.randn(64, 32).bfloat16(), torch.zeros(32, 32)
    matmul[(1,)](a, b, c, 64, 32, 32)
    torch.testing.assert_close(c, a.float() @ b.float(), atol=1e-4, rtol=1e-4)
    assert [one.gpu for one in gpu.launches] == [name]
    assert any(one.source.startswith("triton_test.py:") for one in gpu.launches[0].instructions if one.source)


def test_fp8_views_and_one_storage_twice(gpu):
    small, data = torch.arange(8.0).to(torch.float8_e4m3fnuz), torch.ones(300)
    axpy[(1,)](small, data[1:], 2.0, 8, 64)
    assert data[:10].tolist() == [1, 1, 3, 5, 7, 9, 11, 13, 15, 1]
    axpy[(1,)](data, data, 1.0, 8, 64)
    assert data[:10].tolist() == [2, 2, 6, 10, 14, 18, 22, 26, 15, 1]


def test_empty_tensors_hide_no_other(gpu):
    out = torch.zeros(1)
    ignore_two[(1,)](torch.empty(0), out, torch.empty(0))
    assert out.item() == 7


def test_launches_whose_data_changes_their_work_are_saved_apart(tmp_path):
    gpu = cdnasim.triton.activate(output=tmp_path)
    for trips in (1, 50, 1):
        loop[(1,)](torch.tensor([trips], dtype=torch.int32), torch.zeros(1, dtype=torch.int32))
    gpu.close()
    files = [one["launch_file"] for one in json.loads((tmp_path / "profile.json").read_text())["launches"]]
    assert files[0] == files[2] != files[1]


def test_a_tensor_that_is_too_small_is_a_fault(gpu):
    with pytest.raises(cdnasim.KernelFault, match="triton_test.py:.*the array of argument 1"):
        axpy[(1,)](torch.ones(8), torch.ones(64), 1.0, 64, 64)


def test_the_autotuner_ranks_by_predicted_time_and_trials_change_nothing(gpu):
    configs = [triton.Config({"BLOCK": block}, num_warps=1) for block in (16, 512)]
    tuned = triton.autotune(configs, key=["count"], cache_results=True)(axpy)
    x, y = torch.ones(1 << 18), torch.zeros(1 << 18)
    tuned[lambda meta: (len(x) // meta["BLOCK"],)](x, y, 3.0, len(x))
    assert tuned.best_config is configs[1]
    assert (y == 3).all() and len(gpu.launches) == 1
    assert tuned.configs_timings[configs[1]][0] == pytest.approx(gpu.launches[0].time_us / 1000)


def test_a_kernel_that_does_not_fit_raises_tritons_error():
    cdnasim.triton.activate("mi300x", settings={"lds.size": 1024})
    with pytest.raises(triton.OutOfResources):
        matmul[(1,)](torch.ones(32, 64).bfloat16(), torch.ones(64, 32).bfloat16(), torch.zeros(32, 32), 64, 32, 32)


def test_do_bench_computes_the_values_that_a_later_launch_depends_on(gpu):
    def both():
        trips = torch.zeros(1, dtype=torch.int32)
        set_trips[(1,)](trips)
        loop[(1,)](trips, torch.zeros(1, dtype=torch.int32))

    both()
    assert triton.testing.do_bench(both) == pytest.approx(sum(one.time_us for one in gpu.launches) / 1000)

    def by_host():
        trips = torch.zeros(1, dtype=torch.int32)
        set_trips[(1,)](trips)
        for _ in range(trips.item() // 250):
            set_trips[(1,)](trips)

    assert triton.testing.do_bench(by_host) == pytest.approx(3 * gpu.launches[0].time_us / 1000)
    with pytest.warns(UserWarning, match="no Triton kernel"):
        assert math.isnan(triton.testing.do_bench(lambda: None))


def test_a_gluon_kernel_runs_and_keeps_its_argument_names(gpu):
    out = torch.zeros(256, dtype=torch.int32)
    compiled = fill[(1,)](out, 7)
    assert (out == 7).all()
    assert "destination" in str(cdnasim.inspect(compiled.metadata_group["fill.hsaco"]))


def test_a_script_for_a_gpu_runs_unchanged_and_is_checked_and_saved(tmp_path):
    script = [sys.executable, "-m", "cdnasim", "--check", "--output", tmp_path, "tests/ui/python/cuda_script.py"]
    ran = subprocess.run([*script, "1000"], capture_output=True, text=True)
    assert ran.returncode == 1, ran.stderr
    assert ran.stdout.startswith("doubled 1000\n")
    assert "BLOCK  calls" in ran.stdout
    assert "cuda_script.py:20" in ran.stdout and "Launches checked: 2; errors in 1." in ran.stdout

    launches = json.loads((tmp_path / "profile.json").read_text())["launches"]
    assert [one["kernel"] for one in launches] == ["double"] * 3 + ["racy"]
    alone = subprocess.run([os.environ["CDNASIM"], "run", tmp_path / launches[2]["launch_file"], "--json"],
                           capture_output=True, check=True)
    assert json.loads(alone.stdout)["counters"]["SQ_INSTS"] == launches[2]["counters"]["SQ_INSTS"]


@pytest.mark.parametrize("code", examples(with_triton=True))
def test_the_manuals_examples(code, tmp_path):
    (tmp_path / "example.py").write_text(code)
    subprocess.run([sys.executable, tmp_path / "example.py"], check=True)
