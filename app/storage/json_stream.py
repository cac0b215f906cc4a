"""Reading a large JSON document one value at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

CHUNK = 2**20
MOST_NESTED = 1_000_000
"""Values within a list or object that is read whole. Each can take a hundred bytes, however few it was written in."""
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_NUMBER_GOES_ON = re.compile(r"[.eE+-]{0,2}\Z")
_decode = json.JSONDecoder().raw_decode


class JsonStream:
    """A cursor. The caller takes each value once, whole or by its parts. Anything but JSON raises ValueError."""

    def __init__(self, source: IO[str]) -> None:
        self._source = source
        self._text, self._position = "", 0

    def members(self) -> Iterator[str]:
        """Step through an object, giving each key."""
        for _ in self._parts("{", "}"):
            if self._peek() != '"':
                raise ValueError("A key must be text.")
            key = self.value()
            self._take(":")
            yield key

    def values(self) -> Iterator[Any]:
        """Step through a list, reading each item whole."""
        return (self.value() for _ in self.items())

    def items(self) -> Iterator[None]:
        """Step through a list."""
        return self._parts("[", "]")

    def value(self) -> Any:
        is_text = self._peek() == '"'
        while True:
            try:
                value, end = _decode(self._text, self._position)
            except json.JSONDecodeError:
                if (not is_text and self._values_ahead() > MOST_NESTED) or not self._read_more():
                    raise
            except RecursionError:
                raise ValueError("The value is nested too deeply.") from None
            else:
                may_be_cut_short = len(self._text) - end <= 2 and _NUMBER_GOES_ON.match(self._text, end)
                if not (may_be_cut_short and self._read_more()):
                    self._position = end
                    return value

    def end(self) -> None:
        if self._peek():
            raise ValueError("There is more after the document.")

    def _values_ahead(self) -> int:
        """At most this many, since each follows a comma or a bracket."""
        return sum(self._text.count(mark, self._position) for mark in ",[{")

    def _parts(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self._peek() != closing:
            yield
            while self._peek() == ",":
                self._position += 1
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise ValueError(f"Expected {mark}")
        self._position += 1

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (match := _NOT_SPACE.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._read_more():
                return ""
        self._position = match.start()
        return match[0]

    def _read_more(self) -> bool:
        """Double what is held, so that parsing a long value again and again takes linear time."""
        more = self._source.read(max(CHUNK, len(self._text) - self._position))
        if more:
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)
