import pytest

from tests.support.shop import Shop


@pytest.fixture
def shop(server, site, project, make_experiment):
    return Shop(site, project, make_experiment)


@pytest.fixture
def page(new_page):
    """A page on which an uncaught error fails the test, and the script is never cached."""
    page, errors = new_page(), []
    page.on("pageerror", lambda error: errors.append(error.message))
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setCacheDisabled", {"cacheDisabled": True})
    yield page
    assert [error for error in errors if "on purpose" not in error] == []
