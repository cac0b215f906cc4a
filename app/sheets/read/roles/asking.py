"""The question about a column whose role is unsure."""

from typing import cast

from app.sheets.read.answers import ColumnRole
from app.sheets.read.journal import Journal, quoted
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.uses import FACTOR_ROLES, Use

_CHOICES: dict[ColumnRole, str] = {
    "factor": "Something that was set",
    "given": "Something that can't be chosen, such as the cultivar",
    "response": "Something that was measured",
    "vessel": "The number of the replicate or vessel",
    "explant": "The number of the explant",
    "block": "A shelf, operator, set-up date or the like",
    "round": "Separate rounds of the trial",
    "scoring": "When the same cultures were scored",
    "total": "How many cultures the counts are out of",
    "se": "The standard error of the column before it",
    "ignore": "Nothing that is needed",
}
_USUAL: tuple[ColumnRole, ...] = ("factor", "given", "response", "vessel", "block", "ignore")


def ask_role(
    use: Use,
    journal: Journal,
    guess: ColumnRole,
    default: ColumnRole | None = None,
    roles: tuple[ColumnRole, ...] = _USUAL,
    text: str = "",
) -> None:
    """Ask what a column is, and go on with `guess` meanwhile. Naming the columns with flags settles it too."""
    answers = journal.answers
    key = f"role:{use.name}"
    is_factor = guess in FACTOR_ROLES
    if key not in answers.replies and default is None:
        if answers.only_named_factors and (is_factor or answers.only_named_responses or guess != "response"):
            use.take(guess if guess in ("vessel", "scoring") else "ignore", "it was not named")
            return
        if answers.only_named_responses and guess == "response":
            use.take("ignore", "it was not named")
            return
    reply = journal.ask(
        key,
        text or f'What is "{use.name}", which holds {quoted(list(use.field.counts)[:3])}?',
        {role: _CHOICES[role] for role in roles},
        default,
        f'--factor, --given, --maximize, --minimize or --ignore "{use.name}", or --answer "{key}={"|".join(roles)}"',
    )
    role = cast("ColumnRole", reply or guess)
    is_chosen = reply is not None and reply != default
    use.take(role, Reason.CHOSEN if is_chosen else "a guess")
