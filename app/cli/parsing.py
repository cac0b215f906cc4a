"""Reading the flags that name columns: limits, steps, scales and ranges."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from app.cli.options import GoalFlags, Loaded
from app.errors import UserError
from app.lab.recommend.goals import Goals, Limit
from app.lab.text.words import parse_number
from app.lab.trial import Factor, Quantity, ScaleChoice, Setting, Trial
from app.lab.trial.controls import Controls
from app.lab.trial.dose_scale import check_scale
from app.lab.trial.names import find, named


def parse_limit(text: str, quantities: Sequence[Quantity]) -> Limit:
    """Read "NAME<=X", "NAME>=X" or "A + B<=X"."""
    match = re.fullmatch(r"(.+)(<=|>=|≤|≥)([^=]+)", text, re.DOTALL)
    if not match:
        raise UserError(f'"{text}" is not a limit.', 'Write it as "NAME<=X", "NAME>=X" or "A + B<=X".')
    names, pieces = [], match[1].split("+")
    while pieces:
        # A name may hold a plus sign of its own, as NH4+ does, so the longest one wins.
        end = next((n for n in range(len(pieces), 0, -1) if named("+".join(pieces[:n]), quantities)), 1)
        names.append(find("+".join(pieces[:end]), quantities).name)
        del pieces[:end]
    return Limit(names=tuple(names), side="<=" if match[2] in ("<=", "≤") else ">=", value=parse_number(match[3], text))


def parse_goals(loaded: Loaded, flags: GoalFlags, added: Sequence[Factor] = ()) -> Goals:
    """The goals that a trial was loaded with, and the limits and steps. Those may name `added` factors too."""
    trial = loaded.scored.counted
    factors = [*trial.factors, *added]
    if flags.main is not None and (main := find(flags.main, trial.responses)).goal == "watch":
        raise UserError("The main result needs a goal.", "Name it with --maximize or --minimize too.", main.name)
    limits = tuple(parse_limit(text, [*factors, *trial.responses]) for text in flags.limits)
    steps = dict(parse_step(text, factors) for text in flags.steps)
    return loaded.goals.model_copy(update={"limits": limits, "steps": steps})


def parse_control(trial: Trial, texts: Sequence[str]) -> Controls:
    """Read "NAME=VALUE" for each factor. Given factors, and alternatives to those that are named, may be left out."""
    typed = {find(name, trial.factors): value.strip() for name, _, value in (text.rpartition("=") for text in texts)}
    if not typed:
        return Controls.of(trial.factors)
    tested = dict(zip(trial.factors, zip(*trial.treatments(), strict=True), strict=True))
    settings: dict[Factor, Setting] = {}
    for factor, text in typed.items():
        levels = (level for level in tested[factor] if str(level).casefold() == text.casefold())
        settings[factor] = parse_number(text, factor.name) if factor.kind == "number" else next(levels, text)
    added = [tested[factor] for factor, value in settings.items() if factor.kind == "number" and value]
    for factor in (each for each in trial.factors if each not in typed):
        is_alternative = any(not any(map(all, zip(tested[factor], other, strict=True))) for other in added)
        if not (factor.given or is_alternative):
            raise UserError("The control has no setting for this.", "Add it with --control.", factor.name)
        settings[factor] = tested[factor][0] if factor.given else 0.0
    return Controls.of(trial.factors, tuple(settings[factor] for factor in trial.factors))


def parse_step(text: str, factors: Sequence[Factor]) -> tuple[str, float]:
    name, equals, step = text.rpartition("=")
    if not equals:
        raise UserError(f'"{text}" is not a step.', "Write it as NAME=X.")
    return find(name, factors).name, parse_number(step, text)


def with_scales(factors: Sequence[Factor], texts: Sequence[str]) -> tuple[Factor, ...]:
    """The factors, with the scales that "NAME=ratio" and "NAME=linear" choose."""
    chosen: dict[str, ScaleChoice] = {}
    for text in texts:
        name, _, word = text.rpartition("=")
        scale = next((each for each in get_args(ScaleChoice) if each == word.strip().casefold()), None)
        if scale is None:
            raise UserError(f'"{text}" is not a scale.', "Write it as NAME=ratio or NAME=linear.")
        chosen[find(name, factors).name] = scale
    return tuple(replace(factor, scale=chosen.get(factor.name, factor.scale)) for factor in factors)


def scaled_trial(trial: Trial, texts: Sequence[str]) -> Trial:
    scaled = replace(trial, factors=with_scales(trial.factors, texts))
    for index, factor in enumerate(scaled.factors):
        check_scale(factor, (row.settings[index] for row in trial.observations))
    return scaled


def parse_range(text: str) -> tuple[str, float, float]:
    """Read "NAME=LO:HI"."""
    name, _, ends = text.rpartition("=")
    if not name.strip() or ends.count(":") != 1:
        raise UserError(f'"{text}" is not a range.', 'Write it as NAME=LO:HI, such as "BA (mg/L)=0.5:3".')
    low, high = (parse_number(end, text) for end in ends.split(":"))
    return " ".join(name.split()), low, high
