"""The snippet's size, time to apply a variant and layout shift, beside GrowthBook's script.

Every load is a first visit, in a new browser context. The page is served at once; whatever comes
from the testing tool's server is gzipped and takes 50 ms, a round trip to a nearby CDN. GrowthBook
runs twice: as its script tag is documented, and at its best, blocking with its payload in the page.
"On screen" is when the page had both been painted and had every variant applied. "Flashes" are the
frames in which an original was in the page. Figures are medians.
"""

import gzip
import json
import os
import statistics
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import django
from playwright.sync_api import sync_playwright

from tests.support import npm
from tests.support.browser import launch

LATENCY = 0.05
LOADS = 9
GROWTHBOOK = ("@growthbook/growthbook", "2.2.0", "dist/bundles/auto.min.js")
VARIANT = "A longer headline that needs more lines than the original. " * 3
PROBE = """<script>
const seen = (window.seen = {shift: 0, frames: 0});
const texts = () => [...document.querySelectorAll("h2.tested")].map((h) => h.textContent);
const isDone = () => texts().length == COUNT && !texts().includes("Original");
const check = () => queueMicrotask(() => isDone() && (seen.applied ??= performance.now()));
new MutationObserver(check)
  .observe(document, {subtree: true, childList: true, characterData: true});
new PerformanceObserver((list) => list.getEntries().forEach((entry) => (seen.shift += entry.value)))
  .observe({type: "layout-shift"});
const frame = () => { seen.frames += texts().includes("Original"); requestAnimationFrame(frame); };
requestAnimationFrame(frame);
</script>"""
RESULT = """async () => {
  for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
  const [paint] = performance.getEntriesByName("first-contentful-paint");
  return {...seen, painted: Math.max(paint.startTime, seen.applied)};
}"""

FILES = {}


class Files(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        is_page = self.path == "/"
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(0 if is_page else LATENCY)
        body = gzip.compress(FILES.get(self.path, "{}").encode())
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if is_page else "text/javascript")
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def liftwise_script(count):
    from experiments.delivery import config, snippet
    from experiments.models.changes import Click, Text
    from experiments.models.rules import Rule

    experiments = {
        f"e{n}": config.ExperimentConfig(
            **dict.fromkeys(["group", "rollout", "started_at", "finished_at"]),
            id=n,
            key=f"e{n}",
            salt=f"{n:08x}abcd",
            mode="fixed",
            status="running",
            assigned_by="browser",
            is_holdout=False,
            url="",
            traffic=1,
            targeting=(Rule("url", "is", ("/",)),),
            attributes=[],
            context_by=[],
            variants=[
                config.VariantConfig("a", 0, None, (), ""),
                config.VariantConfig("b", 1, None, (Text(f"#h{n}", VARIANT),), ""),
            ],
            allocations={"": config.AllocationConfig(1, [0, 1])},
        )
        for n in range(count)
    }
    goals = {"buy": config.GoalConfig("buy", "conversion", Click("#buy"), False)}
    project = config.ProjectConfig(
        id=1,
        version="",
        public_key="pk",
        secret_keys={},
        allowed_origins=frozenset(),
        domains=[],
        requires_consent=False,
        enrolling=True,
        goals=goals,
        experiments=experiments,
        holdout=None,
    )
    return snippet.build(project)


def growthbook_payload(count):
    def experiment(n):
        change = {"selector": f"#h{n}", "action": "set", "attribute": "html", "value": VARIANT}
        return {
            "key": f"e{n}",
            "weights": [0, 1],
            "urlPatterns": [{"type": "simple", "include": True, "pattern": "/"}],
            "variations": [{"domMutations": []}, {"domMutations": [change]}],
        }

    return json.dumps({"features": {}, "experiments": [experiment(n) for n in range(count)]})


def tags(count, vendor):
    payload = growthbook_payload(count)
    FILES.update({"/s/pk.js": liftwise_script(count), "/api/features/sdk": payload})
    growthbook = (
        f'src="{vendor}/gb.js" data-api-host="{vendor}" data-client-key="sdk" data-no-streaming="1"'
    )
    return {
        "Liftwise": f'<script src="{vendor}/s/pk.js"></script>',
        "GrowthBook": f"<script async {growthbook}></script>",
        "GrowthBook, inlined": f"<script>growthbook_config = {{payload: {payload}}}</script>"
        f"<script {growthbook}></script>",
    }


def load(browser, url, tag, count):
    sections = (
        f'<h2 id="h{n}" class="{"tested" * (n < count)}">Original</h2><p>{"Words. " * 80}</p>'
        for n in range(50)
    )
    FILES["/"] = f"<!doctype html>{PROBE.replace('COUNT', str(count))}{tag}{''.join(sections)}"
    with browser.new_context() as context:
        page = context.new_page()
        session = context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(url)
        page.wait_for_function(
            "seen.applied && performance.getEntriesByName('first-contentful-paint').length"
        )
        metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
        return page.evaluate(RESULT) | {"cpu": metrics["ScriptDuration"] * 1_000}


def print_sizes():
    from experiments.delivery.runtime import PARTS, runtime

    scripts = {
        "GrowthBook": FILES["/gb.js"],
        "Liftwise: text change, URL targeting, click goal": runtime(
            frozenset({"tools", "text", "click"})
        ),
        "Liftwise: every part": runtime(frozenset(PARTS) - {"preview"}),
    }
    sizes = {name: len(gzip.compress(script.encode())) for name, script in scripts.items()}
    print("| Runtime | Gzipped bytes | Ratio |\n|---|--:|--:|")
    for name, size in sizes.items():
        print(f"| {name} | {size:,} | {size / sizes['GrowthBook']:.2f} |")


def print_timings(browser, port):
    print("\n| Experiments | Script | On screen, ms | Ratio | Script CPU, ms | Flashes | CLS |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for count in (1, 50):
        arms = tags(count, f"http://127.0.0.1:{port}")
        url = f"http://localhost:{port}/"
        rounds = [{n: load(browser, url, t, count) for n, t in arms.items()} for _ in range(LOADS)]
        medians = {
            name: {key: statistics.median(r[name][key] for r in rounds) for key in rounds[0][name]}
            for name in arms
        }
        for name, row in medians.items():
            ratio = row["painted"] / medians["GrowthBook"]["painted"]
            print(
                f"| {count} | {name} | {row['painted']:.0f} | {ratio:.2f} "
                f"| {row['cpu']:.1f} | {row['frames']} | {row['shift']:.3f} |"
            )


def main():
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    FILES["/gb.js"] = npm.read(*GROWTHBOOK)
    print_sizes()
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = launch(playwright)
        print_timings(browser, server.server_port)
        server.shutdown()


if __name__ == "__main__":
    main()
