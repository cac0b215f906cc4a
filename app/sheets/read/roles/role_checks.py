"""Questions about columns whose names gave a role that the rest of the sheet does not bear out."""

from app.sheets.read import structure, words
from app.sheets.read.headers import RESULT_WORDS
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.asking import ask_role
from app.sheets.read.roles.times import grows_with
from app.sheets.read.roles.totals import bounds_a_count, is_steady
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of
from app.sheets.read.table import Field

_LONGEST_SYMBOL = 3
"""Names such as x1 or k are symbols, and no words of any language."""


def doubt_names(uses: list[Use], journal: Journal) -> None:
    for use in uses:
        # A role that the layout gave does not rest on a name.
        if use.is_fixed or use.field.role or use.field.is_heading or f"role:{use.name}" in journal.questions:
            continue
        if use.role == "total":
            _doubt_total(use, uses, journal)
        elif use.role and _could_be_total(use, uses):
            ask_role(use, journal, use.role, roles=("total", "response", "factor", "ignore"))
        elif use.role == "explant" and _could_be_kind(use, uses):
            ask_role(use, journal, "factor", roles=("factor", "given", "explant", "block", "ignore"))
        elif use.role in ("round", "category") and _names_trials(use.field):
            text = f'"{use.name}" holds {quoted(use.field.counts, 3)}. Does each need an answer of its own?'
            ask_role(use, journal, "given", roles=("given", "factor", "round"), text=text)
        elif use.role == "given":
            _doubt_given(use, uses, journal)
        elif use.is_factor:
            _doubt_factor(use, uses, journal)
        elif use.role == "se" and _could_be_embryos(use, uses):
            ask_role(use, journal, "se", roles=("se", "response", "ignore"))


def _could_be_kind(use: Use, uses: list[Use]) -> bool:
    """Explants are numbered within a replicate. Before it, E1 and E2 may be leaf and stem."""
    return bool(fields_of(uses[uses.index(use) :], "vessel")) and structure.is_designed(use.field)


def _names_trials(field: Field) -> bool:
    """Such as "Initiation" and "Rooting" under "Stage", which are not alternatives."""
    is_worded = not field.is_numeric and not structure.has_labels(field)
    about = [text for text in field.sample if words.substances_in(text) or words.has(text, "higher", "setting")]
    return words.names(field.name, "phase") and is_worded and len(about) > len(field.sample) / 2


def _could_be_embryos(use: Use, uses: list[Use]) -> bool:
    """SE also stands for somatic embryos."""
    field = use.field
    if not words.says(words.without(field.header.short, "filler"), "se"):
        return False
    # One vessel seldom has a standard error.
    if fields_of(uses, "vessel") and "" not in field.cells:
        return True
    results = fields_of(uses[: uses.index(use)], "response")
    if not results or not words.says(field.header.short, "embryos"):
        return False
    result = results[-1]
    if field.header.unit == "%" and (result.header.unit != "%" or words.has(result.name, "unsure")):
        return True
    pairs = structure.number_pairs(field, result)
    return sum(error > abs(mean) / 2 for error, mean in pairs) > len(pairs) / 2


def _could_be_total(use: Use, uses: list[Use]) -> bool:
    """Whether a count has no total, and this column could be one."""
    if fields_of(uses, "total", "n") or not bounds_a_count(use.field, [other.field for other in uses]):
        return False
    if use.role == "response":
        # In a row for each jar, shoots are more often a result, beside the number of them that died.
        is_first = use.field is fields_of(uses, "response")[0]
        is_per_jar = len(use.field.numbers) > 2 and fields_of(uses, "vessel", "explant")
        return is_steady(use.field) or (is_first and not is_per_jar)
    return use.reason is Reason.UNVARIED or (use.role == "factor" and words.has(use.name, "count", "units_counted"))


