from playwright.sync_api import expect

from tests.bench.flows import DOSES


def test_from_a_recommendation_to_a_printed_recipe_on_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto("/")
    file = {"name": "bench.csv", "mimeType": "text/csv", "buffer": DOSES.replace("Shoots", "Buds").encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("button", name="Analyse").click()
    page.get_by_role("link", name="Recipe").first.click()
    expect(page.get_by_label("Sucrose (g/L)")).to_be_visible()
    expect(page.get_by_label("Rinses after each soak")).to_be_hidden()
    page.get_by_role("button", name="Confirm and go on").click()
    page.get_by_label("Or vessels").fill("10")
    page.get_by_label("mL in each").fill("25")
    page.get_by_role("button", name="Work it out").click()
    expect(page.get_by_role("heading", name="Recipe for 250 mL")).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380
    page.emulate_media(media="print")
    expect(page.get_by_role("row", name="7.5 g sucrose")).to_be_visible()
    expect(page.get_by_label("Litres")).to_be_hidden()


def test_only_the_units_that_fit_are_offered(page):
    page.goto("/")
    file = {"name": "bare.csv", "mimeType": "text/csv", "buffer": DOSES.replace(" (mg/L)", "").encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("button", name="Analyse").click()
    page.get_by_role("link", name="Recipe").first.click()
    expect(page.locator("#f1-unit [value=min]")).to_have_attribute("hidden", "")
    expect(page.locator("#f1-unit [value=µM]")).not_to_have_attribute("hidden", "")
    page.select_option("#f1-what", "time:")
    expect(page.locator("#f1-unit option:not([hidden])")).to_have_text(["Which unit?", "s", "min", "h"])
