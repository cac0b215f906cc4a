"""Right-to-left names are isolated where they are shown, and nowhere else."""

import pytest

from app.charts.theme import hover
from app.lab.text.bidi import isolate, isolate_html

SUGAR, TIME = "סוכר", "زمن الغمر"


def marked(text):
    return text.replace("«", "\u2067").replace("»", "\u2069")


@pytest.mark.parametrize(
    "expected",
    [
        "BA 2 mg/L, Zeatin 1 µM",
        f"«{SUGAR}» 30, «{TIME}» 5",
        f"«{SUGAR}» / «{TIME}»",
        f"«{SUGAR}» + «{TIME}» at most 3",
        f"«{SUGAR}-{SUGAR}/{SUGAR}» (g/L)",
    ],
)
def test_each_name_is_isolated_by_itself(expected):
    plain = expected.replace("«", "").replace("»", "")
    assert isolate(plain) == isolate(marked(expected)) == hover(plain) == marked(expected)


def test_an_override_in_a_name_cant_reverse_the_dose_after_it():
    assert isolate("BA\u202e 12 mg/L") == "BA 12 mg/L"


def test_what_a_form_sends_back_is_left_alone():
    sent = f'<input value="{SUGAR}"><textarea>{SUGAR}</textarea><option>{SUGAR}</option><script>"{SUGAR}"</script>'
    assert isolate_html(f"{sent}<p>{SUGAR} 3</p>") == marked(f"{sent}<p>«{SUGAR}» 3</p>")