def _doubt_total(use: Use, uses: list[Use], journal: Journal) -> None:
    """Shoots per jar, or plantlets in all, were harvested, unless something is counted out of them."""
    name = use.name
    is_named_total = words.has(name, "plated", "starters") or words.fold(name).endswith("out of")
    if len(use.field.numbers) == 1:
        return
    results = fields_of(uses, "response")
    has_shares = any(words.has(result.name, "share") for result in results)
    # Seeds may have been sown, or harvested from plants that flowered in the jar.
    if words.names(name, "harvest") and not has_shares:
        ask_role(use, journal, "response", roles=("total", "response", "ignore"))
    if is_named_total or not use.field.header.sounds_measured:
        return
    if not words.has(name, "each") and (has_shares or any(r.is_whole and not r.header.unit for r in results)):
        return
    if has_shares:
        ask_role(use, journal, "total", roles=("total", "response", "ignore"))
    else:
        use.take("response", Reason.NAMED)


def _doubt_given(use: Use, uses: list[Use], journal: Journal) -> None:
    """Ploidy, typed among the results of a colchicine trial, came out of it."""
    before = uses[: uses.index(use)]
    chosen = fields_of(before, "factor", "category")
    if not chosen or not fields_of(before, "response"):
        return
    if not structure.is_crossed(use.field, [other.field for other in uses if other.is_factor and other is not use]):
        ask_role(use, journal, "given")


def _doubt_factor(use: Use, uses: list[Use], journal: Journal) -> None:
    field = use.field
    others = [other for other in fields_of(uses, *FACTOR_ROLES) if other is not field]
    if not others or use.is_code or field.parent:
        return
    is_doubtful = use.role == "category" or structure.is_counter(field) or _is_foreign(uses)
    if words.names(use.name, "place") and structure.is_counter(field):
        ask_role(use, journal, "factor")
    elif _could_be_computed(field, fields_of(uses[: uses.index(use)], "factor")):
        text = f'Was "{use.name}" set by itself, or is it worked out from the other settings and not needed?'
        ask_role(use, journal, "factor", roles=("factor", "ignore"), text=text)
    elif (is_doubtful and _is_unknown_word(field)) or _could_be_scoring(use, uses, others):
        text = f'"{use.name}" holds {quoted(field.counts, 3)}. Is it chosen, or is it the genotype or the week?'
        ask_role(use, journal, "factor", roles=("factor", "given", "scoring", "block", "ignore"), text=text)


def _could_be_computed(field: Field, before: list[Field]) -> bool:
    is_named = words.has(field.name, "computed") or "*" in field.name.strip("*")
    return is_named and field.is_numeric and bool(before) and structure.determine(before, [field])


def _is_word(name: str) -> bool:
    return len(name) > _LONGEST_SYMBOL or not name.isascii()


def _is_foreign(uses: list[Use]) -> bool:
    """Whether the results are named in words, and in none that the reader knows."""
    names = [result.header.short for result in fields_of(uses, "response")]
    return any(map(_is_word, names)) and not any(words.has(name, *RESULT_WORDS, "measured") for name in names)


def _is_unknown_word(field: Field) -> bool:
    """Whether neither its name nor its cells show that it was chosen."""
    if field.header.is_familiar:
        return False
    if field.is_numeric:
        is_symbol = not _is_word(field.name) and not (field.name[1:].isalpha() and structure.is_counter(field))
        return not is_symbol and field.is_count and field.numbers[0] > 0
    return not any(words.substances_in(t) or words.has(t, "setting", "control", "part") for t in field.counts)


def _could_be_scoring(use: Use, uses: list[Use], others: list[Field]) -> bool:
    """Whether it counts something, such as an age, that changes within a vessel."""
    field, before = use.field, uses[: uses.index(use)]
    vessels = fields_of(uses, "vessel")
    is_long = field.header.unit in (None, "h", "days", "weeks")
    if is_long and words.names(field.header.short, "time", "age") and grows_with(field, uses):
        return True
    if not vessels or not field.is_whole or field.header.is_dose or field.header.unit not in (None, "days", "weeks"):
        return False
    if structure.determine(vessels, others):
        # Each vessel has a number of its own, so it is the same vessel that recurs.
        return not structure.determine(vessels, [field])
    is_vague = _is_unknown_word(field) or words.names(use.name, "time") or words.has(use.name, "period")
    # Settings are typed before the vessel's number, and the scoring after it.
    return is_vague and others == fields_of(before, *FACTOR_ROLES) and before[-1].role == "vessel"
