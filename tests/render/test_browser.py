"""Reports in a real browser: nothing is fetched, nothing overflows, and no interval is broken."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import ROOT

import statreport as sr

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")

MEASURE = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    return {
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        scrolling: all(".scroll").filter(box => box.scrollWidth > box.clientWidth + 1).length,
        broken: all(".whole").filter(span => span.getClientRects().length > 1).length,
        unloaded: all("img").filter(image => !image.naturalWidth || !image.alt).length,
    };
}"""


def generated(name):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(900, 40))).add_prefix("x")
    if name == "seven classes":
        classes = [f"A class with a rather long name, number {k}" for k in range(7)]
        return sr.analyze("y ~ x0 + x1 + x2", frame.assign(y=random.choice(classes, 900)), bootstrap=50)
    labels = {column: f"Self-reported difficulty with everyday tasks, item {column}, " + "w" * 30 for column in frame}
    return sr.analyze("y ~ .", frame.assign(y=frame["x0"] + random.logistic(size=900) > 0), labels=labels, bootstrap=50)


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["birthwt", "anes96", "ames", "verbal-aggression", "forty terms", "seven classes"])
def test_a_report_fits_the_page_and_fetches_nothing(name, browser, tmp_path):
    result = generated(name) if " " in name else sr.load(ROOT / "reports" / name / "report")
    address, requests = result.save(tmp_path / "report.html").as_uri(), []
    page = browser.new_page(bypass_csp=True, offline=True)  # without the policy, which would hide an attempt
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    for media, width in (("screen", 1280), ("print", 658), ("screen", 800), ("screen", 600), ("screen", 360)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        faults = page.evaluate(MEASURE)
        assert not any(faults.values()), (media, width, faults)
    assert [url for url in requests if not url.startswith("data:")] == [address]


@pytest.mark.slow
def test_a_contents_link_stays_in_a_notebooks_frame(browser, tmp_path):
    (tmp_path / "notebook.html").write_text(sr.load(ROOT / "reports/birthwt/report")._repr_html_(), encoding="utf-8")
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "notebook.html").as_uri())
    frame = page.frames[1]
    link = frame.locator('a[href^="#"]:visible').last
    target = link.get_attribute("href")
    link.click()
    frame.wait_for_url(f"about:srcdoc{target}", timeout=20_000)
    assert frame.locator(":target").count() == 1
