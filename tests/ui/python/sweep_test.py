import distributed
import numpy as np
import pytest

import cdnasim

JOBS = [
    "kernels/copy.toml",
    {"input": "absent.toml"},
    {"input": "kernels/copy.hip", "block": 64, "args": [np.zeros(64, np.float32), np.zeros(1, np.float32), 64]},
    {"input": "kernels/copy.toml", "gpu": "mi355x"},
]


def check(results):
    assert [type(one) for one in results] == [cdnasim.Result, cdnasim.InputError, cdnasim.KernelFault, cdnasim.Result]
    assert "absent.toml" in str(results[1])
    assert results[3].to_dict() == cdnasim.run(**JOBS[3]).to_dict()


def test_a_sweep_goes_on_past_failed_jobs_and_shows_progress(capsys):
    check(cdnasim.sweep(JOBS, progress=True))
    assert capsys.readouterr().err.endswith("4 of 4 jobs, 2 failed\n")


def test_a_sweep_runs_on_a_dask_cluster():
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client:
        check(cdnasim.sweep(JOBS, client.get_executor()))
        with pytest.raises(cdnasim.InputError, match="only by threads"):
            cdnasim.sweep([{**JOBS[2], "values": True}], client.get_executor())
