import json

import numpy as np
import pytest
from distributed import LocalCluster

from labelsure.experiments.population import Population
from labelsure.experiments.scenario import BUILT_IN, Scenario
from labelsure.experiments.simulate import simulate
from tests.experiments.recordings import run_command

SMALL = "expert_price = 5\n[[workers]]\ncount = 8\nquality = 0.95\nprice = 1\n"


def runs_of(scenario, policies, runs=1, **changes):
    study = simulate(Scenario.load(scenario, **changes), policies, runs=runs, seed=0, processes=1)
    return {series.policy: series.runs for series in study.series}


def test_paper_keeps_the_target_and_ranks_the_policies(capsys):
    policies = ["--policy", "ccb-ns", "--policy", "ccb-se", "--policy", "ccb-s", "--processes", "1"]
    status, out, _ = run_command(capsys, "simulate", "paper", *policies, "--runs", "5", "--seed", "0", "--json")
    study = json.loads(out)
    assert (status, study["tasks"]) == (0, 10_000)
    for runs in zip(*(policy["runs"] for policy in study["policies"]), strict=True):
        assert runs[0]["optimal_cost"] < runs[0]["cost"] < runs[1]["cost"] < runs[2]["cost"]
        for run in runs:
            assert (run["wrong"] <= 1000, run["constraint_violations"], run["assured"]) == (True, 0, False)
            assert run["cost_regret"] == pytest.approx(run["cost"] - run["optimal_cost"])


def test_regret_grows_like_the_logarithm_of_the_tasks():
    sizes, regrets = np.array([1000, 10_000, 100_000]), []
    for tasks in sizes:
        runs = runs_of("separated", ["ccb-s"], 20, tasks=tasks)["ccb-s"]
        regrets.append(np.mean([run.figures["cost_regret"] for run in runs]))
    assert regrets == sorted(regrets)
    assert np.ptp(regrets / np.log(sizes)) < 0.3 * np.mean(regrets / np.log(sizes))


@pytest.mark.parametrize(("policy", "constraint"), [("ccb-s", "exact"), ("ccb-s", "chernoff"), ("ccb-ns", "chernoff")])
def test_exploration_ends_within_its_bound_and_with_the_best_set(policy, constraint):
    learning = Scenario.load("separated").learning.model_dump() | {"constraint": constraint}
    for run in runs_of("separated", [policy], 5, learning=learning)[policy]:
        assert 0 < run.figures["exploration_tasks"] < min(run.figures["exploration_bound"], 2000)
        assert run.figures["constraint_violations"] == 0
        assert run.regret_curve[-1] == pytest.approx(run.regret_curve[30]) == run.figures["cost_regret"]


@pytest.mark.parametrize(("scenario", "kept"), [("shared-mistakes", False), ("drift", False), ("spammers", True)])
def test_where_the_papers_own_promise_holds(scenario, kept):
    runs = runs_of(scenario, ["ccb-se", "adaptive"])
    assert (runs["ccb-se"][0].wrong <= 500) == kept
    assert (runs["ccb-se"][0].assured, runs["adaptive"][0].assured) == (False, True)


def test_trusting_the_estimates_breaks_the_constraint():
    runs = runs_of("paper", ["epsilon-greedy"], 2, tasks=2000)["epsilon-greedy"]
    assert sum(run.figures["constraint_violations"] for run in runs) > 0


def test_answers_are_independent_with_the_stated_qualities_however_they_are_asked():
    workers = Population(Scenario.load("market"), (0, 0))
    tasks, codes = np.tile(np.arange(10_000), 40), np.arange(40).repeat(10_000)
    labels, _ = workers.answerer()(tasks, codes)
    right = (labels == workers.truth[tasks]).reshape(40, -1)
    assert right.mean(axis=1) == pytest.approx(workers.qualities, abs=0.02)
    assert abs(np.corrcoef(right) - np.eye(40)).max() < 0.05
    assert (workers.answerer()(tasks[::7], codes[::7])[0] == labels[::7]).all()


