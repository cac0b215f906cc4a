"""The streaming reader, held to the standard library's parser."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.storage.json_stream import JsonStream

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


class Trickle(io.StringIO):
    """Gives one character at a time, so that every value is cut at every place."""

    def read(self, size=-1):
        return super().read(1)


def read(text):
    stream = JsonStream(Trickle(text))
    document = {key: list(stream.values()) for key in stream.members()}
    stream.end()
    return document


@pytest.mark.slow
@given(st.dictionaries(st.text(max_size=3), st.lists(VALUES, max_size=4), max_size=3), st.sampled_from([None, 1]))
def test_a_document_reads_the_same_wherever_it_is_cut(document, indent):
    assert read(json.dumps(document, indent=indent)) == document


@pytest.mark.parametrize("text", ["", "[]", '{"a":[1,]}', '{"a":[1 2]}', '{"a":[1.]}', '{"a":[1]', "{1:[]}", "{}{}"])
def test_what_is_not_json_is_refused(text):
    with pytest.raises(ValueError, match=r"Expect|must be|more after"):
        read(text)
