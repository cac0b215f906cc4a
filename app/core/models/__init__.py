"""The models, by the name that users give."""

from app.core.models.base import Model
from app.core.models.gp import GaussianBlend

MODELS: dict[str, type[Model]] = {
    "gp": GaussianBlend,
}
