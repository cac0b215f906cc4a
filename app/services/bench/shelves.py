"""Reading and changing the lab's shelf."""

from collections.abc import Callable

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.errors import UserError
from app.lab.bench import keeping
from app.lab.bench.setup import Setup
from app.lab.bench.shelf import Shelf
from app.lab.bench.travelling import definitions
from app.lab.words import listed
from app.services.stamps import check_stamp
from app.services.workspace import Workspace
from app.storage.bench_tables import THE_SHELF, SetupRecord, ShelfRecord
from app.storage.tables import Experiment

_ROW = ShelfRecord.id == THE_SHELF


def load(db: Session) -> Shelf:
    return Shelf.model_validate(db.scalars(select(ShelfRecord.content).where(_ROW)).one())


def alter(db: Session, how: Callable[[Shelf], Shelf]) -> None:
    """Writing to the row first makes every other change wait, so that none is lost."""
    db.execute(update(ShelfRecord).where(_ROW).values(content=ShelfRecord.content))
    content = how(load(db)).model_dump(mode="json", exclude_defaults=True)
    db.execute(update(ShelfRecord).where(_ROW).values(content=content))


def shelf(workspace: Workspace) -> Shelf:
    with workspace.session() as db:
        return load(db)


def set_fields(workspace: Workspace, seen: str, what: str, **fields: object) -> None:
    def changed(old: Shelf) -> Shelf:
        check_stamp(seen, tuple(getattr(old, name) for name in fields), tuple(fields.values()), what)
        return old.changed(**fields)

    with workspace.session.begin() as db:
        alter(db, changed)


def entry(shelf: Shelf, section: keeping.Section, name: str) -> keeping.Item | None:
    entries = getattr(shelf, f"all_{section}" if section in ("media", "groups") else section)
    return next((each for each in entries if each.name == name), None)


def put(workspace: Workspace, item: keeping.Item, opened: str = "", seen: str = "") -> None:
    """`opened` names the entry that the user started from."""
    section = keeping.SECTIONS[type(item)]
    # A stock or powder under a new name is the same one. A medium or group under a new name is a copy.
    replaces = opened if section in ("stocks", "mixed_stocks", "powders", "bottles") else ""

    def changed(old: Shelf) -> Shelf:
        check_stamp(seen, entry(old, section, opened), item, "this entry")
        return keeping.put(keeping.remove(old, section, replaces), item)

    with workspace.session.begin() as db:
        alter(db, changed)


def confirm(workspace: Workspace, name: str) -> None:
    """Record that a basal medium's table agrees with a label."""
    with workspace.session.begin() as db:
        alter(db, lambda old: old.changed(checked=sorted({*old.checked, old.basal(name).name})))


def remove(workspace: Workspace, section: keeping.Section, name: str) -> None:
    """Refused while an experiment's recipes would be left without it."""

    def without(old: Shelf) -> Shelf:
        new = keeping.remove(old, section, name)
        setups = db.execute(select(Experiment.name, SetupRecord.content).join(SetupRecord))
        users = [title for title, content in setups if _names(old, content) - _names(new, content)]
        if users:
            raise UserError(f'The recipes of {listed(users)} need "{name}".', "Change its entry instead.")
        gone = {each.name for each in old.media if each not in new.media}
        return new.changed(checked=sorted(set(new.checked) - gone))

    with workspace.session.begin() as db:
        alter(db, without)


def _names(shelf: Shelf, content: object) -> set[str]:
    used = definitions(shelf, Setup.model_validate(content))
    return {
        *(each.name for each in used.substances),
        *(each.name for each in used.media),
        *(g.name for g in used.groups),
    }
