"""A treatment that is proposed for a round, with its reason."""

from dataclasses import dataclass, field
from typing import Literal

from app.lab.analysis.prediction import Estimates
from app.lab.trial import Settings

Role = Literal["design", "best", "explore", "bracket", "fill", "repeat", "control", "own"]
ROLES: dict[Role, str] = {
    "design": "Design",
    "best": "Likely best",
    "explore": "Worth exploring",
    "bracket": "Near the winner",  # Only in rounds that release 0.1.0 stored.
    "fill": "Fills a gap",
    "repeat": "Repeat",
    "control": "Control",
    "own": "Your choice",
}
NEAR_TWINS = "Two treatments must differ by a quarter of a dose, or on a linear scale by a tenth of its range."


@dataclass(frozen=True)
class Suggestion:
    settings: Settings
    role: Role
    why: str
    predicted: Estimates = field(default_factory=dict)
    """Empty beyond what was tested, and where there is too little to model."""

    @property
    def reason(self) -> str:
        return f"{ROLES[self.role]}: {self.why}"


def control(settings: Settings) -> Suggestion:
    return Suggestion(settings, "control", "your present treatment, to measure the gain against.")
