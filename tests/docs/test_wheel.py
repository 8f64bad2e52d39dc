from zipfile import ZipFile

from hatchling.build import build_wheel

from tests.docs.pages import ROOT


def test_the_wheel_holds_every_file_of_the_package(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = [path for path in (ROOT / "src/labelsure").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in files if not path.name.startswith(".")}
    assert {
        "labelsure/experiments/scenarios/paper.toml",
        "labelsure/live/storage/ledger/migrations/versions/0001_create.py",
        "labelsure/live/config/starter.toml",
        "labelsure/py.typed",
        "labelsure/report/page.html",
        "labelsure/web/static/pages.js",
        "labelsure/web/templates/work.html",
    } <= packed
