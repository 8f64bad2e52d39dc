"""A report opens with its result, and explains its terms."""

from dataclasses import replace

import pytest

from labelsure.codes import Purpose
from labelsure.experiments.records import Series, Study
from labelsure.job.target import Target
from labelsure.policies import POLICIES
from labelsure.report import glossary, summary
from tests.experiments.recordings import run_command, write_job
from tests.report.studies import run_of


def series(cost, wrong, *, policy="adaptive", target=0.05, assured=True):
    runs = [replace(run_of([1, 1], [1, 1]), cost=cost, wrong=count, assured=assured) for count in wrong]
    return Series(policy, Target.of(target), runs)


def sentence(*all_series, expert_price=1):
    return summary.headline(Study("Made up", 100, 2, ["a", "b"], expert_price, all_series))


@pytest.mark.parametrize(
    ("cost", "words"), [(25, "saved 75.0%"), (0.001, "saved 99.9%"), (100, "saved nothing"), (112, "cost 12.0% more")]
)
def test_the_saving_is_stated_also_when_there_is_none(cost, words):
    assert sentence(series(cost, [0])).startswith(f"Compared with the expert alone, adaptive {words},")


def test_a_free_expert_leaves_only_the_cost_to_state():
    assert "nothing is saved: adaptive cost 3.00," in sentence(series(3, [0]), expert_price=0)


@pytest.mark.parametrize(
    ("wrong", "assured", "words"),
    [
        ([5, 0], True, "and its promise of at most 5% wrong labels held in every run."),
        ([5, 6, 0], True, "and its promise of at most 5% wrong labels held in 2 of 3 runs."),
        ([6], True, "but its promise of at most 5% wrong labels was broken in every run."),
        ([5], False, "with no promise, and kept the target of at most 5% wrong labels in every run."),
        ([5, 6, 0], False, "with no promise, and missed the target of at most 5% wrong labels in 1 of 3 runs."),
    ],
)
def test_it_is_stated_whether_the_promise_held(wrong, assured, words):
    assert sentence(series(25, wrong, assured=assured)).endswith(words)


def test_a_policy_with_a_promise_leads_with_each_of_its_targets():
    cheap = series(1, [30], policy="majority", assured=False)
    assert sentence(cheap, series(60, [3], target=0.02), series(25, [3])) == (
        "Compared with the expert alone, adaptive saved 40.0% at the 2% target and 75.0% at the 5% target, "
        "and its promise of at most 2% or 5% wrong labels held in 1 of 2 runs."
    )


def test_the_terminal_opens_with_the_result_and_marks_a_miss(tmp_path, capsys):
    _, output, _ = run_command(capsys, *write_job(tmp_path), "--policy", "majority", "--max-error", "1%", "--runs", "1")
    said = " ".join(output.split())
    assert said.startswith("Compared with the expert alone, majority saved")
    assert said.count("0 of 1, missed 1") == said.count("Estimated accuracy: ") == 1


def test_every_term_is_explained(capsys):
    terms = [*POLICIES, *(summary.words(purpose.name) for purpose in Purpose)]
    assert list(glossary.explain(terms)) == terms
    _, output, _ = run_command(capsys, "simulate", "separated", "--tasks", "200", "--runs", "1", "--seed", "1")
    rows = output.partition("Further figures")[2].partition("─\n")[2].partition("Optimal cost: ")[0].splitlines()
    assert len(rows) == 9
    for row in rows:
        assert f"\n{row.rstrip('0123456789.,e+- ')}: " in output
