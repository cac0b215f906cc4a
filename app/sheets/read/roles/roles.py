"""Each column's role: from what the user said, from its name, and from the pattern of its values."""

from itertools import pairwise

from app.lab.chemistry import units
from app.sheets.read import structure, words
from app.sheets.read.journal import Journal
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.asking import ask_role
from app.sheets.read.roles.codes import settle_code
from app.sheets.read.roles.design import check_against_design, settle_kinds
from app.sheets.read.roles.headings import settle_headings
from app.sheets.read.roles.naming import Lead, by_name
from app.sheets.read.roles.redundant import count_once, drop_redundant
from app.sheets.read.roles.role_checks import doubt_names
from app.sheets.read.roles.times import settle_recurring, settle_subcultures, settle_time
from app.sheets.read.roles.uses import FACTOR_ROLES, Use, fields_of
from app.sheets.read.table import FEW, Field


def assign_roles(uses: list[Use], journal: Journal) -> None:
    """Give a role to each column that has none."""
    leads = _from_names(uses, journal)
    # A code with the replicate's number after it is the treatment, though its own role is settled later.
    codes = [use for use, after in pairwise(uses) if leads.get(use) == "code" and after.role in ("vessel", "explant")]
    judged = [use for use in uses if (use in codes or use not in leads) and not use.field.is_heading]
    _from_values([Use(use.field, "category") if use in codes else use for use in judged], journal)
    settle_recurring(uses)
    _keep_only_named(uses, journal)
    # A "Medium" of MS and WPM is a factor, and must be known as one before T1 and T2 are judged.
    for use, lead in sorted(leads.items(), key=lambda item: not any(map(words.substance, item[0].field.sample))):
        if lead == "code":
            settle_code(use, uses, journal)
    for use, lead in sorted(leads.items(), key=lambda item: item[1] == "date"):
        if lead != "code":
            settle_time(use, uses, journal, is_date=lead == "date")
    settle_subcultures(uses)
    settle_headings(uses, journal)
    check_against_design(uses, journal)
    drop_redundant(uses)
    doubt_names(uses, journal)
    settle_kinds(uses)
    _keep_only_named(uses, journal)
    count_once(uses, journal)


def _from_names(uses: list[Use], journal: Journal) -> dict[Use, Lead]:
    fields = [use.field for use in uses]
    leads = {}
    for use in uses:
        field = use.field
        chosen = journal.answer(use.name).role
        inherited = journal.answer(field.parent).role if field.parent else None
        if field.reason is Reason.SPLIT and chosen in (None, "factor"):
            use.take("ignore", field.reason)
        elif chosen and not use.known:
            use.take(chosen, Reason.CHOSEN)
        elif use.role:
            continue
        elif inherited == "ignore":
            use.take("ignore", Reason.CHOSEN)
        elif field.role:
            use.take(field.role, field.reason)
        elif journal.answer(use.name).goal or journal.answer(use.name).successes:
            use.take("response", Reason.CHOSEN)
        elif not field.is_heading and (guess := by_name(field, fields)):
            if guess[0] in ("code", "period", "date"):
                leads[use] = guess[0]
            else:
                use.take(guess[0], guess[1])
    return leads


def _keep_only_named(uses: list[Use], journal: Journal) -> None:
    answers = journal.answers
    for use in uses:
        if use.is_fixed or journal.answer(use.field.parent).role == "factor":
            continue
        if (use.is_factor and answers.only_named_factors) or (use.role == "response" and answers.only_named_responses):
            use.take("ignore", "it was not named")


def _from_values(uses: list[Use], journal: Journal) -> None:
    """Settings are typed to the left of results, so a column is judged by its side of the first result."""
    for use in uses:
        if use.role is None and structure.holds_results(use.field):
            use.take("response", Reason.NAMED if use.field.header.sounds_measured else "its values")
    first = _first_result(uses)
    for side in (uses[:first], uses[first:]):
        # Names are surer than patterns, and patterns are judged against what the names gave.
        for use in sorted(side, key=lambda use: not use.field.header.sounds_set):
            if use.role is None and use.field.is_numeric:
                _judge_numbers(use, uses, journal, is_left=uses.index(use) < first)
            elif use.role is None:
                _judge_words(use, uses, journal, is_left=uses.index(use) < first)
    _doubt_first_result(uses, journal)


def _first_result(uses: list[Use]) -> int:
    if response_indices := [i for i, use in enumerate(uses) if use.role == "response"]:
        return response_indices[0]
    unknown = [i for i, use in enumerate(uses) if use.role is None and not use.field.header.is_plainly_set]
    could_be = [i for i in unknown if uses[i].field.is_numeric or structure.is_yes_no(uses[i].field)] or unknown
    if not could_be:
        return len(uses)
    first = could_be[-1]
    while first - 1 in could_be and first > 1 and not structure.is_designed(uses[first - 1].field):
        first -= 1
    return first


