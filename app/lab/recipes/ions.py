"""Ion totals, and the salts that give wanted totals."""

from collections.abc import Collection, Mapping

from app.errors import UserError
from app.lab.chemistry.substances import Substance
from app.lab.recipes.stocks import Amounts, Inventory
from app.lab.text.words import listed, number

IONS = ("NH4", "NO3", "K", "Ca", "Mg", "PO4", "SO4", "Cl", "Na", "Fe")
NITROGEN, RATIO = "total N", "NH4:NO3"
SETTABLE = {
    "NH4": ("ammonium",),
    "NO3": ("nitrate",),
    "K": ("potassium",),
    "Ca": ("calcium", "Ca2"),
    "Mg": ("magnesium", "Mg2"),
    "PO4": ("phosphate", "phosphorus", "P", "H2PO4", "PO43"),
    "SO4": ("sulfate", "SO42"),
    "Cl": ("chloride",),
    "Na": ("sodium",),
    NITROGEN: ("N", "nitrogen", "total nitrogen"),
    RATIO: ("NH4:NO3 ratio", "ammonium:nitrate"),
}
"""What a factor can set, with its other names."""

# A salt brings two ions, so some must give way. These are the costs of a rise and a fall of 1 mM; the rest are held.
_GIVE_WAY = {"K": (1.0, 20.0), "SO4": (2.0, 20.0), "Cl": (3.0, 1.0), "Na": (6.0, 1.0)}
_NEW_SALT, _OWN_SALT = 5.0, 0.01


def totals(amounts: Amounts) -> dict[str, float]:
    """Each ion's total, in mM. The chloride in vitamins is not counted."""
    millimolar = dict.fromkeys(IONS, 0.0)
    for substance, mg in amounts.items():
        for ion in substance.ions:
            millimolar[ion] += mg / (substance.molar_mass or 1)
    return millimolar


def profile(amounts: Amounts) -> dict[str, float | None]:
    """The totals, with total nitrogen and the ratio of its two forms."""
    millimolar = totals(amounts)
    ratio = millimolar["NH4"] / millimolar["NO3"] if millimolar["NO3"] else None
    return {**millimolar, NITROGEN: millimolar["NH4"] + millimolar["NO3"], RATIO: ratio}


def solve(inventory: Inventory, amounts: Amounts, wanted: Mapping[str, float], held: Collection[Substance]) -> Amounts:
    """Change the macro salts, other than those `held`, as little as gives the `wanted` totals."""
    import numpy as np
    from scipy.optimize import linprog  # Slow to import, and few recipes need it.

    before = totals(amounts)
    targets = before | _nitrogen_resolved(wanted, before)
    salts = [each for each in inventory.all_substances if each.kind == "macro" and each.ions and each not in held]
    masses = np.array([salt.molar_mass for salt in salts])
    start = np.array([amounts.get(salt, 0.0) for salt in salts]) / masses
    loose = [ion for ion in _GIVE_WAY if ion not in wanted]
    # The unknowns are each salt's rise and fall, then each loose ion's.
    content = np.array([[salt.ions.count(ion) for salt in salts] for ion in IONS], dtype=float)
    slack = np.array([[ion == other for other in loose] for ion in IONS], dtype=float)
    costs = [_OWN_SALT if mm else _NEW_SALT for mm in start] + [_OWN_SALT] * len(salts)
    costs += [_GIVE_WAY[ion][side] for side in (0, 1) for ion in loose]
    solution = linprog(
        costs,
        A_eq=np.hstack([content, -content, -slack, slack]),
        b_eq=[targets[ion] - before[ion] for ion in IONS],
        bounds=[(0, None)] * len(salts) + [(0, mm) for mm in start] + [(0, None)] * 2 * len(loose),
    )
    if solution.success:
        after = start + solution.x[: len(salts)] - solution.x[len(salts) : 2 * len(salts)]
        solved = amounts | dict(zip(salts, (np.where(after > 1e-9, after, 0) * masses).tolist(), strict=True))
        # The solver's tolerance is absolute, which is not enough for a trace.
        if all(abs(mm - targets[ion]) <= 1e-4 * targets[ion] for ion, mm in totals(solved).items() if ion not in loose):
            return solved
    asked = listed((f"{ion} {number(value)}{'' if ion == RATIO else ' mM'}" for ion, value in wanted.items()), 12)
    raise UserError(
        f"No mix of salts gives {asked}: every ion comes with a partner, and the other salts bring some too.",
        "Leave potassium, sulfate or chloride free, or set the salts themselves.",
    )


def _nitrogen_resolved(wanted: Mapping[str, float], before: Mapping[str, float]) -> dict[str, float]:
    """Resolve the wanted nitrogen totals.

    Any two of NH4, NO3, their total and their ratio fix the rest. With one, the base medium gives the other.
    """
    ammonium, nitrate, total, ratio = (wanted.get(key) for key in ("NH4", "NO3", NITROGEN, RATIO))
    plain = {ion: value for ion, value in wanted.items() if ion in IONS}
    if total is None and ratio is None:
        return plain
    if ammonium is None and nitrate is None:
        usual = before["NH4"] + before["NO3"]
        share = ratio / (1 + ratio) if ratio is not None else before["NH4"] / usual if usual else 0.0
        total = usual if total is None else total
        return plain | {"NH4": total * share, "NO3": total * (1 - share)}
    if ammonium is None:
        ammonium = total - (nitrate or 0) if total is not None else (nitrate or 0) * (ratio or 0)
    if nitrate is None:
        nitrate = total - ammonium if total is not None else ammonium / ratio if ratio else -1.0
    pairs = [(total, ammonium + nitrate), (None if ratio is None else ratio * nitrate, ammonium)]
    if min(ammonium, nitrate) < 0 or any(a is not None and abs(a - b) > 0.005 * b for a, b in pairs):
        raise UserError("The ammonium, nitrate, total and ratio contradict each other.", "Set two of them only.")
    return plain | {"NH4": ammonium, "NO3": nitrate}
