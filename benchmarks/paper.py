"""One run of the scenario `paper`, against the same algorithm as a plain NumPy loop over the tasks.

Neither side fits the model of the workers' accuracies that a report shows. `paper/command` includes it.
"""

from functools import partial

from benchmarks import LABELSURE, Case

POLICIES = "ccb-ns", "ccb-se", "ccb-s"


def cases(quick):
    tasks = 200 if quick else 10_000
    for policy in POLICIES:
        yield Case(
            f"paper/{policy}",
            partial(ours, policy, tasks),
            partial(plain, policy, tasks),
            "plain per-task NumPy loop",
            time=0.1,
            aim="under a second",
            repeats=3,
        )
    for policy in "ccb-ns", "ccb-s":
        yield Case(f"paper/exact-solver/{policy}", partial(ours, policy, tasks, "exact"), aim="seconds")
    yield Case("paper/command", [*LABELSURE, "simulate", "paper", "--runs", "5", "--tasks", str(tasks)])


def ours(policy, tasks, solver="greedy"):
    from labelsure.experiments.scenario import Scenario
    from labelsure.experiments.simulate import simulate

    learning = Scenario.load("paper").learning.model_dump() | {"solver": solver}

    def work(tasks):
        study = simulate(Scenario.load("paper", tasks=tasks, learning=learning), [policy], seed=0, estimate=False)
        run = study.series[0].runs[0]
        return {"cost": run.cost, "explored": run.figures["exploration_tasks"]}

    work(20)
    return partial(work, tasks)


def plain(policy, tasks):
    from benchmarks.plain_ccb import run
    from labelsure.experiments.population import Population
    from labelsure.experiments.scenario import Scenario

    workers = Population(Scenario.load("paper", tasks=tasks), (0, 0))
    return partial(run, policy, workers.qualities, workers.costs, tasks, max_error=0.1, margin=0.05)
