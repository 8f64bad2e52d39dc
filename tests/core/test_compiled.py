import subprocess
import sys

MODULE = """
from typing import NamedTuple
from labelsure.compiled import compiled

class {name}(NamedTuple):
    value: int

@compiled
def double(box):
    return 2 * box.value

print(double({name}(21)))
"""


def test_a_cache_from_before_a_class_was_renamed_does_no_harm(tmp_path):
    for name in "Old", "Renamed":
        (tmp_path / "example.py").write_text(MODULE.format(name=name))
        assert subprocess.check_output([sys.executable, "-c", "import example"], cwd=tmp_path, text=True) == "42\n"
