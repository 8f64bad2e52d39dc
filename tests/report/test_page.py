import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from labelsure.experiments.records import STAGES, Run, Series, Study, WorkerFigures
from labelsure.report import charts, plots
from labelsure.report.page import render
from labelsure.target import Target
from tests.experiments.recordings import run_command, write_job

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")  # pytest sets aside the filter in plots

NAMES = {"ana": "<script>x=1</script>", "bo": r"$\frac{$ & 标注员", "cy": "c\x07" + "y" * 200}


def study_of(run):
    return Study("Made up", 100, 2, ["a", "b"], run.cost / 10, [Series("policy", Target.of(0.1), [run])])


def run_of(answers, bids):
    answers, bids, accuracies = np.array(answers), np.array(bids, float), np.array([0.8, 0.9])
    workers = WorkerFigures(answers, 3.0 * answers, accuracies, accuracies, bids, (3 - bids) * answers)
    cost = workers.pay.sum()
    return Run(cost, 5, True, {"routing": cost}, 0, workers, STAGES * cost)


def test_the_page_fits_loads_nothing_and_keeps_names_as_text(tmp_path, capsys):
    chromium = shutil.which("chromium")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    report = tmp_path / "report.html"
    more = "--policy", "majority", "--max-error", "0.2", "--runs", "2", "--report", report
    assert run_command(capsys, *write_job(tmp_path, names=NAMES), *more)[0] == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 360, "height": 700})
        loaded, complaints = [], []
        page.on("request", lambda request: loaded.append(request.url))
        page.on("console", complaints.append)
        page.goto(report.as_uri())
        page.locator("summary").first.click()
        assert (loaded, complaints, page.locator("script").count()) == ([report.as_uri()], [], 0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.get_by_role("img", name="Cost against error").is_visible()
        for name in NAMES["ana"], NAMES["bo"]:
            assert name in page.locator("svg text").all_text_contents()
            assert name in page.locator("th").all_text_contents()


def test_regret_and_profit_are_drawn_only_when_there_are_some():
    def titles(run):
        study = study_of(run)
        return {chart.title for chart in (*charts.of_study(study), *charts.of_series(study, study.series[0]))}

    plain, auction = run_of([10, 5], [np.nan] * 2), replace(run_of([10, 5], [1, 2]), regret_curve=STAGES)
    assert titles(auction) - titles(plain) == {"Regret over time", "Profit against bid", "Pay and profit"}


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_job_that_cost_nothing_has_a_page():
    assert "Spread of the bill" in render(study_of(run_of([0, 0], [np.nan] * 2)))


def test_threads_draw_the_same_well_formed_plots():
    def draw(length):
        return plots.bars('"Pay"', list(NAMES.values()), {"pay": [1, 2, length]}, plots.Scale("Pay"))

    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(draw, [3, 4] * 3))
    assert drawn == [draw(3), draw(4)] * 3
    assert ElementTree.fromstring(drawn[0]).get("aria-label") == '"Pay"'
