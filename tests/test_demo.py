import re

from playwright.sync_api import expect

from experiments.analysis import counting
from experiments.demo import project as demo
from experiments.models import Event, Experiment, Exposure
from tests.support.install import Install


def test_the_demo_is_made_once_and_touches_no_other_project(project, make_experiment):
    own = make_experiment("headline", url="https://shop.example/")
    demo.prepare("http://localhost:1/")
    rows = (Exposure.objects.count(), Event.objects.count())
    demo.prepare("http://localhost:2/")

    assert (Exposure.objects.count(), Event.objects.count()) == rows
    assert not Exposure.objects.filter(project=project).exists()
    assert Experiment.objects.get(pk=own.pk).url == "https://shop.example/"
    bandit = Experiment.objects.get(project__is_demo=True, mode="thompson")
    assert bandit.url == "http://localhost:2/"
    assert bandit.allocations.last().weights[1] > 0.5
    assert counting.audit(bandit.project_id).clean


def test_only_the_demo_takes_simulated_visitors(signed_in, project):
    assert signed_in.post(f"/p/{project.pk}/demo/visitors/").status_code == 404


def test_a_newcomer_signs_in_sends_visitors_and_shops(tmp_path, page):
    output = tmp_path / "output"
    with output.open("w") as stdout, Install(tmp_path).serve("--demo", stdout=stdout) as server:
        _, shop, link = re.findall(r"http\S+", output.read_text())
        assert not shop.startswith(server.url)
        page.goto(link)
        page.goto(f"{server.url}/p/1/experiments/headline/")
        expect(page.locator("main")).to_contain_text("12,600")
        page.get_by_role("button", name="Send 1,000 simulated visitors").click()
        expect(page.locator("main")).to_contain_text("13,600")

        with page.expect_popup() as opened:
            page.get_by_role("link", name="Open the shop").click()
        opened.value.get_by_role("button", name="Add to basket").first.click()
        page.bring_to_front()
        expect(page.locator("main")).to_contain_text("13,601")
