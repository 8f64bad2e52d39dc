import re
import subprocess
import sys

EXTRAS = ["distributed", "fastapi", "httpx", "jinja2", "markupsafe", "matplotlib", "pandas", "pyarrow", "sqlalchemy"]


def test_the_demo_saves_money_with_no_extra_installed(tmp_path):
    program = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS})); from labelsure.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "demo"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    output = " ".join(done.stdout.split())
    assert "simulated" in output
    assert "With 95% confidence, at most 500 of the 10,000 labels" in output
    assert int(re.search(r"a saving of (\d+)%", output)[1]) >= 50
    costs = dict(re.findall(r"The (text,|workers,|text) and .*? ([\d,]+)\.\d\d", output))
    both, blind, unaided = (int(costs[means].replace(",", "")) for means in ("text", "workers,", "text,"))
    assert both < min(blind, unaided) <= max(blind, unaided) < 2500
    assert int(re.search(r"The text model settled ([\d,]+) tasks", output)[1].replace(",", "")) > 0