def _judge_numbers(use: Use, uses: list[Use], journal: Journal, is_left: bool) -> None:
    field, header = use.field, use.field.header
    factors = fields_of(uses, *FACTOR_ROLES)
    designed = structure.is_designed(field)
    before = uses[: uses.index(use)]
    if not designed and _follows_replicate(use, uses) and not _is_set_per_treatment(field, factors):
        is_left = False
    if field.reason is Reason.UNNAMED:
        if structure.has_labels(field) and not before and len(field.counts) == len(field.cells):
            use.take("ignore", "it numbers the rows")
        else:
            ask_role(use, journal, "factor" if is_left else "response")
    elif structure.is_baseline(field) and not (designed or header.is_dose):
        # A "Start time" in days may be how long the buds took.
        ask_role(use, journal, "ignore", default=None if units.dimension(header.unit) == "time" else "ignore")
        use.reason = "it was measured at the start" if use.role == "ignore" else use.reason
    elif field.header.is_plainly_set or structure.is_baseline(field):
        set_before = fields_of(before, *FACTOR_ROLES)
        # Proline may be added or assayed. After a tidy design, a column of all different numbers was assayed.
        is_assayed = len(field.counts) > max(0.6 * len(field.cells), 6) and all(map(structure.is_designed, set_before))
        is_orderly = designed or len(field.counts) == 1 or _is_set_per_treatment(field, factors)
        if (is_left and not is_assayed) or is_orderly or not set_before:
            use.take("factor", Reason.NAMED)
        else:
            ask_role(use, journal, "response")
    elif header.sounds_set:
        _judge_mixed_name(use, journal, is_left, is_first=not before)
    elif not is_left:
        is_among_factors = any(other.is_factor for other in uses[len(before) :])
        if designed and (is_among_factors or (len(field.cells) > 8 and structure.is_crossed(field, factors))):
            ask_role(use, journal, "factor")
        else:
            use.take("response", "it comes after the settings")
    else:
        _judge_unknown_setting(use, uses, journal)


def _judge_mixed_name(use: Use, journal: Journal, is_left: bool, is_first: bool) -> None:
    """A name such as "Rooting time" or "Rooting hormone" has words of both kinds."""
    header = use.field.header
    if not is_left or (header.unit == "%" and not header.substance):
        use.take("response", "its name and place")
    elif is_first or structure.is_designed(use.field) or (header.substance and header.unit):
        use.take("factor", "its name and values")
    else:
        ask_role(use, journal, "factor" if header.is_dose else "response")


def _follows_replicate(use: Use, uses: list[Use]) -> bool:
    """Whether it is typed after a setting and the replicate's number, where results usually begin."""
    return bool(fields_of(uses[1 : uses.index(use)], "vessel", "explant"))


def _is_set_per_treatment(field: Field, factors: list[Field]) -> bool:
    """Whether it has few levels, and is the same in all the replicates of a treatment."""
    has_replicates = structure.combinations(factors) <= len(field.cells) / 2
    return has_replicates and structure.determine(factors, [field])


def _judge_unknown_setting(use: Use, uses: list[Use], journal: Journal) -> None:
    """A column of numbers with an unknown name, left of the results."""
    field = use.field
    first = _first_result(uses)
    rivals = [other.field for other in uses[:first] if other is not use and (other.role is None or other.is_factor)]
    if structure.is_counter(field) and rivals:
        if structure.determine([field], rivals) and use is uses[0]:
            use.take("ignore", "it numbers the treatments or rows")
            return
        if not fields_of(uses, "vessel", "explant") and not structure.determine(rivals, [field]):
            ask_role(use, journal, "vessel")
            return
    if structure.is_designed(field) or not rivals or len(field.counts) == 1:
        use.take("factor", "it has a few levels, as a setting does")
    else:
        ask_role(use, journal, "factor")


def _judge_words(use: Use, uses: list[Use], journal: Journal, is_left: bool) -> None:
    field, header = use.field, use.field.header
    designed = structure.is_designed(field)
    has_results = any(other.role == "response" for other in uses)
    others = [other.field for other in uses if other.is_factor or (other.role is None and other.field.header.is_dose)]
    after_replicate = _follows_replicate(use, uses)
    if field.header.is_plainly_set and (is_left or designed or len(field.counts) == 1 or not others):
        use.take("factor" if header.is_dose and field.numbers else "category", Reason.NAMED)
    elif structure.is_yes_no(field) or structure.holds_outcomes(field):
        if is_left and designed and not after_replicate:
            ask_role(use, journal, "category")
        else:
            use.take("response", "it holds outcomes")
    elif header.sounds_measured and header.sounds_set and others and is_left and not designed:
        ask_role(use, journal, "category")
    elif after_replicate and others and not header.sounds_set and words.has(header.short, "share"):
        use.take("response", Reason.NAMED)
    elif header.sounds_measured and others and not (is_left and designed):
        if has_results or len(field.counts) > FEW:
            use.take("ignore", "it describes the cultures in words")
        else:
            use.take("response", Reason.NAMED)
    elif not is_left:
        if designed and field.counts.total() == len(field.cells):
            ask_role(use, journal, "category")
        else:
            use.take("ignore", "it holds words, after the results")
    elif structure.has_labels(field) or len(field.counts) == len(field.cells):
        # Unknown numbers have yet to be judged, and count here as the settings that they most likely are.
        peers = [other for other in uses[: _first_result(uses)] if other.role is None and other.field.is_numeric]
        peers = [other for other in peers if not (structure.is_counter(other.field) or _follows_replicate(other, uses))]
        settle_code(use, [*uses, *(Use(other.field, "factor") for other in peers)], journal)
    elif field.counts.total() < len(field.cells) / 2:
        ask_role(use, journal, "ignore")
    else:
        use.take("category", "it holds a few labels")


def _doubt_first_result(uses: list[Use], journal: Journal) -> None:
    """A size that was chosen, such as the length of the explants, is named like a result and laid out like a factor."""
    responses = [use for use in uses if use.role == "response"]
    factors = fields_of(uses, *FACTOR_ROLES)
    if len(responses) < 2 or responses[0].is_fixed:
        return
    use = responses[0]
    leads = any(other.is_factor or other.role == "vessel" for other in uses[uses.index(use) : uses.index(responses[1])])
    crossed = structure.is_designed(use.field) and structure.is_crossed(use.field, factors)
    is_numbered = structure.is_counter(use.field) and len(use.field.counts) > 2
    is_graded = use.field.is_numeric and (not factors or is_numbered or words.has(use.name, "size"))
    if crossed and (leads or is_graded):
        ask_role(use, journal, "factor")
