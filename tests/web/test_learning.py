"""An expert alone on the pages, with the real router learning from the text."""

from playwright.sync_api import expect

from tests.live.test_learning import ALONE, with_text
from tests.web.serving import finish, until


def test_the_page_shows_what_the_text_settled(serve, visit):
    requester = serve(prepare=with_text)
    until(lambda: requester.phase() == "no-workers")
    requester.post("allow-expert")
    status = finish(requester, requester.new("link", name="lead"))
    assert status["spent"] < 0.25 * ALONE
    expect(visit(requester.link).locator("#phase")).to_contain_text(f"settled {status['by_text']['tasks']:,} tasks")
