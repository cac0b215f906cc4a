"""Columns whose role depends on the factors: treatment codes, dates, sheet names, and whatever never varies."""

from typing import cast

from app.sheets import words
from app.sheets.answers import Role
from app.sheets.journal import Journal, quoted
from app.sheets import structure
from app.sheets.meaning.uses import CHOSEN, FACTOR_ROLES, Use, fields_of
from app.sheets.table import UNHEADED, Field

_CHOICES: dict[Role, str] = {
    "factor": "Something that was set",
    "given": "Something that can't be chosen, such as the cultivar",
    "response": "Something that was measured",
    "vessel": "The number of the replicate or vessel",
    "block": "A shelf, operator, set-up date or the like",
    "round": "Separate rounds of the trial",
    "scoring": "When the same cultures were scored",
    "ignore": "Nothing that is needed",
}
_USUAL: tuple[Role, ...] = ("factor", "given", "response", "vessel", "block", "ignore")


def ask_role(
    use: Use,
    journal: Journal,
    guess: Role,
    default: Role | None = None,
    roles: tuple[Role, ...] = _USUAL,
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
    role = cast("Role", reply or guess)
    is_chosen = reply is not None and reply != default
    use.take(role, CHOSEN if is_chosen else "a guess")


def settle_code(use: Use, uses: list[Use], journal: Journal) -> None:
    """A code is a label where the factors say as much, and a category where it adds something."""
    field = use.field
    varied = [other for other in fields_of(uses, "factor", "category") if len(other.counts) > 1]
    given = fields_of(uses, "given")
    is_serial = not words.has(field.name, "code") or words.has(field.name, "serial", "round")
    is_unique = len(field.counts) == len(field.cells)
    is_label = structure.has_labels(field)
    if len(field.counts) == 1 and (given or fields_of(uses, "factor", "category")):
        use.take("ignore", "it is the same in every row")
    elif not varied and not (given and (structure.determine(given, [field]) or (is_serial and is_unique))):
        rivals = [
            other for other in uses if other.role is None and words.names(other.name, "code") and other is not use
        ]
        if rivals and is_serial:
            use.take("ignore", "it numbers the rows")
        else:
            use.take("category", "it is all that tells the treatments apart")
            use.is_code = True
    elif not is_label and any(words.substance(text) for text in list(field.counts)[:20]):
        use.take("category", "it names a medium or a substance")
    elif structure.determine(varied + given, [field]):
        if is_label or structure.determine([field], varied):
            use.take("ignore", "it only labels the treatments")
        else:
            use.take("category", "it holds a few labels")
    elif structure.determine([field], varied):
        mostly_distinct = structure.combinations(varied + given) >= 0.7 * len(field.counts)
        if mostly_distinct or (is_unique and (is_serial or fields_of(uses, "vessel", "explant"))):
            use.take("ignore", "it only labels the treatments or rows")
        else:
            text = f'Rows with the same settings have different values of "{use.name}". What does it stand for?'
            ask_role(use, journal, "ignore", text=text)
    elif is_label and is_serial:
        ask_role(use, journal, "vessel")
    else:
        use.take("category", "it differs where the other settings don't")
        use.is_code = is_label
    if use.role == "factor":
        use.role = "category"


def settle_time(use: Use, uses: list[Use], journal: Journal, is_date: bool) -> None:
    """Weeks or dates are scorings where the same cultures recur, and blocks where they don't."""
    field = use.field
    treatment = fields_of(uses, *FACTOR_ROLES, "round", "block")
    cultures = fields_of(uses, "vessel", "explant")
    recurs = structure.combinations([*treatment, *cultures, field]) >= 1.3 * structure.combinations(
        treatment + cultures
    )
    roles: tuple[Role, ...] = ("scoring", "block", "factor", "response", "ignore")
    says_so = words.has(field.name, "scoring")
    if len(field.counts) == 1:
        use.take("scoring" if says_so or not is_date else "ignore", "it is the same in every row")
    elif is_date and words.has(field.name, "start") and not says_so:
        use.take("block", "it is the date of setting up")
    elif fields_of(uses, "scoring"):
        use.take("ignore", "another column says when the cultures were scored")
    elif not is_date and not any(len(other.counts) > 1 for other in fields_of(uses, *FACTOR_ROLES)):
        use.take("factor", "it is all that tells the treatments apart")
    elif not is_date and not (structure.is_designed(field) or says_so):
        ask_role(use, journal, "response", roles=roles)
    elif recurs and not words.names(field.header.short, "time") and (cultures or says_so or not is_date):
        use.take("scoring", "the same cultures were scored more than once")
    elif is_date and not recurs:
        use.take("block", "it is allowed for, and never chosen")
    else:
        ask_role(use, journal, "scoring", roles=roles)


def settle_strays(uses: list[Use], journal: Journal) -> None:
    """Second thoughts, now that the whole design is in view."""
    factors = fields_of(uses, *FACTOR_ROLES)
    any_varies = any(map(_varies, factors))
    for use in uses:
        field = use.field
        if use.is_fixed:
            continue
        if use.is_factor and any_varies and not _varies(field) and not journal.answer(use.name).role:
            use.take("ignore", "it is the same in every row")
        elif (
            use.role == "round"
            and len(field.counts) > 3
            and structure.determine([field], factors)
            and field.sources[0] is not None
        ):
            settle_code(use, uses, journal)
        elif (
            use.role == "n"
            and structure.is_crossed(field, factors)
            and len(field.cells) > structure.combinations(factors)
        ):
            if structure.is_counter(field):
                use.take("vessel", "it numbers the replicates")
            else:
                ask_role(use, journal, "factor")
        elif use.role == "total" and structure.is_crossed(field, factors) and words.has(field.name, "vessel"):
            ask_role(use, journal, "factor")
    for use in uses:
        if use.role == "factor" and not use.known and not _is_amount(use.field):
            use.role = "category"


def _varies(field: Field) -> bool:
    return structure.combinations([field]) > 1 or len({value.unit for value in field.values.values()}) > 1


def _is_amount(field: Field) -> bool:
    """Whether a factor's cells are numbers, and not labels such as 1a and 1b."""
    lettered = sum(field.counts[text] for text, value in field.values.items() if value.marks.strip("*†‡ "))
    is_dose = field.header.is_dose and bool(field.numbers) and len(field.texts_of("text")) <= 2
    return (field.is_numeric or is_dose or not field.texts_of("text", "range")) and lettered <= field.counts.total() / 2


def settle_headings(uses: list[Use], journal: Journal) -> None:
    """The names of sheets, or headings between rows, whose words gave no role."""
    for use in uses:
        if use.role is not None:
            continue
        names = list(use.field.counts)
        factors = fields_of(uses, *FACTOR_ROLES)
        is_plain = all(words.names(name.rstrip("0123456789() "), "default_sheet") for name in names)
        is_set = all(words.substances_in(name) or words.has(name, "setting", "control") for name in names)
        if not any(map(_varies, factors)) or (is_set and not structure.determine(factors, [use.field])):
            use.take("category", "it tells the treatments apart")
        elif structure.determine(factors, [use.field]) and (is_plain or is_set):
            use.take("ignore", "the settings already tell these groups apart")
        else:
            is_named = all(len(name.split()) <= 4 for name in names) and UNHEADED not in names
            default: Role | None = "round" if is_plain else "given" if is_named else None
            roles: tuple[Role, ...] = ("given", "factor", "round", "scoring", "block", "ignore")
            ask_role(
                use, journal, "round", default, roles, f"The results come in groups: {quoted(names)}. What are they?"
            )
            if default and use.role == default:
                kind = "rounds of one trial" if is_plain else "genotypes or the like, each with an answer of its own"
                journal.note(f"{quoted(names)} are taken as {kind}.")


def _numbers_treatments(use: Use, factors: list[Field]) -> bool:
    """1, 2, 3 and so on in the first column, under any name, with other columns that say what each one is."""
    field = use.field
    others = [other for other in factors if other is not field and _varies(other)]
    is_candidate = (use.role == "factor" and not field.header.is_dose) or (
        use.role == "response" and not field.header.sounds_measured
    )
    return (
        is_candidate
        and structure.is_counter(field)
        and len(field.numbers) > 3
        and len(others) > (use.role == "factor" and not words.has(field.name, "code"))
        and structure.determine([field], others)
    )
