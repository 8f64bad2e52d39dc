"""`labelsure demo`."""


def demo() -> None:
    """Run a whole job offline, on generated data with simulated workers."""
    from rich.console import Console

    from labelsure.experiments.demo import EXPERT_PRICE, LABELS, TASKS, run_demo
    from labelsure.job.money import show
    from labelsure.report.summary import UNKNOWN, Table
    from labelsure.report.terminal import print_table

    console = Console(highlight=False)
    console.print(
        f"Sorting {TASKS:,} generated support tickets into {len(LABELS)} classes. "
        "The workers and the expert are simulated, and their prices are assumed."
    )
    result, wrong, workers = run_demo()
    rows = []
    for worker in workers:
        answers, cost, accuracy, interval = result.workers[worker.name]
        estimate = f"{accuracy:.1%} ({interval[0]:.0%} to {interval[1]:.0%})" if interval else UNKNOWN
        rows.append([worker.name, show(worker.price or 0), f"{answers:,}", show(cost), estimate])
    print_table(Table("Who was used", ["Worker", "Price", "Answers", "Cost", "Accuracy (95% interval)"], rows), console)

    alone = EXPERT_PRICE * TASKS
    console.print(f"\n{result}")
    console.print(
        f"The expert alone would cost {show(alone)}: a saving of {1 - result.cost / alone:.0%}.", style="bold"
    )
    console.print(f"The true labels are known here: {wrong:,} delivered labels ({wrong / TASKS:.1%}) are wrong.")
