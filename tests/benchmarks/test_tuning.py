import numpy as np

from benchmarks.bill.tuning import Score, main, neighbours, tune
from labelsure.policies.adaptive import RouterSettings
from tests.benchmarks.recordings import write_case
from tests.core.crowds import Job


def test_tuning_ends_with_a_verdict_on_held_out_cases(tmp_path, capsys):
    for seed, name in enumerate(["first", "second"]):
        job = Job(500, seed=seed)
        write_case(tmp_path, name, job.truth, [job.sheet(0.93), job.sheet(0.93)])
    assert main([str(tmp_path), "wave_growth", "--runs", "2"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("| wave_growth |") == 2
    assert "| Held-out cases | second |" in printed


def test_only_a_clear_gain_that_loses_no_class_is_kept():
    rng, default = np.random.default_rng(0), RouterSettings()

    def score(settings):
        gain = 0.3 * (settings.caution > default.caution) + 0.3 * (settings.recall_margin > default.recall_margin)
        return Score(rng.normal(-gain, 0.1, (4, 10)), settings.recall_margin > default.recall_margin)

    assert tune(default, ["caution", "recall_margin", "wave_growth"], 1.3, score) == RouterSettings(caution=0.26)


def test_no_neighbour_is_out_of_range():
    tried = [settings.worker_knowledge for settings in neighbours(RouterSettings(), "worker_knowledge", 2)]
    assert tried == [(0.465, 0.5, 0.2), (0.93, 0.25, 0.2), (0.93, 0.5, 0.4), (0.93, 0.5, 0.1)]
