"""Folders of recorded cases, made of simulated answers."""

import gzip

import polars as pl


def write_case(root, name, truth, sheets=(), texts=None):
    """The expert costs 1, and 10% may be wrong. The texts are listed from the last task to the first."""
    folder, tasks, workers = root / name, range(len(truth)), [f"w{i}" for i in range(len(sheets))]
    folder.mkdir()
    with (root / "cases.csv").open("a") as file:
        file.write("case,expert_price,max_error\n" * (file.tell() == 0) + f"{name},1,0.1\n")
    answers = [
        (task, worker, int(sheet[task])) for worker, sheet in zip(workers, sheets, strict=True) for task in tasks
    ]
    frames = {
        "answers": pl.DataFrame(answers, ["task", "worker", "label"], orient="row"),
        "truth": pl.DataFrame({"task": tasks, "label": truth}),
    }
    if texts:
        frames["tasks"] = pl.DataFrame({"task": tasks, "text": texts}).reverse()
    for stem, frame in frames.items():
        (folder / f"{stem}.csv.gz").write_bytes(gzip.compress(frame.write_csv().encode()))
    pl.DataFrame({"worker": workers, "price": [0.02] * len(workers)}).write_csv(folder / "prices.csv")
