"""What the pattern of a column's values says about it, in any language."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, repeat
from statistics import fmean

from app.sheets.read import words
from app.sheets.read.cells.values import yes_or_no
from app.sheets.read.table import FEW, Field, rows_of

_ROUNDING = 0.051
_LABEL = re.compile(r"[^\W\d]{0,12}[\s#._-]*\d[\w./-]*|[A-Za-z]|[IVX]{1,4}")


def combinations(fields: Sequence[Field]) -> int:
    return len(set(rows_of(fields))) or 1


def determine(fields: Sequence[Field], others: Sequence[Field]) -> bool:
    """Whether rows that agree in `fields` always agree in `others`."""
    keys, values = (zip(*(field.levels for field in each), strict=True) for each in (fields, others))
    first: dict[object, object] = {}
    return all(
        first.setdefault(key, value) == value
        for key, value in zip(keys if fields else repeat(()), values, strict=False)
    )


def number_pairs(first: Field, second: Field) -> list[tuple[float, float]]:
    return [(a, b) for a, b in rows_of([first, second]) if isinstance(a, float) and isinstance(b, float)]


def holds_means(means: Sequence[Field], raw: Sequence[Field]) -> bool:
    """Whether each number in the last of `means` is the mean of the last of `raw`, where the other columns agree."""
    groups = defaultdict(list)
    for *key, value in rows_of(raw):
        if isinstance(value, float):
            groups[tuple(key)].append(value)
    group_means = {key: fmean(values) for key, values in groups.items()}
    claimed = [(tuple(key), value) for *key, value in rows_of(means) if isinstance(value, float)]
    return all(key in group_means and abs(group_means[key] - value) <= _ROUNDING for key, value in claimed)


def is_designed(field: Field) -> bool:
    """Few levels, used evenly or in long runs: what is set looks so, and what is measured seldom does."""
    counts = Counter(field.levels)
    del counts[""]
    rows = counts.total()
    if not 1 < len(counts) <= rows / 2:
        return False
    sizes = [counts[level] for level in sorted(counts, key=lambda level: (isinstance(level, str), level))]
    usual, times = Counter(sizes).most_common(1)[0]
    # A control or a centre point is often used more or less than the other levels.
    is_even = sizes == sizes[::-1] or (usual > 1 and times >= max(len(sizes) - 1, 2))
    return is_even or sum(1 for _ in groupby(field.levels)) <= rows / 3


def is_crossed(field: Field, others: Sequence[Field]) -> bool:
    """Whether each of its levels meets each combination of the others equally often."""
    cells = Counter(rows_of([field, *others]))
    levels = combinations([field])
    return levels > 1 and len(cells) == levels * combinations(others) and len(set(cells.values())) == 1


def is_counter(field: Field) -> bool:
    """1, 2, 3 and so on."""
    numbers = field.numbers
    return field.is_whole and not field.header.unit and numbers == list(range(1, len(numbers) + 1)) and len(numbers) > 1


def are_centred(numbers: Sequence[float]) -> bool:
    """Whether these sorted levels are a design's codes, such as −1, 0 and 1."""
    return len(numbers) > 1 and list(numbers) == [-number for number in reversed(numbers)]


def has_labels(field: Field) -> bool:
    """Whether its values only tell things apart, as 1, 2, 3 or T1, T2 or A, B do."""
    texts = [text for text in field.sample if not words.says(text, "control", "missing")]
    if field.header.unit or any(
        entry.kind == "basal" for entry in filter(None, map(words.substance, texts)) if entry.name[-1].isalpha()
    ):
        return False
    if field.is_numeric:
        return field.is_whole or len(field.counts) == len(field.cells) < len(texts)
    return bool(texts) and sum(bool(_LABEL.fullmatch(text)) for text in texts) >= 0.7 * len(texts)


def is_yes_no(field: Field) -> bool:
    if len(field.counts) > FEW:
        return False
    texts = [text for text, value in field.values.items() if value.kind not in ("missing", "blank")]
    replies = [yes_or_no(text) is not None or set(text) in ({"+"}, {"x"}, {"X"}) for text in texts]
    others = [text for text, is_reply in zip(texts, replies, strict=True) if not is_reply]
    said = any(is_reply and field.values[text].kind != "dash" for text, is_reply in zip(texts, replies, strict=True))
    return said and all(text in ("0", "1") or words.says(text, "spoilt") for text in others)


def has_result_cells(field: Field) -> bool:
    """Means with ±, which nobody sets. A temperature of 25 ± 2 is the exception."""
    spread = sum(field.counts[text] for text, value in field.values.items() if value.spread is not None)
    return spread > field.counts.total() / 2 and field.header.unit != "°C"


def is_baseline(field: Field) -> bool:
    """Whether it tells how the cultures started, as "Initial weight" does and "Root initiation" does not."""
    return words.has(words.without(field.header.short, "onset"), "start")


def holds_results(field: Field) -> bool:
    header = field.header
    if has_result_cells(field):
        return True
    if header.sounds_set or is_baseline(field):
        return False
    is_named = header.sounds_measured or words.has(header.short, "measured")
    if field.is_numeric:
        return is_named or field.kinds["fraction"] > field.counts.total() / 2 < len(field.counts) * 2
    return is_named and (_is_mostly_yes_no(field) or is_yes_no(field) or holds_outcomes(field) or has_digits(field))


def holds_outcomes(field: Field) -> bool:
    texts = field.texts_of("text")
    known = [text for text in texts[:FEW] if words.says(text, "spoilt", "sound")]
    is_grave = any(words.has(text, "loss", "survival", "share") for text in known)
    return len(texts) <= FEW and is_grave and len(known) >= len(texts) / 2 and not words.has(field.name, "unsure")


def holds_unknown_words(field: Field) -> bool:
    """Whether no cell names a substance, a setting or a part of a plant."""
    known = ("setting", "control", "part", "grade", "spoilt", "sound", "higher")
    # One cultivar in several may be called "Red Delicious".
    return sum(bool(words.substances_in(t)) or words.has(t, *known) for t in field.sample) <= len(field.sample) / 3


def has_digits(field: Field) -> bool:
    """Whether most cells start like a number, even if they can't be read as one."""
    texts = field.sample
    return sum(text.lstrip("<>≤≥~ ")[:1].isdigit() for text in texts) > len(texts) / 2 and not field.kinds["date"]


def holds_identifiers(field: Field) -> bool:
    """Whether each cell is one word with a digit in it, as an identifier is."""
    return all(" " not in text and any(map(str.isdigit, text)) for text in field.sample)


def varies(field: Field) -> bool:
    return combinations([field]) > 1 or len({value.unit for value in field.values.values()}) > 1


def _is_mostly_yes_no(field: Field) -> bool:
    replies = [text for text in field.texts_of("text")[:FEW] if yes_or_no(text) is not None]
    return sum(field.counts[text] for text in replies) > field.kinds["text"] / 2
