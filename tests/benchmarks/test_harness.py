import subprocess
import sys

import numpy as np
from scipy.stats import binomtest

from benchmarks import Case
from benchmarks.bill.certifying import certify
from benchmarks.measure import measure


def test_every_file_of_cases_is_found_and_names_differ(pytestconfig):
    command = [sys.executable, "-m", "benchmarks", "--list", "--quick"]
    names = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True).splitlines()
    assert {"label/tasks", "startup/help"} <= set(names)
    assert len(set(names)) == len(names)


def test_peak_memory_is_the_commands_own(tmp_path):
    case = Case("memory", [sys.executable, "-c", "b'x' * 100 * 2**20"], [sys.executable, "-c", ""])
    ours, peer = (measure(__name__, case, part, True, tmp_path).megabytes for part in ("ours", "peer"))
    assert peer < 50 < 100 < ours


def test_pac_labelling_keeps_its_promise_and_uses_its_allowance():
    # The first 60% are right and the rest wrong, so 5% of errors allow 65% to be kept.
    tasks, rng = 100_000, np.random.default_rng(0)
    ranks = np.arange(tasks)
    asked = np.array([certify("pac200", ranks < 60_000, -ranks, 0.05, rng) for _ in range(200)])
    assert binomtest(int((asked < 35_000 + 200).sum()), 200, 0.05, alternative="greater").pvalue > 0.001
    assert asked.mean() < 39_000
