"""A study, as one page that loads nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from labelsure.experiments.records import Study
from labelsure.report import charts, summary

_WORKERS_SHOWN = 50
_TEMPLATES = Environment(
    loader=PackageLoader("labelsure.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def render(study: Study) -> str:
    per_series = [charts.of_series(study, series) for series in study.series]
    return _TEMPLATES.get_template("page.html").render(
        study=study,
        title=summary.study_title(study),
        result=summary.headline(study),
        facts=summary.facts(study),
        remarks=summary.remarks(study),
        outcomes=summary.outcomes(study),
        charts=charts.of_study(study),
        tables=[summary.bill(study), summary.figures(study)],
        workers=zip(summary.workers(study, _WORKERS_SHOWN), per_series, strict=True),
    )
