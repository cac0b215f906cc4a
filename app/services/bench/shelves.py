"""Reading and changing the lab's shelf."""

from collections.abc import Callable

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.errors import UserError
from app.lab.bench import keeping
from app.lab.bench.setup import Setup
from app.lab.bench.shelf import Bottle, Section, Shelf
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


def entry(shelf: Shelf, section: Section, title: str) -> keeping.Item | None:
    """By its title, or by its name where no other entry has that."""
    entries: list[keeping.Item] = getattr(shelf, f"all_{section}" if section in ("media", "groups") else section)
    named = [each for each in entries if each.name == title]
    return next((each for each in entries if keeping.title(each) == title), named[0] if len(named) == 1 else None)


def put(workspace: Workspace, item: keeping.Item, opened: str = "", seen: str = "") -> None:
    """`opened` is the title of the entry that the user started from."""

    def changed(old: Shelf) -> Shelf:
        section = keeping.SECTIONS[type(item)]
        started_from = entry(old, section, opened)
        check_stamp(seen, started_from, item, "this entry")
        return keeping.put(old, item, started_from)

    with workspace.session.begin() as db:
        alter(db, changed)


def use_bottle(workspace: Workspace, title: str) -> None:
    def chosen(old: Shelf) -> Shelf:
        bottle = entry(old, "bottles", title)
        if not isinstance(bottle, Bottle):
            raise UserError(f'"{title}" is no longer on the shelf.', "Choose another bottle.")
        return keeping.use_first(old, bottle)

    with workspace.session.begin() as db:
        alter(db, chosen)


def confirm(workspace: Workspace, name: str) -> None:
    """Record that a basal medium's table agrees with a label."""
    with workspace.session.begin() as db:
        alter(db, lambda old: old.changed(checked=sorted({*old.checked, old.basal(name).name})))


def remove(workspace: Workspace, section: Section, title: str) -> None:
    """Refused while an experiment's recipes would be left without it."""

    def without(old: Shelf) -> Shelf:
        item = entry(old, section, title)
        new = keeping.remove(old, item) if item else old
        setups = db.execute(select(Experiment.name, SetupRecord.content).join(SetupRecord))
        users = [name for name, content in setups if _names(old, content) - _names(new, content)]
        if users:
            raise UserError(f'The recipes of {listed(users)} need "{title}".', "Change its entry instead.")
        return new

    with workspace.session.begin() as db:
        alter(db, without)


def put_back(workspace: Workspace, section: Section, key: str) -> None:
    """Undo the removal that has this key. If it has been undone already, nothing happens."""

    def restored(old: Shelf) -> Shelf:
        record = next((each for each in old.removed if (each.section, each.key) == (section, key)), None)
        return keeping.put_back(old, record) if record else old

    with workspace.session.begin() as db:
        alter(db, restored)


def _names(shelf: Shelf, content: object) -> set[str]:
    used = definitions(shelf, Setup.model_validate(content))
    return {
        *(each.name for each in used.substances),
        *(each.name for each in used.media),
        *(g.name for g in used.groups),
    }
