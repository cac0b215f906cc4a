"""The entries of the inventory that go with an exported experiment, so that its recipes mean the same elsewhere."""

from itertools import count
from typing import Any

from app.lab.chemistry.substances import Substance
from app.lab.recipes.doses import TIMES, basal_in
from app.lab.recipes.media import Basal, Group
from app.lab.recipes.setup import Setup
from app.lab.recipes.stock_editing import put
from app.lab.recipes.stocks import Inventory

Definition = Substance | Basal | Group


def definitions(inventory: Inventory, setup: Setup) -> Inventory:
    """The basal media and groups that the experiment names, and the lab's own substances in it or in them."""
    base, matches = setup.base, setup.matches.values()
    levels = [level.target for match in matches for level in match.levels.values()]
    units = [basal_in(match.unit) for match in matches]
    media = [
        basal
        for basal in inventory.all_media
        if basal in map(inventory.find_basal, [base.basal or "", *levels, *units])
    ]
    scaled = [inventory.find_group(match.target) for match in matches if match.role == "group"]
    groups = [group for group in inventory.all_groups if group in scaled]
    names = [base.gel, *(dose.substance for dose in base.extras), *(match.target for match in matches), *levels]
    names += [row.substance for basal in media for row in basal.ingredients]
    names += [member for group in filter(None, scaled) for member in group.members]
    substances = [substance for substance in inventory.substances if substance in map(inventory.find, names)]
    return Inventory(substances=tuple(substances), media=tuple(media), groups=tuple(groups))


def adopt(inventory: Inventory, brought: Inventory, setup: Setup) -> tuple[Inventory, Setup]:
    """Add what the inventory lacks. Where it has something else under the same name, the newcomer is renamed."""
    entries: list[Definition] = [*brought.substances, *brought.media, *brought.groups]
    while entries:
        entry, *entries = entries
        names = (f"{entry.name} (imported{f' {n}' if n > 1 else ''})" if n else entry.name for n in count())
        name = next(name for name in names if _fits(inventory, entry, name))
        if _held(inventory, entry, name) is None:
            inventory = put(inventory, _as_new(inventory, entry, name))
        if name != entry.name:
            setup = Setup.model_validate(_renamed(setup.model_dump(), entry.name, name))
            entries = [type(each).model_validate(_renamed(each.model_dump(), entry.name, name)) for each in entries]
    return inventory, setup


def _held(inventory: Inventory, entry: Definition, name: str) -> Definition | None:
    if isinstance(entry, Substance):
        return inventory.find(name)
    return inventory.find_basal(name) if isinstance(entry, Basal) else inventory.find_group(name)


def _fits(inventory: Inventory, entry: Definition, name: str) -> bool:
    held, incidental = _held(inventory, entry, name), {"name", "aliases", "confirmed"}
    return held is None or held.model_dump(exclude=incidental) == entry.model_dump(exclude=incidental)


def _as_new(inventory: Inventory, entry: Definition, name: str) -> Definition:
    if isinstance(entry, Basal):  # Nobody here has seen its label.
        return entry.model_copy(update={"name": name, "confirmed": False})
    free = tuple(alias for alias in entry.aliases if _held(inventory, entry, alias) is None)
    return entry.model_copy(update={"name": name, "aliases": free})


def _renamed(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {k: v if k in ("name", "column", "role", "kind") else _renamed(v, old, new) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_renamed(each, old, new) for each in value]
    return {old: new, f"{TIMES} {old}": f"{TIMES} {new}"}.get(value, value)
