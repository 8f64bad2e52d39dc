"""What learning from the text did for a job. It imports no NumPy, so that `status` starts quickly."""

from dataclasses import dataclass

from labelsure.job.money import show


@dataclass(frozen=True)
class ByText:
    """The released tasks that no worker answered, and what an answer to each would cost at today's prices."""

    tasks: int = 0
    expert_cost: float = 0
    worker_cost: float | None = None  # from the cheapest worker; None without workers

    @property
    def sentence(self) -> str | None:
        if not self.tasks:
            return None
        workers = "" if self.worker_cost is None else f", or {show(self.worker_cost)} from the cheapest worker"
        return (
            f"The text model settled {self.tasks:,} task{'s' * (self.tasks > 1)} with no answer bought. "
            f"One answer each would have cost {show(self.expert_cost)} from the expert{workers}."
        )
