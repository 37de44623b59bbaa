from axe_playwright_python.sync_playwright import Axe

from tests.support.browser import PHONE


def assert_accessible(page):
    """No serious axe-core finding, wide or on a phone, and no sideways scrolling there."""
    wide = page.viewport_size
    for size in (wide, PHONE):
        page.set_viewport_size(size)
        findings = [
            (found["id"], [node["html"][:200] for node in found["nodes"][:3]])
            for found in Axe().run(page).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
        assert not findings, f"{page.url} at {size['width']} px: {findings}"
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= PHONE["width"], f"{page.url} is {width} px wide on a phone"
    page.set_viewport_size(wide)
