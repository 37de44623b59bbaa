import re
from functools import lru_cache

from crawlerdetect import CrawlerDetect

_MAX_USER_AGENT = 500  # Past any real one; bounds the time of the search.
_LOOPBACK = re.compile(r"https?://(127\.0\.0\.1|\[::1\]|([\w-]+\.)*localhost)(:\d+)?")
_detector = CrawlerDetect()


def is_bot(user_agent: str) -> bool:
    return bool(_detector.is_crawler(user_agent[:_MAX_USER_AGENT]))


@lru_cache(maxsize=4_096)
def is_bot_on(user_agent: str, origin: str) -> bool:
    """As `is_bot`, but a developer's own headless browser counts on a page served locally."""
    local = _LOOPBACK.fullmatch(origin)
    return is_bot(user_agent.replace("HeadlessChrome", "Chrome") if local else user_agent)
