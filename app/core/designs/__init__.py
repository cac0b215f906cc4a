"""The designs, by the name that users give."""

from app.core.designs.base import Design
from app.core.designs.box_behnken import BoxBehnken
from app.core.designs.central_composite import CentralComposite
from app.core.designs.factorial import Factorial
from app.core.designs.fractional import Fractional
from app.core.designs.plackett_burman import PlackettBurman
from app.core.designs.space_filling import SpaceFilling
from app.core.designs.taguchi import Taguchi

DEFAULT = "space-filling"
DESIGNS: dict[str, Design] = {
    DEFAULT: SpaceFilling(),
    "box-behnken": BoxBehnken(),
    "central-composite": CentralComposite(),
    "taguchi": Taguchi(),
    "factorial": Factorial(),
    "fractional": Fractional(),
    "plackett-burman": PlackettBurman(),
}
