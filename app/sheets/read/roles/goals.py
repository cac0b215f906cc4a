"""Which way a response should go."""

import re
from typing import cast

from app.lab.chemistry import units
from app.lab.trial import Goal
from app.sheets.read import words
from app.sheets.read.headers import read_header
from app.sheets.read.journal import Journal


def goal_in_words(name: str) -> Goal | None:
    """None where the name leaves it open, as callus does: it is wanted at one stage and not at another."""
    # A key such as "1 = severe" may run either way.
    if re.search(r"=\s*[^\d\s]|\d\s*=", name):
        return None
    # So may "Growth inhibition" and "Virus elimination", which turn their first word around.
    if words.has(name, "reversal"):
        return None
    is_negated = words.has(name, "negation")
    # "No necrosis" may be a count or a denial. "No shoots" is a count, unless it is a percentage.
    may_deny = bool(re.match(r"no (?!of |de )", name, re.IGNORECASE))
    if words.has(name, "lower"):
        is_unclear = may_deny or (words.has(name, "survival") and not is_negated)
        return None if is_unclear else "maximize" if is_negated else "minimize"
    if re.match(r"no[nt] ", words.fold(name)) and words.says(words.fold(name).split()[1], "fate"):
        return "minimize"
    if is_negated or (may_deny and ("%" in name or not re.search(r"s\b", name))):
        return None
    is_duration = words.has(name, "time", "period", "lapse") and not any(map(str.isdigit, name))
    is_duration |= units.dimension(read_header(name).unit) == "time"
    # A "Rooting ratio" is a rate, and a "Root to shoot ratio" is not.
    is_unsure = words.has(name, "unsure") and not words.says(words.without(name, "mean", "percent"), "rate")
    return (
        None if is_duration or is_unsure or _has_unknown_symptom(name) or not words.has(name, "higher") else "maximize"
    )


def _has_unknown_symptom(name: str) -> bool:
    """More leaves are better, but not more "Crinkled leaves", "Leaf rolling" or "Leaves with pustules"."""
    rest = words.without(name, "higher", "neutral", "scoring", "plated", "fate", "start", "setting")
    bearing = words.fold(name).partition(" with ")[2]
    return bool(re.search(r"\w(ed|ing|osis)\b", rest) or (bearing and not words.has(bearing, "higher")))


def read_goal(name: str, guess: Goal | None, journal: Journal) -> tuple[Goal, float | None]:
    """The goal and its target."""
    answer = journal.answer(name)
    if answer.goal == "target" and answer.target is None:
        journal.problem(f'"{name}" has no target to hit.', "Type the target, or choose another goal.")
        return "watch", None
    if goal := answer.goal or guess:
        return goal, answer.target if goal == "target" else None
    reply = journal.ask(
        f"goal:{name}",
        f'Is more "{name}" better or worse?',
        {"maximize": "More is better", "minimize": "Less is better", "watch": "Neither: only watch it"},
        flag=f'--maximize, --minimize or --ignore "{name}", or --answer "goal:{name}=watch"',
    )
    return cast("Goal", reply or "watch"), None
