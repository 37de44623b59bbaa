"""Judged from the frames that Chromium paints: the original is red, the variant green."""

import threading

import pytest

from tests.support.shop import on

STYLE = (
    "<style>h1 {font: bold 90px sans-serif; color: #0f0} b {color: #f00} p {color: #00f}</style>"
)
ORIGINAL = "<h1>&#8203;<b>MMMM</b></h1>"
REST = "<p style='font: bold 90px sans-serif'>MMMM</p>"
CHANGE = {"type": "text", "selector": "h1", "value": "WWWW"}
COLOURS = """async (png) => {
    const file = await fetch("data:image/png;base64," + png);
    const image = await createImageBitmap(await file.blob());
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const {data} = canvas.getImageData(0, 0, image.width, image.height);
    const pixels = new Uint32Array(data.buffer);
    const colours = {red: 0xff0000ff, green: 0xff00ff00, blue: 0xffff0000};
    return Object.keys(colours).filter((name) => pixels.includes(colours[name]));
}"""


class Film:
    def __init__(self, page, viewer):
        self.page, self.viewer, self.waiting, self.frames = page, viewer, [], []
        page.set_viewport_size({"width": 480, "height": 400})
        self.session = page.context.new_cdp_session(page)
        self.session.on("Page.screencastFrame", self._keep)
        self.session.send("Page.startScreencast", {"format": "png"})

    def _keep(self, frame):
        self.waiting.append(frame["data"])
        self.session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def until(self, colour):
        """The colours of each frame that is not blank, up to the first with this one."""
        for _ in range(1_000):
            while self.waiting:
                self.frames.append(set(self.viewer.evaluate(COLOURS, self.waiting.pop(0))))
            if any(colour in frame for frame in self.frames):
                return [frame for frame in self.frames if frame]
            self.viewer.wait_for_timeout(20)
        raise AssertionError(f"No frame had {colour}: {self.frames}")


@pytest.fixture
def film(page, new_page):
    return Film(page, new_page())


@pytest.fixture
def stalled(site):
    """A script that holds the parser, and the event that lets it go."""
    release = threading.Event()
    site.add("/slow.js", lambda: release.wait(30) and "", "text/javascript")
    yield '<script src="/slow.js"></script>', release
    release.set()


def test_no_frame_shows_the_original_even_before_the_page_has_loaded(shop, page, film, stalled):
    slow, release = stalled
    shop.experiment(CHANGE)
    page.goto(shop.page(body=ORIGINAL + slow + REST, head=STYLE), wait_until="commit")
    assert film.until("green")[0] == {"green"}
    release.set()
    assert all("green" in frame and "red" not in frame for frame in film.until("blue"))


def test_no_frame_shows_the_original_of_an_element_rendered_just_before_a_paint(shop, page, film):
    shop.experiment(CHANGE)
    page.goto(shop.page(body=REST, head=STYLE))
    film.until("blue")
    render = "(html) => requestAnimationFrame(() => document.body.innerHTML += html)"
    page.evaluate(render, ORIGINAL)
    assert not any("red" in frame for frame in film.until("green"))


def test_the_film_does_catch_a_flicker(shop, page, film):
    shop.experiment(CHANGE, targeting=on("/next"))
    page.goto(shop.page(body=ORIGINAL, head=STYLE))
    film.until("red")
    page.evaluate("history.pushState(0, '', '/next')")
    frames = film.until("green")
    assert (frames[0], frames[-1]) == ({"red"}, {"green"})


@pytest.mark.parametrize("fields", [{"weights": (1, 0)}, {"targeting": on("/other")}])
def test_the_page_is_never_hidden_in_the_control_or_in_no_test(shop, page, film, stalled, fields):
    shop.experiment(CHANGE, **fields)
    shop.experiment(key="away", variant={"redirect": shop.page("/b")}, **fields)
    body = ORIGINAL + "<script>sheets = document.adoptedStyleSheets.length</script>" + stalled[0]
    page.goto(shop.page(body=body, head=STYLE), wait_until="commit")
    assert film.until("red")[0] == {"red"}
    assert page.evaluate("sheets") == 0


def test_no_frame_shows_the_page_that_a_visitor_is_redirected_from(shop, page, film):
    destination = shop.page("/b", REST, head=STYLE)
    shop.experiment(variant={"redirect": destination}, targeting=on("/"))
    page.goto(shop.page(body=ORIGINAL, head=STYLE), wait_until="commit")
    assert all(frame == {"blue"} for frame in film.until("blue"))
