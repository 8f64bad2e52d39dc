import os
import socket

import pytest
from distributed import Client, LocalCluster

from labelsure.experiments import spread as spreading
from tests.experiments.recordings import run_command, write_job


def process_id(job):
    return os.getpid()


def test_short_work_starts_no_process():
    assert set(spreading.spread(process_id, range(50))) == {os.getpid()}


def test_long_work_moves_to_other_processes(monkeypatch):
    monkeypatch.setattr(spreading, "_WORTH_A_POOL", 0)
    monkeypatch.setattr(spreading, "_cores", lambda: 2)
    first, *rest = spreading.spread(process_id, range(4))
    assert first == os.getpid()
    assert len(rest) == 3
    assert first not in rest


def test_a_process_that_dies_is_reported():
    with pytest.raises(spreading.LabelsureError, match="process died"):
        list(spreading.spread(os._exit, [1, 1], processes=2))


def test_results_are_the_same_in_one_process_in_two_and_on_a_cluster(tmp_path, capsys):
    command = [*write_job(tmp_path), "--policy", "adaptive", "--policy", "majority", "--runs", "4", "--json"]
    status, alone, _ = run_command(capsys, *command, "--processes", "1")
    assert status == 0
    assert run_command(capsys, *command, "--processes", "2")[1] == alone
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        assert run_command(capsys, *command, "--scheduler", cluster.scheduler_address)[1] == alone
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) >= 8
    assert min(executed.values()) > 0


def test_a_scheduler_that_is_not_there_is_bad_input(monkeypatch):
    monkeypatch.setattr(spreading, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(spreading.InputError, match="No Dask scheduler answers"):
            list(spreading.spread(process_id, [0], scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}"))
