import json

from tests.experiments.recordings import PRICES, run_command, write, write_job


def test_a_price_finds_its_worker_however_the_name_is_stored(tmp_path, capsys):
    first, *others = PRICES
    arguments = write_job(tmp_path, 200, names={first: "Jos\u00e9"})
    rows = [("Jose\u0301", PRICES[first]), *((f"{name} ", PRICES[name]) for name in others)]
    write(tmp_path / "prices.csv", ["worker", "price"], rows)
    status, output, errors = run_command(capsys, *arguments, "--policy", "majority", "--runs", "1", "--json")
    assert status == 0, errors
    assert json.loads(output)["all_answers"] == 7
