"""Treatment codes and row numbers."""

from app.sheets.read import structure, words
from app.sheets.read.journal import Journal
from app.sheets.read.reasons import Reason
from app.sheets.read.roles.asking import ask_role
from app.sheets.read.roles.uses import Use, fields_of
from app.sheets.read.table import Field


def settle_code(use: Use, uses: list[Use], journal: Journal) -> None:
    """A code is a label where the factors say as much, and a category where it adds something."""
    field = use.field
    varied = [other for other in fields_of(uses, "factor", "category") if len(other.counts) > 1]
    given = fields_of(uses, "given")
    is_serial = not words.has(field.name, "code") or words.has(field.name, "serial", "round")
    is_unique = len(field.counts) == len(field.cells)
    is_label = structure.has_labels(field)
    if len(field.counts) == 1 and (given or fields_of(uses, "factor", "category")):
        use.take("ignore", Reason.UNVARIED)
        if any(map(words.substance, field.sample)):  # A medium, and not a mere code.
            use.unvaried_role = "category"
    elif not varied and not (given and (structure.determine(given, [field]) or (is_serial and is_unique))):
        rivals = [
            other for other in uses if other.role is None and words.names(other.name, "code") and other is not use
        ]
        if rivals and is_serial:
            use.take("ignore", "it numbers the rows")
        else:
            use.take("category", "it is all that tells the treatments apart")
            use.is_code = True
    elif not is_label and any(map(words.substance, field.sample)):
        use.take("category", "it names a medium or a substance")
    elif structure.determine(varied + given, [field]):
        if is_label or structure.determine([field], varied):
            use.take("ignore", "it only labels the treatments")
        else:
            use.take("category", "it holds a few labels")
    elif structure.determine([field], varied):
        mostly_distinct = structure.combinations(varied + given) >= 0.7 * len(field.counts)
        is_harmless = mostly_distinct or (is_unique and (is_serial or bool(fields_of(uses, "vessel", "explant"))))
        # Words, unlike T1 and T2, may say what sets two treatments apart.
        if is_harmless and (is_label or structure.holds_identifiers(field)):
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


def numbers_treatments(use: Use, factors: list[Field]) -> bool:
    """1, 2, 3 and so on under any name, beside other columns that say what each one is."""
    field = use.field
    if field.header.is_dose or field.header.sounds_measured or use.role not in ("factor", "response"):
        return False
    others = [other for other in factors if other is not field and structure.varies(other)]
    # Two settings may have been raised together, so one other is not enough to go by.
    enough = 2 if use.role == "factor" and not words.has(field.name, "code") else 1
    is_numbering = structure.is_counter(field) and len(field.numbers) > 3
    return is_numbering and len(others) >= enough and structure.determine([field], others)
