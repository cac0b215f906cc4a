"""The models, by the name that users give."""

from app.core.models.base import Model
from app.core.models.gp import GaussianProcess
from app.core.models.papers.anfis import NeuroFuzzy
from app.core.models.papers.gep import GeneExpression
from app.core.models.papers.grnn import GeneralRegression
from app.core.models.papers.knn import NearestNeighbours
from app.core.models.papers.m5 import ModelTree
from app.core.models.papers.mlp import Perceptron
from app.core.models.papers.mlr import LinearRegression
from app.core.models.papers.rbf import RadialBasis
from app.core.models.papers.rsm import ResponseSurface

MODELS: dict[str, type[Model]] = {
    "gp": GaussianProcess,
    "mlr": LinearRegression,
    "rsm": ResponseSurface,
    "knn": NearestNeighbours,
    "grnn": GeneralRegression,
    "rbf": RadialBasis,
    "mlp": Perceptron,
    "anfis": NeuroFuzzy,
    "m5": ModelTree,
    "gep": GeneExpression,
}
