"""Keeping right-to-left names from reordering the text around them.

Left alone, a browser shows "A 2, B 3" with two Hebrew or Arabic names as "3 B ,2 A", and with units between them it
puts a dose beside the wrong factor. So each stretch of such writing is set between Unicode's isolate marks, as the last
step before it is shown. Stored text and downloaded tables never hold them.
"""

import re

RIGHT_TO_LEFT_ISOLATE, POP_ISOLATE = "\u2067", "\u2069"
_LETTERS = "\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
# Embeddings, overrides and isolates in a name would reach past its end.
_CONTROLS = "\u202a-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_CONCERNED = re.compile(f"[{_LETTERS}{_CONTROLS}]")
# What may lie within one name. A comma, a plus sign, a bracket or " / " may stand between two, so it ends the stretch.
_WITHIN_A_NAME = r"""[ 0-9\u0300-\u036f\u200c\u200d_'"]|(?<![ ])[/-]|(?<=[0-9])\.(?=[0-9])|&\#3[49];"""
_STRETCH = re.compile(f"[{_LETTERS}](?:(?:{_WITHIN_A_NAME})*[{_LETTERS}])*")
# Markup, and text that is code or that a form sends back; then the text that is only shown.
_HTML_PART = re.compile(
    r"<(script|style|textarea)\b.*?</\1>|<option\b(?![^>]*\svalue=)[^>]*>[^<]*|<[^>]*>|(?P<shown>[^<]+)", re.DOTALL
)


def isolate(text: str) -> str:
    """The text with its right-to-left stretches isolated. Any other text comes back unchanged."""
    if not _CONCERNED.search(text):
        return text
    return _STRETCH.sub(rf"{RIGHT_TO_LEFT_ISOLATE}\g<0>{POP_ISOLATE}", _CONTROL.sub("", text))


def isolate_html(html: str) -> str:
    """The same for what an escaped page shows. Attributes, and so the values of forms, are left alone."""
    if not _CONCERNED.search(html):
        return html
    return _HTML_PART.sub(lambda part: isolate(part[0]) if part["shown"] else part[0], html)