def test_in_the_market_the_cost_is_all_that_is_paid_and_no_bidder_loses():
    for policy, (run,) in runs_of(
        "market", ["adaptive", "ccb-s", "ccb-se", "explore-then-auction"], tasks=3000
    ).items():
        assert run.cost == pytest.approx(run.workers.pay.sum() + 100 * run.expert_answers), policy
        assert run.workers.profit.min() >= 0, policy
        assert run.workers.profit.max() > 0, policy


def test_with_known_costs_they_are_what_is_paid():
    scenario = Scenario.load("market", tasks=2000).posted()
    workers = simulate(scenario, ["ccb-ns"], seed=0).series[0].runs[0].workers
    assert workers.pay == pytest.approx(workers.answers * Population(Scenario.load("market"), (0, 0)).costs)


def test_a_sweep_of_bids_peaks_at_the_true_cost():
    study = simulate(Scenario.load("market", tasks=2000), seed=0, processes=1, sweep_bids=True)
    assert [sweep.policy for sweep in study.sweeps] == ["adaptive", "ccb-s", "explore-then-auction"]
    for sweep in study.sweeps:
        assert sweep.profits[sweep.bids == sweep.cost] == pytest.approx(sweep.profits.max(), rel=1e-3)


def test_the_report_shows_regret_and_bids(tmp_path, capsys):
    command = ["simulate", "market", "--policy", "ccb-s", "--tasks", "1000", "--runs", "1"]
    assert run_command(capsys, *command, "--report", str(tmp_path / "a.html"))[0] == 0
    page = (tmp_path / "a.html").read_text("utf-8")
    for title in "Regret over time", "Profit against bid", "Pay and profit", "other bids would have earned":
        assert title in page


def test_an_infeasible_pool_is_reported(tmp_path, capsys):
    (tmp_path / "poor.toml").write_text(SMALL.replace("0.95", "0.55"), "utf-8-sig")
    command = ["simulate", str(tmp_path / "poor.toml"), "--policy", "ccb-s", "--runs", "2"]
    assert "ccb-s, in 2 of 2 runs. Infeasible" in run_command(capsys, *command)[1]
    assert json.loads(run_command(capsys, *command, "--json")[1])["policies"][0]["runs"][0]["remark"]


def test_results_are_the_same_in_one_process_and_on_a_cluster(capsys):
    command = ["simulate", "market", "--tasks", "1000", "--runs", "2", "--seed", "3", "--json", "--policy", "ccb-s"]
    status, alone, _ = run_command(capsys, *command, "--processes", "1")
    assert status == 0
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback) as cluster:
        assert run_command(capsys, *command, "--scheduler", cluster.scheduler_address)[1] == alone


def test_the_help_names_every_built_in_scenario(capsys):
    shown = "".join(run_command(capsys, "simulate", "--help")[1].split())
    assert all(name in shown for name in BUILT_IN)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (None, [], "one of: drift, market"),
        ("tasks = = 1", [], "is not TOML"),
        (SMALL + "colour = 1", [], "workers 1 colour"),
        (SMALL.replace("0.95", "95"), [], "workers 1 quality"),
        (SMALL + "cost = 1", [], "either price"),
        (SMALL.replace("price = 1", "cost = 1"), [], "give a ceiling"),
        ("max_error = 5\n" + SMALL, [], "max_error"),
        (SMALL, ["--policy", "best"], "no policy 'best'"),
        ("ceiling = 2\n" + SMALL.replace("price = 1", "cost = 1"), ["--policy", "ccb-ns"], "Self-resampling needs"),
    ],
)
def test_bad_input_is_named(tmp_path, capsys, text, options, message):
    if text is not None:
        (tmp_path / "s.toml").write_text(text)
    status, _, error = run_command(capsys, "simulate", str(tmp_path / "s.toml"), *options)
    assert status == 2
    assert message in error
