"""Noticing that someone else has changed what a form edits, so that their change isn't lost in silence."""

from hashlib import sha256

from app.errors import ConflictError


def stamp(stored: object) -> str:
    """What a form carries, to say which state it showed."""
    return sha256(repr(stored).encode()).hexdigest()[:16]


def check_stamp(seen: str, stored: object, wanted: object, what: str, in_words: str = "") -> None:
    """Call it once the record is locked. Without a stamp, as from the API, the last change stands."""
    if seen not in ("", stamp(stored)) and stored != wanted:
        why = f"Someone else has changed {what} since you opened this page{f', to: {in_words}' if in_words else ''}."
        look = "Save" if in_words else "Open it in another tab to see how, or save"
        raise ConflictError(why, f"{look} again to replace that.")
