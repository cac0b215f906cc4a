"""Users' names, however long and in whatever script, leave a page readable."""

from playwright.sync_api import expect

from app.lab.trial.capacity import MAX_NAME
from tests.support import PEAKED

SUGAR, TIME = "סוכר", "زمن الغمر"
# The first line that holds the name, with its characters in the order in which they are drawn from left to right.
AS_DRAWN = """(element, name) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), drawn = [];
    while (walker.nextNode()) {
        const node = walker.currentNode;
        for (let index = 0; index < node.length; index++) {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + 1);
            const { left, width, top, bottom } = range.getBoundingClientRect();
            if (width) drawn.push({ character: node.data[index], left, top, bottom });
        }
    }
    const first = drawn.find(each => each.character === name[0]), middle = (first.top + first.bottom) / 2;
    const line = drawn.filter(each => each.top < middle && middle < each.bottom);
    return line.sort((a, b) => a.left - b.left).map(each => each.character).join("");
}"""


def analyse(page, text):
    page.goto("/")
    file = {"name": "names.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Trial spreadsheet").set_input_files(file)
    page.wait_for_url("**/uploads/*")
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("[data-answer]")).to_be_visible()


def test_each_dose_follows_its_right_to_left_factor_in_the_headline_and_the_report(page):
    rows = [f"{a},{b},{20 - (a - 2) ** 2 - (b - 7) ** 2 + n / 5}" for a in (1, 2, 3) for b in (6, 7, 8) for n in (0, 1)]
    analyse(page, "\n".join([f"{SUGAR} (%),{TIME} (min),Shoots", *rows]))
    expected = f"{SUGAR[::-1]} 2%, {TIME[::-1]} 7"
    assert expected in page.locator(".medium").evaluate(AS_DRAWN, SUGAR)

    page.set_content(page.request.get(f"{page.url}/report").text())
    assert expected in page.locator(".medium").evaluate(AS_DRAWN, SUGAR)


def test_the_longest_names_widen_no_page(page):
    analyse(page, PEAKED.replace("NAA (", f"{'q' * (MAX_NAME - 7)} ("))
    home = page.url
    page.goto(f"{home}/manage")
    page.locator("[name=name]").fill("n" * MAX_NAME)
    page.locator("[name=name]").press("Enter")
    expect(page.locator("h1")).to_contain_text("nnn")
    page.set_viewport_size({"width": 390, "height": 800})
    widths = {}
    for address in ("/", *(home + tab for tab in ("", "/data", "/trade-offs", "/explore", "/models", "/next"))):
        page.goto(address)
        widths[address] = page.evaluate("document.documentElement.scrollWidth")
    assert widths == dict.fromkeys(widths, 390)
