"""The tutorial's steps give the media that it quotes."""

import re
from pathlib import Path

from benchmarks.example_trial import FILE
from tests.web.steps import HOME, submit

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


def test_the_tutorial_quotes_what_the_pages_say(client):
    pick, most_shoots, most_usable = re.findall(r"`(MS \+ [^`]+)`", TUTORIAL)
    text = client.analyse(FILE).text
    assert f"Reliable {pick}" in text
    assert f"alone, the best is {most_shoots}" in text

    text = submit(client, HOME, "/control", control_0="0.5", control_1="0.1").text
    assert "Against your control: MS + 0.5 mg/L BAP + 0.1 mg/L NAA" in text

    offer = re.search(r'name="usual" value="(Usable shoots[^"]*)"', client.get(f"{HOME}/trade-offs").response.text)
    submit(client, f"{HOME}/trade-offs", "/formulas", usual=offer[1])
    text = client.get(HOME).text
    assert "gain in Usable shoots" in text
    assert most_usable in text.partition("What to expect")[0]
