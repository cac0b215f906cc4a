"""Results in words: yes or no, + or −, clean or contaminated. Each becomes 100 or 0 per cent of one explant."""

from collections.abc import Mapping

from app.lab.trial import Measurement, Observation, Response, RoundId
from app.lab.trial.scorings import Series, is_lasting
from app.sheets.read import words
from app.sheets.read.cells.values import yes_or_no
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.roles.goals import goal_in_words
from app.sheets.read.structure import has_digits, is_yes_no
from app.sheets.read.table import Field

EACH_ROW = "explants scored"


def is_outcome(field: Field, has_total: bool) -> bool:
    if not field.is_numeric or is_yes_no(field):
        return bool(field.texts_of("text")) and (is_yes_no(field) or not has_digits(field))
    # Some programs write yes and no as 1 and 2.
    is_binary = set(field.numbers) <= {0, 1} or (field.numbers == [1, 2] and field.counts.total() > 5)
    return is_binary and field.is_count and not has_total and words.has(field.header.short, "share")


def plus_scores(field: Field) -> dict[str, float] | None:
    """−, +, ++ and +++ are a score."""
    if not any(text.startswith("++") for text in field.counts):
        return None
    scores = {text: float(text.count("+")) for text in field.counts if not text.strip("+ ")}
    return scores | {text: 0.0 for text in field.counts if text == "0" or yes_or_no(text) is False}


def read_outcomes(field: Field, journal: Journal) -> tuple[dict[str, float], list[str]]:
    """Each text's percentage, and the texts that count."""
    name = field.name
    levels = [text for text, value in field.values.items() if value.kind not in ("missing", "blank")]
    verdicts = {text: _verdict(text, field) for text in levels}
    chosen = journal.answer(name).successes
    if chosen is None and (2 in field.numbers or not (field.is_numeric or is_yes_no(field))):
        counted = {words.fold(text) for text in levels if verdicts[text]}
        if field.numbers or None in verdicts.values() or (len(counted) > 1 and goal_in_words(name) != "minimize"):
            question = f'Which of {quoted(levels, 12)} in "{name}" count? Separate them with commas.'
            reply = journal.ask(f"successes:{name}", question)
            chosen = None if reply is None else reply.split(",")
    if chosen is not None:
        wanted = {words.collapse(text).casefold() for text in chosen}
        if strays := sorted(wanted - {text.casefold() for text in levels}):
            journal.problem(f'"{name}" never holds {quoted(strays)}.', f"Choose among {quoted(levels, 12)}.")
        lost = [text for text in levels if verdicts[text] is None and is_yes_no(field)]
        verdicts = {text: text.casefold() in wanted for text in levels if text not in lost or text.casefold() in wanted}
    successes = [text for text in levels if verdicts.get(text)]
    shares = {text: 100.0 * verdict for text, verdict in verdicts.items() if verdict is not None}
    if successes:
        journal.note(f'"{name}" is read as a percentage: the share of rows with {quoted(successes)}.')
    if successes and len(successes) == len(shares) and "" in field.cells:
        question = f'"{name}" holds only {quoted(successes)} and empty cells. What does an empty cell mean?'
        if journal.ask(f"blank:{name}", question, {"no": "No", "skip": "It was not scored"}) == "no":
            shares[""] = 0.0
    return shares, successes


def _verdict(text: str, field: Field) -> bool | None:
    name = field.header.short
    if field.values[text].kind == "number":
        return field.values[text].number == 1
    if (reply := yes_or_no(text)) is not None or text in ("x", "X"):
        return reply is not False
    is_spoilt = words.says(text, "spoilt")
    if field.is_numeric or is_yes_no(field):
        # A contaminated explant tells nothing about rooting, and a dead one has not survived.
        if words.fold(text)[:4] == words.fold(name)[:4]:
            return True
        return False if is_spoilt and words.has(name, "survival") else None
    if goal_in_words(name) == "minimize":
        return True if is_spoilt else False if words.says(text, "sound", "control") else None
    if is_spoilt or words.opens_with(text, "negation") or words.opens_with(text, "no"):
        return False if is_spoilt or not words.has(text, "lower") else None
    return True if words.says(text, "sound") else None


def combine(
    name: str, parts: list[Response], observations: list[Observation], series: Mapping[RoundId, Series]
) -> None:
    """Add a result such as "Clean and alive": 100 where every part went well, and 0 where any went badly."""
    good = {
        part.name: 0.0 if "minimize" in (part.goal, goal_in_words(part.name)) and part.goal != "maximize" else 100.0
        for part in parts
    }
    for observation in observations:
        went_well = [
            observation.results[part].value == value for part, value in good.items() if part in observation.results
        ]
        if went_well and (len(went_well) == len(good) or not all(went_well)):
            carry = series[observation.round].carry if observation.round in series else {}
            results = [(part, observation.results[part]) for part in good if part in observation.results]
            is_final = any(
                result.value != good[part] and is_lasting(result, carry.get(part)) for part, result in results
            )
            observation.results[name] = Measurement(100.0 * all(went_well), total=1, final=is_final)
