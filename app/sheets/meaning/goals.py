"""Which way a response should go."""

from typing import cast

from app.lab.trial import Goal
from app.sheets import words
from app.sheets.journal import Journal


def goal_in_words(name: str) -> Goal | None:
    """None where the name leaves it open, as callus does: it is wanted at one stage and not at another."""
    if words.has(name, "lower"):
        # "No necrosis" may be a count or a denial, and a key such as "1 = severe" may run either way.
        denied = words.fold(name).startswith("no ") and not name.casefold().startswith(("no.", "no of", "no de", "nº"))
        if (
            denied
            or "=" in name.replace("n=", "").replace("n =", "")
            or (words.has(name, "survival") and not words.has(name, "negation"))
        ):
            return None
        return "maximize" if words.has(name, "negation") else "minimize"
    if words.has(name, "unsure", "negation") or not words.has(name, "higher"):
        return None
    is_duration = words.has(name, "time", "period") and not any(map(str.isdigit, name))
    return None if is_duration or "=" in name.replace("n=", "").replace("n =", "") else "maximize"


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
