"""Simulated texts, and a policy that shows what it is given."""

import random

import numpy as np

from labelsure import Worker
from labelsure.codes import Purpose
from labelsure.policies import Ask, Decision, Policy, Release

LABELS = ["spam", "ham"]
_WORDS = {"spam": "win prize cash free claim", "ham": "lunch meeting home later thanks"}
_COMMON = ["a", "to", "you", "the", "we", "it", "is", "now", "for"]


def messages(count):
    """Each distinct text, with its label."""
    rng, text_to_label = random.Random(0), {}
    while len(text_to_label) < count:
        label = rng.choice(LABELS)
        text_to_label[_message(rng, label)] = label
    return text_to_label


def numbered_messages(count):
    """Each ends in its number, and the even ones are spam."""
    rng = random.Random(0)
    return [f"{_message(rng, LABELS[number % 2])} {number}" for number in range(count)]


def _message(rng, label):
    return " ".join(rng.choices(_WORDS[label].split(), k=2) + rng.choices(_COMMON, k=4))


def expert_for(task_to_label):
    def answer(tasks):
        return [task_to_label[task["text"] if isinstance(task, dict) else task] for task in tasks]

    return Worker("lead", price=0.5, answer=answer)


class Watcher(Policy):
    """Leaves all to the expert."""

    name = "watcher"
    reads_content = True

    def decide(self, view):
        self.content = view.content
        return Decision()


class FirstWord(Policy):
    """Learns each first word's label from the expert, and releases the rest with no worker's answer."""

    name = "first-word"
    reads_content = True
    risk = 0.02

    def decide(self, view):
        words = np.unique([text.split()[0] for text in view.content.texts], return_inverse=True)[1]
        if not view.round:
            return Decision([Ask.expert(np.unique(words, return_index=True)[1], Purpose.PILOT)])
        known, tasks = view.expert_labels >= 0, np.flatnonzero(view.undecided)
        labels = np.zeros(words.max() + 1, np.int32)
        labels[words[known]] = view.expert_labels[known]
        return Decision(release=Release(tasks, labels[words[tasks]], risks=self.risk * (1 + tasks % 2)))
