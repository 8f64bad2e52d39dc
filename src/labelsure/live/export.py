"""What a campaign has delivered, as tables and a certificate."""

from pathlib import Path
from typing import NamedTuple

import polars as pl
from pydantic import ValidationError

from labelsure import tables
from labelsure.errors import InputError
from labelsure.labels import Labels
from labelsure.live.campaign import LiveCampaign
from labelsure.live.certificate import Certificate, VerificationError, certify, verify
from labelsure.result import Result


class Export(NamedTuple):
    result: Result
    certificate: Certificate

    @classmethod
    def of(cls, campaign: LiveCampaign) -> "Export":
        with campaign.writing() as change:
            result = campaign.result()
            return cls(result, certify(change.book, result.outcome, result.labels))

    def labels(self) -> pl.DataFrame:
        labels, settled = self.result.labels, self.result.settled
        columns = {"task": list(labels), "label": list(labels.values()), "settled": list(settled.values())}
        frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        return frame if self.result.assured else frame.with_columns(assured=pl.lit("no"))

    def answers(self) -> pl.DataFrame:
        columns = {"task": pl.String, "worker": pl.String, "label": pl.String, "confidence": pl.Float64}
        return pl.DataFrame(self.result.answers, columns, orient="row")


def verify_files(certificate_file: Path, labels_file: Path) -> Certificate:
    try:
        certificate = Certificate.model_validate_json(certificate_file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {certificate_file}: {error.strerror}.") from None
    except (ValidationError, UnicodeError):
        raise VerificationError(
            f"{certificate_file} is not a whole certificate. Name the certificate first, and then the labels."
        ) from None
    frame, classes = tables.read_tasks(labels_file), Labels(certificate.labels)
    if "label" not in frame.columns:
        raise InputError(f"{labels_file} has no 'label' column. Name the file that `labelsure export` wrote.")
    text_to_label = {
        text: text or None if (code := classes.code(text)) is None else certificate.labels[code]
        for text in frame["label"].unique()
    }
    verify(certificate, dict(zip(frame["task"], map(text_to_label.get, frame["label"]), strict=True)))
    return certificate
