import json
import os
import pickle
import signal
import subprocess
import threading

import numpy as np
import pytest

import cdnasim
from manual import examples

KERNELS = "tests/ui/python/kernels.hip"


def command(*words):
    return subprocess.run([os.environ["CDNASIM"], *words], capture_output=True, text=True)


def scale(*args, **options):
    return cdnasim.run(KERNELS, kernel="scale", grid=4, block=64, args=args, values=True, **options)


def floats(count=256):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize("words, call", [
    (["run", "kernels/copy.toml", "--gpu", "mi355x", "--set", "l2.always_hits=true"],
     lambda: cdnasim.run("kernels/copy.toml", gpu="mi355x", settings={"l2.always_hits": True})),
    (["check", "kernels/tutorial/step2.toml"], lambda: cdnasim.check("kernels/tutorial/step2.toml")),
    (["compare", "kernels/copy.toml", "kernels/vec_copy.toml"],
     lambda: cdnasim.compare("kernels/copy.toml", "kernels/vec_copy.toml")),
    (["banks", "--op", "ds_read_b32", "--address", "128*lane"], lambda: cdnasim.banks("ds_read_b32", "128*lane")),
    (["inspect", "kernels/copy.hip"], lambda: cdnasim.inspect("kernels/copy.hip")),
])
def test_a_function_gives_its_commands_text_and_json_and_pickles(words, call):
    report = call()
    for copy in (report, pickle.loads(pickle.dumps(report))):
        assert copy.to_dict() == json.loads(command(*words, "--json").stdout)
        assert str(copy) == command(*words).stdout.rstrip("\n")


def test_an_error_has_the_commands_message():
    with pytest.raises(cdnasim.InputError) as raised:
        cdnasim.run("kernels/copy.toml", gpu="mi3000")
    assert str(raised.value) in command("run", "kernels/copy.toml", "--gpu", "mi3000").stderr


def test_a_notebook_gets_the_report_as_text():
    assert cdnasim.Report(("a<b>", "{}"))._repr_html_() == "<pre>a&lt;b&gt;</pre>"


def test_arrays_are_written_in_place_only_with_values():
    out = np.zeros(256, np.float32)
    cdnasim.run(KERNELS, kernel="scale", grid=4, block=64, args=[out, floats(), 2, 256])
    assert not out.any()
    scale(out, floats(), 2, 256)
    assert (out == 2 * floats()).all()


def test_views_of_one_array_share_its_memory():
    data = floats(600)
    scale(data[300:], data[1:], np.float32(-1), np.int32(256))
    assert (data[300:556] == -floats(257)[1:]).all() and (data[556:] == floats(600)[556:]).all()
    scale(data, data, 0.5, 256)
    assert (data[:256] == floats() / 2).all()


def test_launches_side_by_side_write_their_own_parts_of_one_array():
    rows = np.zeros((8, 256), np.float32)
    cdnasim.sweep([dict(input=KERNELS, kernel="scale", grid=4, block=64, args=[row, floats(), 2, 256], values=True)
                   for row in rows])
    assert (rows == 2 * floats()).all()


def test_the_time_does_not_depend_on_where_the_host_keeps_an_array():
    assert len({scale(floats(), floats(), 2, 256).time_us for _ in range(3)}) == 1


@pytest.mark.parametrize("args, message", [
    ([floats(), floats(), 2], "the kernel takes 4"),
    ([floats(), floats(), 2, 256, 1], "one too many"),
    ([floats(), np.zeros(256), 2, 256], "argument 2 of scale is an array of f64, but the kernel takes f32*"),
    ([floats(), np.zeros(256, np.int32), 2, 256], "an array of i32"),
    ([floats(), np.zeros(256, object), 2, 256], "dtype object"),
    ([floats(), floats(), np.int32(2), 256], "argument 3 of scale is i32"),
    ([floats(), floats(), np.float64(2), 256], "is f64, but the kernel declares"),
    ([floats(), floats(), 2, 2.5], "argument 4 of scale is a float"),
    ([floats(), floats(), 2, 2**40], "is 1099511627776"),
    ([floats(), 1234, 2, 256], "declares 'in', a pointer"),
    ([floats(), [1.0], 2, 256], "argument 2 is a list"),
    ([np.frombuffer(bytes(1024), np.float32), floats(), 2, 256], "read-only"),
])
def test_a_wrong_argument_is_refused(args, message):
    with pytest.raises(cdnasim.InputError) as raised:
        scale(*args)
    assert message in str(raised.value)


@pytest.mark.parametrize("small", [0, 1])
def test_an_array_that_is_too_small_is_named_and_nothing_is_written(small):
    arrays = [np.ones(255 if index == small else 256, np.float32) for index in range(2)]
    with pytest.raises(cdnasim.KernelFault, match=f"past the end of the array of argument {small + 1}"):
        scale(*arrays, 2, 256)
    assert (arrays[0] == 1).all()


def test_a_gpu_keeps_its_variables_and_caches_and_sees_the_hosts_changes():
    module = cdnasim.Gpu().load(KERNELS)
    counted, out, data = np.zeros(1, np.int32), floats(), floats()
    for _ in range(3):
        module.launch("count", grid=1, block=1, args=[counted])
    assert counted[0] == 3

    def misses():
        return module.launch("scale", grid=4, block=64, args=[out, data, 2, 256]).counters["TCC_MISS"]

    assert misses() > misses()
    data[5] = 50
    misses()
    assert out[5] == 100
    assert module.check("scale", grid=4, block=64, args=[out, data, 2, 256]).clean


def test_check_and_layout_take_arrays():
    launch = dict(grid=(2, 2), block=(32, 8), args=[floats(4096), floats(4096), 64])
    assert cdnasim.check("kernels/tutorial/step2.hip", **launch).findings[0].kind == "lds_race"
    assert "no conflicts" in str(cdnasim.layout("kernels/tutorial/step3.hip", **launch))


def test_other_threads_run_meanwhile_and_ctrl_c_stops_a_launch():
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        cdnasim.run(KERNELS, kernel="spin", args=[np.zeros(1, np.int32), np.zeros(1, np.int32)],
                    max_instructions=10**15)


@pytest.mark.parametrize("code", examples(with_triton=False))
def test_the_manuals_examples(code):
    exec(code, {})


def test_a_price_is_the_gain_of_the_padded_tile(tmp_path):
    x, y = floats(1024 * 1024), np.zeros(1024 * 1024, dtype=np.float32)
    priced = cdnasim.run("kernels/transpose.toml", args=[x, y, 1024], price=True, values=True)
    gain = priced.time_us - cdnasim.run("kernels/transpose_padded.toml").time_us
    assert priced.findings[0].kind == "lds_bank_conflict"
    assert priced.findings[0].cost_us == pytest.approx(gain, rel=0.1)
    assert [buffer.argument for buffer in priced.buffers] == [0, 1]
    assert np.array_equal(y.reshape(1024, 1024), x.reshape(1024, 1024).T)
    priced.save_report(tmp_path / "page.html")
    assert "32-way bank conflict" in (tmp_path / "page.html").read_text()
