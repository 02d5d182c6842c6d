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


@triton.jit
def add_one(x, ROWS: tl.constexpr, COLUMNS: tl.constexpr, SHIFT: tl.constexpr, NORMALISES: tl.constexpr):
    at = x + (tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]) * COLUMNS + tl.arange(0, COLUMNS)
    values = tl.load(at + SHIFT) + 1
    tl.store(at, values / tl.sum(values, 1)[:, None] if NORMALISES else values)


@triton.jit
def double_each(sources, destinations, last):
    at, index = tl.arange(0, 256), tl.program_id(0)
    values = 2 * tl.load(tl.load(sources + index).to(tl.pointer_type(tl.float32)) + at)
    tl.store(tl.load(destinations + index).to(tl.pointer_type(tl.float32)) + at, values)
    tl.store(last.to(tl.pointer_type(tl.float32)) + index, tl.max(values))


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


@pytest.mark.parametrize("do_bench", [None, lambda launch, **named: triton.testing.do_bench(launch, **named)])
def test_the_autotuner_ranks_by_predicted_time_and_trials_change_nothing(gpu, do_bench):
    configs = [triton.Config({"BLOCK": block}, num_warps=1) for block in (16, 512)]
    tuned = triton.autotune(configs, key=["count"], cache_results=True, do_bench=do_bench)(axpy)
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
    with pytest.warns(UserWarning, match="no Triton kernel") as warnings:
        assert all(math.isnan(triton.testing.do_bench(lambda: None)) for _ in range(3))
    assert [one.filename for one in warnings] == [__file__]


def test_what_a_benchmark_leaves_behind_has_its_values(gpu):
    x, kept = torch.ones(64), {}

    def first_call():
        table = torch.ones(64)
        axpy[(1,)](x, table, 2.0, 64, 64)
        kept["before"] = (table * 10).view(8, 8)
        table += 1
        axpy[(1,)](table, table, 1.0, 64, 64)
        kept["after"] = table

    triton.testing.do_bench(first_call)
    x += 100
    assert kept["after"].tolist() == [8] * 64
    assert (kept["before"] == 30).all()

    y, z, shared = torch.zeros(64), torch.zeros(64), torch.zeros(64).numpy()
    triton.testing.do_bench(lambda: axpy[(1,)](x, y, 1.0, 64, 64))
    triton.testing.do_bench(lambda: axpy[(1,)](y, torch.from_numpy(shared), 3.0, 64, 64))
    assert (shared == 303).all()
    triton.testing.do_bench(lambda: axpy[(1,)](x, y, 1.0, 64, 64))
    axpy[(1,)](y, z, 1.0, 64, 64)
    assert (z == 202).all()


def test_a_benchmark_computes_nothing_that_nobody_looks_at(gpu, monkeypatch):
    asked = []
    simulate = cdnasim._core.Device.simulate
    monkeypatch.setattr(cdnasim._core.Device, "simulate", lambda *given: asked.append(given[2]) or simulate(*given))
    x, y = torch.ones(64), torch.zeros(64)
    for _ in range(2):
        triton.testing.do_bench(lambda: (axpy[(1,)](x, y, 1.0, 64, 64), y.sum()))
    assert x.sum() == y.numel() and asked == [False, False]
    assert y[0] == 2 and asked[2:] == [True, True]


def test_a_kernel_reaches_tensors_through_their_addresses(tmp_path):
    gpu = cdnasim.triton.activate(check=True, output=tmp_path)
    sources, results, largest = [torch.rand(256) for _ in range(3)], torch.zeros(3, 256), torch.zeros(3)
    tables = [torch.tensor([one.data_ptr() for one in tensors]) for tensors in (sources, results)]
    for call in (lambda launch: launch(), triton.testing.do_bench):
        results.zero_()
        call(lambda: double_each[(3,)](*tables, largest.data_ptr()))
        assert torch.equal(results, 2 * torch.stack(sources)) and torch.equal(largest, results.amax(1))
    assert tables[0][0] == sources[0].data_ptr() and gpu.checks[0].clean
    gpu.close()
    assert cdnasim.run(next(tmp_path.glob("*.toml"))).time_us > 0
    with pytest.raises(cdnasim.KernelFault):
        double_each[(3,)](tables[0] + (1 << 44), tables[1], largest.data_ptr())


def test_an_integer_that_looks_like_an_address_stays_as_it_is(gpu):
    x = torch.ones(4)
    number = torch.full((64,), x.data_ptr())
    add_one[(1,)](number, 1, 64, 0, False)
    assert (number == x.data_ptr() + 1).all()


@pytest.mark.parametrize("rows, columns, warps, normalises", [(1, 128, 4, False), (1, 1, 8, False), (4, 8, 4, True)])
def test_spare_waves_do_not_make_an_update_in_place_an_error(rows, columns, warps, normalises):
    gpu = cdnasim.triton.activate(check=True)
    for shift in (0, 1):
        add_one[(4,)](torch.ones(1024), rows, columns, shift, normalises, num_warps=warps)
    assert [report.clean for report in gpu.checks] == [True, False]
    assert "never used" in str(gpu.checks[0])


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

    profile = json.loads((tmp_path / "profile.json").read_text())
    errors = {(one["kernel"], one["launch"]) for one in profile["findings"] if one["severity"] == "error"}
    assert profile["checked"] and errors == {("racy", 4)}
    launches = profile["launches"]
    assert [one["kernel"] for one in launches] == ["double"] * 3 + ["racy"]
    alone = subprocess.run([os.environ["CDNASIM"], "run", tmp_path / launches[2]["launch_file"], "--json"],
                           capture_output=True, check=True)
    assert json.loads(alone.stdout)["counters"]["SQ_INSTS"] == launches[2]["counters"]["SQ_INSTS"]


@pytest.mark.parametrize("code", examples(with_triton=True))
def test_the_manuals_examples(code, tmp_path):
    (tmp_path / "example.py").write_text(code)
    subprocess.run([sys.executable, tmp_path / "example.py"], check=True)
