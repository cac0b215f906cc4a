"""The Box–Cox transform (Box and Cox 1964), around any model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, create_model

from app.core.arrays import Array
from app.core.models.base import Model, Sample
from app.core.models.explanation import Excel, Explanation, Notation, Plain, Term

POWERS = np.arange(-40, 41) / 20
# A response that reaches 0 is lifted until its lowest value is this share of its range.
LIFT = 0.05


class Power(BaseModel):
    """t = (uᵖ − 1) ÷ p, or ln u where p is 0, with u = (y + shift) ÷ unit."""

    power: float
    shift: float
    unit: float
    """The geometric mean, so that t doesn't depend on the response's units."""
    lowest: float
    highest: float
    """Limits on t. Beyond the data the inverse soon becomes enormous, and then ceases to exist."""

    @classmethod
    def of(cls, y: Array) -> Self:
        """Estimate the power that makes `y` most nearly normal."""
        span = float(np.ptp(y))
        shift = 0.0 if y.min() > 0 else (LIFT * span or 1) - y.min()
        unit = np.exp(np.log(y + shift).mean())
        u = (y + shift) / unit
        # With a geometric mean of 1, the likelihood is highest where the variance is least.
        power = min(POWERS, key=lambda power: _transform(u, power).var()) if span else 1
        lowest, highest = _transform(np.array([max(u.min() - span / unit, u.min() / 2), u.max() + span / unit]), power)
        return cls(power=power, shift=shift, unit=unit, lowest=lowest, highest=highest)

    def forward(self, y: Array) -> Array:
        return _transform((y + self.shift) / self.unit, self.power)

    def inverse(self, t: Array) -> Array:
        return self.unit * self._relative(t) - self.shift

    def stretch(self, t: Array) -> Array:
        """The derivative of the inverse transform, dy ÷ dt."""
        return self.unit * self._relative(t) ** (1 - self.power)

    def written_inverse(self, t: str, notation: Notation) -> str:
        t = f"({notation.clip(t, self.lowest, self.highest)})"
        u = f"({notation.total(1, [(self.power, t)])})^(1/({notation.number(self.power)}))" if self.power else f"EXP{t}"
        return notation.total(-self.shift, [(self.unit, u)])

    def _relative(self, t: Array) -> Array:
        t = t.clip(self.lowest, self.highest)
        return np.maximum(1 + self.power * t, 1e-16) ** (1 / self.power) if self.power else np.exp(t)


class BoxCox(Model):
    """A model of the transformed response. Turned back, its prediction is nearer a median than a mean."""

    wrapped: ClassVar[type[Model]]

    transform: Power
    inner: Model

    @classmethod
    def fit(cls, sample: Sample, seed: int, parameters: Any) -> Self:
        transform = Power.of(sample.y)
        t = transform.forward(sample.y)
        # The ends of the scale are dropped, or the inner model might transform the response a second time.
        noise = sample.noise / transform.stretch(t) ** 2
        transformed = replace(sample, y=t, noise=noise, low=None, high=None, vessels=None)
        return cls(transform=transform, inner=cls.wrapped.fit(transformed, seed, parameters))

    def predict(self, x: Array) -> Array:
        return self.transform.inverse(self.inner.predict(x))

    def spread(self, x: Array) -> Array:
        return self.inner.spread(x) * self.transform.stretch(self.inner.predict(x))

    def explain(self, columns: Sequence[Term]) -> Explanation | None:
        inner = self.inner.explain(columns)
        if inner is None:
            return None
        plain, transform = Plain(columns), self.transform
        last = (
            f"Here y is on the Box–Cox scale. Keep it between {plain.number(transform.lowest)} and "
            f"{plain.number(transform.highest)}; the response is then {transform.written_inverse('y', plain)}"
        )
        formula = inner.formula and transform.written_inverse(inner.formula[1:], Excel(columns))
        return Explanation.of([*inner.lines, last], formula)


@cache
def with_box_cox(model: type[Model]) -> type[BoxCox]:
    """A model class that is used just as `model` is: the same parameters, and its own JSON state."""
    wrapper = create_model(f"BoxCox{model.__name__}", __base__=BoxCox, inner=(model, ...))
    wrapper.wrapped, wrapper.parameters, wrapper.title = model, model.parameters, f"{model.title}, with Box–Cox"
    return wrapper


def _transform(u: Array, power: float) -> Array:
    return np.expm1(power * np.log(u)) / power if power else np.log(u)
