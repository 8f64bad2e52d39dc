"""Imported once by the process that forks runners, so that none of them waits for imports or compiled code."""

from importlib import import_module

from labelsure import Worker, label

for module in (
    "labelsure.live.runner.runner",
    "labelsure.workers.llm.connector",
    "alembic.command",
    "tests.live.jobs",
    "psycopg",
):
    import_module(module)


def _parity(tasks):
    return [task % 2 for task in tasks]


label(range(600), labels=[0, 1], workers=[Worker("w", 0.01, _parity)], expert=Worker("e", 1, _parity), seed=0)
