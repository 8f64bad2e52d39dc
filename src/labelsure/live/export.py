"""What a campaign in a folder has delivered, as tables."""

from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure import tables
from labelsure.codes import EXPERT
from labelsure.live.campaign import LiveCampaign
from labelsure.live.config.tasks_file import read_rows
from labelsure.live.control import carrying
from labelsure.results.result import Result


class Export(NamedTuple):
    campaign: LiveCampaign
    result: Result

    @classmethod
    def of(cls, campaign: LiveCampaign) -> "Export":
        with campaign.writing() as change:
            change.engine.lock()  # what is certified cannot be corrected afterwards
            return cls(campaign, campaign.result())

    def labels(self, *, keep_columns: bool = False) -> pl.DataFrame:
        labels = self.result.certified_labels()
        if not keep_columns:
            return labels
        with self.campaign.reading() as state:
            rows = read_rows(self.campaign.folder, self.campaign.config, state.job_spec)
        labels = labels.with_columns(self.result.frame["confidence"])
        own = [column for column in rows if not (column.name == "task" and column.equals(labels["task"]))]
        # Ours keep their names, since `verify` finds them by those.
        taken = set(labels.columns)
        return labels.with_columns(
            column.alias(f"original {column.name}") if tables.plain(column.name) in taken else column for column in own
        )

    def answers(self) -> pl.DataFrame:
        columns = {"task": pl.String, "worker": pl.String, "label": pl.String, "confidence": pl.Float64}
        answers = self.result.outcome.answers
        own = np.flatnonzero((answers.worker == EXPERT) & (answers.label >= 0))
        with self.campaign.reading() as state:
            marks = carrying.fingerprints(state, answers.task[own].tolist(), answers.label[own].tolist())
        column = pl.repeat(None, len(answers.task), dtype=pl.String, eager=True).scatter(own, marks)
        return pl.DataFrame(self.result.answers, columns, orient="row").with_columns(column.alias(carrying.COLUMN))
