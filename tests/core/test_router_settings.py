from dataclasses import FrozenInstanceError, fields

import numpy as np
import pytest

from labelsure import InputError
from labelsure.policies.adaptive import Adaptive, RouterSettings
from tests.core.crowds import Job, TextJob


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("release_step", 1.5),
        ("wave_growth", 1),
        ("round_trips", 2.5),
        ("round_trips", 0),
        ("caution", float("nan")),
        ("caution", "0.2"),
        ("late_band", (1, 2)),
        ("late_band", 1),
        ("expert_accuracy", (1, 0.9, 0.5)),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"{name} must be .* The default is"):
        RouterSettings(**{name: value})


def test_settings_are_frozen_and_nothing_else_is_taken_for_them():
    with pytest.raises(FrozenInstanceError):
        RouterSettings().round_trips = 3
    with pytest.raises(InputError, match="must be a RouterSettings"):
        Adaptive(settings={"round_trips": 3})


def test_fewer_round_trips_can_be_asked_for():
    job, trips = Job(5000), 0
    policy = Adaptive(settings=RouterSettings(round_trips=5, slow_waves=3))
    campaign = job.campaign(job.workers(0.9, 0.9, 0.85, slow=True), policy=policy)
    while requests := campaign.ask():
        trips += any(request.worker != "expert" for request in requests)
        for request in requests:
            job.answer(campaign, request)
    assert campaign.result().assured
    assert trips <= 5


def test_every_setting_is_used():
    used = set()

    class Watched(RouterSettings):
        def __getattribute__(self, name):
            used.add(name)
            return super().__getattribute__(name)

    settings = Watched()
    used.clear()
    for slow_expert, budget, terms in (True, None, {}), (False, 150, {}), (False, None, {"slow": True}):
        job = Job(3000, shares=[0.93, 0.04, 0.03], labels=3)
        job.expert = job.reading("expert", job.truth, price=1, slow=slow_expert)
        blind = np.where(job.rng.random(3000) < 0.7, 0, job.truth)
        workers = [job.reading(f"bidder{i}", blind, bid=0.001, tasks=range(i, 3000), **terms) for i in (1, 2, 3)]
        job.label(workers, ceiling=0.02, budget=budget, policy=Adaptive(settings))
    many_classes = Job(3000, labels=77)
    many_classes.label(many_classes.workers(0.9, 0.9), policy=Adaptive(settings))
    job = TextJob(3000)
    job.label(job.workers(0.7), embeddings=job.vectors(6), policy=Adaptive(settings))
    job.label([], policy=Adaptive(settings))
    assert {field.name for field in fields(RouterSettings)} - used == set()
