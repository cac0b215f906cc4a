import re

import numpy as np
from playwright.sync_api import expect

from tests.sheets.scoring import filled_in


def test_a_trial_is_planned_scored_followed_up_validated_and_adopted(page):
    rng = np.random.default_rng(1)

    def grow(ba, iba):
        """Simulated: at most 10 shoots, at BA 2 and IBA 0.3."""
        return round(max(10 * np.exp(-((ba - 2) ** 2) / 2 - (iba - 0.3) ** 2 / 0.2) + rng.normal(0, 0.3), 0), 1)

    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    def score(vessels):
        rows = [row.split() for row in page.get_by_label("The treatments").locator("tbody tr").all_inner_texts()]
        planned = {number: (float(ba), float(iba)) for number, ba, iba, *_ in rows}
        for vessel in vessels:
            number = re.search(r"treatment (\d+)", vessel.inner_text())[1]
            vessel.locator("input.result").fill(str(grow(*planned[number])))

    page.goto("/")
    press("Plan a new trial", "link")
    press("From nothing", "link")
    page.get_by_label("Name of the trial").fill("Pear campaign")
    for row, boxes in enumerate([("BA (mg/L)", "0", "3", "0.5"), ("IBA (mg/L)", "0", "1", "0.1")]):
        for box, value in zip(("name", "low", "high", "present"), boxes, strict=True):
            page.fill(f"#n{row}-{box}", value)
    page.get_by_label("Response 1", exact=True).fill("Shoots")
    page.get_by_label("Vessels in all").fill("36")
    press("Propose a design")
    expect(page.locator("#proposal .main-svg").first).to_be_visible()
    press("Start with 36 vessels")
    press("It is set up")
    expect(page.get_by_text("Scoring is due on")).to_be_visible()

    with page.expect_download() as download:
        press("Scoring sheet", "link")
    sheet = filled_in(
        download.value.path().read_bytes(), lambda _, row: {"Shoots": grow(row["BA (mg/L)"], row["IBA (mg/L)"])}
    )
    page.set_input_files("#file", {"name": "scored.xlsx", "mimeType": "application/octet-stream", "buffer": sheet})
    expect(page.get_by_text("36 of 36 vessels scored")).to_be_visible()
    expect(page.locator("[data-job]")).to_have_count(0)

    press("Next round", "link")
    page.get_by_label("Vessels in all").fill("16")
    page.get_by_label("For each treatment").fill("2")
    press("Plan this round")
    expect(page.get_by_text("these suggestions are new")).to_be_visible()
    expect(page.get_by_text("8 treatments, with 2 vessels each")).to_be_visible()
    press("Plan this round")
    expect(page.get_by_text("Round 2: 8 treatments in 16 vessels")).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 800})
    *vessels, lost = page.locator(".results tbody tr").all()
    score(vessels)
    lost.get_by_role("combobox").select_option("Contaminated")
    expect(page.get_by_text("All saved.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("15 of 16 vessels scored, 1 lost")).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 390
    press("Finish scoring")
    expect(page.get_by_role("link", name="Validate").first).to_be_visible()
    expect(page.locator("[data-job]")).to_have_count(0)

    press("Validation", "link")
    press("Start the validation")
    expect(page.get_by_role("button", name="Finish scoring")).to_be_visible()
    score(page.locator(".results tbody tr").all())
    press("Finish scoring")
    expect(page.get_by_text("better than the control").first).to_be_visible()
    expect(page.locator("[data-job]")).to_have_count(0)
    press("Adopt as the protocol")

    expect(page.get_by_role("heading", name="Your protocol")).to_be_visible()
    expect(page.locator("#progress h2")).to_contain_text("Stop")
    ba, iba = (float(text.split()[0]) for text in page.locator(".settings dd").all_inner_texts())
    assert abs(ba - 2) <= 0.4
    assert abs(iba - 0.3) <= 0.15
    expect(page.get_by_text(f"Include the control: BA {ba:g} mg/L")).to_be_visible()
