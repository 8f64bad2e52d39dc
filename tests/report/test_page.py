import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from labelsure.experiments.records import STAGES, Series
from labelsure.job.target import Target
from labelsure.policies import POLICIES
from labelsure.report import charts, plots
from labelsure.report.page import render
from tests.experiments.recordings import run_command, write_job
from tests.report.studies import run_of, study_of

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")  # pytest sets aside the filter in plots

NAMES = {"ana": "<script>x=1</script>", "bo": r"$\frac{$ & 标注员", "cy": "c\x07" + "y" * 200}


@pytest.fixture
def show(chromium, tmp_path, capsys):
    """Replays, and opens the report on a phone. Checks at the end that it loaded nothing else, and had no complaint."""
    report, loaded, complaints = tmp_path / "report.html", [], []

    def replay(*options, names=None):
        assert run_command(capsys, *write_job(tmp_path, names=names), *options, "--report", report)[0] == 0
        page.goto(report.as_uri())
        return page

    with chromium.new_page(viewport={"width": 360, "height": 700}) as page:
        page.on("request", lambda request: loaded.append(request.url))
        page.on("console", complaints.append)
        yield replay
    assert (loaded, complaints) == ([report.as_uri()], [])


def test_the_page_fits_and_keeps_names_as_text(show):
    page = show("--policy", "majority", "--max-error", "0.2", "--runs", "2", names=NAMES)
    page.locator("summary").first.click()
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("td").evaluate_all("cells => cells.every(cell => cell.getBoundingClientRect().right <= 360)")
    for name in NAMES["ana"], NAMES["bo"]:
        assert name in page.locator("svg text").all_text_contents()
        assert name in page.locator("th").all_text_contents()


def test_a_comparison_opens_with_its_result_and_tells_its_rows_apart(show, tmp_path):
    page = show("--policy", "majority", "--policy", "adaptive", "--max-error", "1%", "--runs", "1")
    assert page.title() == f"Replay of {tmp_path.name}/answers.csv, at 1% or 10% error · labelsure"
    first = page.locator("p").first
    assert re.search(r"adaptive saved [\d.]+% at the 1% target.* held in every run\.$", first.inner_text())
    assert first.evaluate("text => text.getBoundingClientRect().bottom") < 700

    table = page.get_by_role("region", name="Cost and error")
    names = [f"{policy} at {target}" for policy in ("majority", "adaptive") for target in ("1%", "10%")]
    assert table.locator("tbody th").all_inner_texts() == names
    assert table.locator("tr:has(.missed) th").all_inner_texts() == ["majority at 1%"]
    assert table.locator(".missed").inner_text() == "0 of 1, missed 1"
    for shown in page.get_by_role("region").all():
        terms = shown.locator("+ dl dt").all_text_contents()
        assert set(shown.locator("thead th").all_text_contents()[1:]) <= set(terms)


def test_no_two_series_share_a_colour():
    run = run_of([10, 5], [np.nan] * 2)
    series = [Series(policy, Target.of(share), [run]) for policy in POLICIES for share in (0.01, 0.05, 0.1)]
    chart = next(c for c in charts.of_study(replace(study_of(run), series=series)) if c.title == "Cost over time")
    assert len(set(re.findall(r"stroke: (#\w+); stroke-width: 1.8", chart.svg))) == len(series)


def test_dots_name_their_targets_and_those_in_one_place_share_a_caption():
    dear, cheap = run_of([90, 50], [np.nan] * 2), run_of([10, 5], [np.nan] * 2)
    series = [
        Series("policy", Target.of(share), [run]) for share, run in [(0.071, dear), (0.083, cheap), (0.097, cheap)]
    ]
    chart = next(charts.of_study(replace(study_of(dear), series=series)))
    assert {"7.1%", "8.3%, 9.7%"} <= set(ElementTree.fromstring(chart.svg).itertext())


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
