import pytest

from labelsure import LLM
from tests.live import endpoint
from tests.live.jobs import LABELS, opinion

ACCURACIES = {"small": 0.93, "large": 1}


@pytest.fixture
def models():
    """The arguments of a job with two simulated LLMs. `calls` lists the model and message of each call."""

    class Job(dict):
        calls = []  # noqa: RUF012 - the class is made anew for each test

    def respond(handler, request):
        model, number = request["model"], endpoint.number_in(request)
        job.calls.append((model, number))
        job.latest = request
        return endpoint.labelled(opinion(model, number, ACCURACIES[model]), usage=(40, 5))

    with endpoint.serving(respond) as url:
        job = Job(
            question="Spam? {text}",
            labels=LABELS,
            workers=[LLM("small", model="small", base_url=url, input_price=0.15, output_price=0.6)],
            expert=LLM("large", model="large", base_url=url, price=0.01),
            max_error=0.1,
        )
        job.url = url
        yield job
