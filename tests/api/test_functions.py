"""What a worker's function may be, and what it may return."""

import asyncio
import gc
import threading
import weakref

import numpy as np
import pandas as pd
import pytest

import labelsure
from labelsure import RunError, Worker
from labelsure.policies import make_policy


def answers(answer, labels=("spam", "ham"), tasks=(0, 1), **options):
    result = labelsure.label(tasks, labels=labels, workers=[], expert=Worker("lead", 1, answer, **options))
    return [(row.label, row.confidence) for row in result.answers]


@pytest.mark.parametrize(
    "returned",
    [
        np.array([[0.75, 0.25], [0.0, 1.0]]),
        np.array([[0.75, 0.25], [0.0, 1.0]], np.float32),
        [[0.75, 0.25], [0.0, 1.0]],
        pd.DataFrame({"ham": [0.25, 1], "spam": [0.75, 0]}),
        [{"label": "SPAM", "score": 0.75}, {"label": "ham", "score": 1}],
        [[{"label": "ham", "score": 0.25}, {"label": "spam", "score": 0.75}], [{"label": "ham", "score": 1}]],
        [{"labels": ["spam", "ham"], "scores": [0.75, 0.25]}, {"labels": ["ham", "spam"], "scores": [1, 0]}],
        [("spam", 0.75), ["ham", 1]],
    ],
)
def test_the_usual_forms_of_a_prediction_are_read(returned):
    assert answers(lambda tasks: returned) == [("spam", 0.75), ("ham", 1)]


@pytest.mark.parametrize("returned", [[(0, 1.0), (1, 0.0)], [[0, 1.0], [1, 0.0]]])
def test_a_numeric_label_with_its_confidence_is_not_a_row_of_chances(returned):
    assert answers(lambda tasks: returned, [0, 1]) == [(0, 1), (1, 0)]


def test_a_classifiers_own_order_of_classes_is_used():
    class Classifier:
        classes_ = np.array(["ham", "spam"])

        def predict_proba(self, tasks):
            return np.array([[0.25, 0.75], [1, 0]])

    assert answers(Classifier().predict_proba) == [("spam", 0.75), ("ham", 1)]


@pytest.mark.parametrize("returned", [[[2.5, -1.0], [0.1, 0.2]], [{"label": "LABEL_0", "score": 1}] * 2, [{}] * 2])
def test_scores_that_are_no_answer_are_refused(returned):
    with pytest.raises(RunError, match="'lead' answered"):
        answers(lambda tasks: returned)


def test_async_functions_run_together_on_one_loop_even_from_within_another():
    loops, barrier = set(), asyncio.Barrier(3)

    async def answer(tasks):
        loops.add(asyncio.get_running_loop())
        await asyncio.wait_for(barrier.wait(), 30)
        return ["spam"] * len(tasks)

    async def notebook():
        return answers(answer, tasks=range(6), batch_size=1, concurrency=3)

    assert asyncio.run(notebook()) == [("spam", None)] * 6
    assert len(loops) == 1


def test_an_async_generator_keeps_what_it_gave_before_it_failed():
    async def answer(tasks):
        yield "ham"
        raise OSError("the line went dead")

    with pytest.raises(RunError, match="the line went dead") as raised:
        answers(answer)
    assert [row.label for row in raised.value.answers] == ["ham"]


def test_a_plain_function_stays_on_the_callers_thread_beside_llms(models):
    threads = set()

    def answer(rows):
        threads.add(threading.current_thread())
        return ["spam"] * len(rows)

    models["workers"] = [*models["workers"], Worker("rule", 0, answer)]
    assert labelsure.label([f"message {i}" for i in range(500)], **models).assured
    assert threads == {threading.current_thread()}


def test_ask_calls_the_llms_and_returns_the_rest(models):
    rows = [{"id": f"r{i}", "text": f"message {i}"} for i in range(500)]
    campaign = labelsure.Campaign(rows, **models | {"expert": Worker("me", 0.5, slow=True)})
    while requests := campaign.ask():
        [(worker, tasks, _)] = requests
        campaign.tell(worker, tasks, [["spam", "ham"][int(row["task"][1:]) % 2] for row in tasks])
    assert campaign.result().assured
    assert campaign.result().workers["small"].answers == len(models.calls) > 0


@pytest.mark.parametrize("progress", [True, None])
def test_progress_shows_the_spend_only_where_it_is_wanted(capsys, progress):
    expert = Worker("lead", 1.5, lambda tasks: [0] * len(tasks))
    labelsure.label(range(20), labels=[0, 1], workers=[], expert=expert, progress=progress)
    assert ("20 of 20 tasks settled. Spent 30.00" in capsys.readouterr().err) == bool(progress)


@pytest.mark.parametrize("labels", [{"spam": 0, "ham": 1}, dict.fromkeys(["spam", "ham"])])
def test_a_dict_of_labels_need_not_hold_descriptions(labels):
    assert answers(lambda tasks: ["ham", "spam"], labels) == [("ham", None), ("spam", None)]


def test_an_llm_can_join_in_mid_job(models):
    campaign = labelsure.Campaign([f"message {i}" for i in range(500)], **models | {"workers": []})
    campaign.add_worker(*models["workers"])
    campaign.run()
    assert campaign.result().workers["small"].answers > 400


def test_a_finished_job_frees_its_router_at_once():
    policy, expert = make_policy("adaptive"), Worker("expert", 1, lambda tasks: [0] * len(tasks))
    gc.disable()
    try:
        result = labelsure.label(range(50), labels=[0, 1], workers=[], expert=expert, policy=policy)
        policy = weakref.ref(policy)
        assert result.assured
        assert policy() is None
    finally:
        gc.enable()
