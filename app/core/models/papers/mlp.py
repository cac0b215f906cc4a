"""The multilayer perceptron. Networks of several sizes and decays are trained, and the best few are averaged."""

from itertools import product
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from app.core.arrays import Array, SavedArray
from app.core.models.base import Parameters
from app.core.models.papers.mlp_network import Activation, Network, l_bfgs, leave_one_out_error, levenberg_marquardt
from app.core.models.papers.scaled import ScaledModel, at_most, library_seed
from app.core.models.papers.scaling import Scaling

Solver = Literal["levenberg-marquardt", "l-bfgs"]

UNITS = (2, 4, 8)
DECAYS = (1, 0.3, 0.1, 0.03, 0.01, 0.003)
# A network whose estimated squared error is this many times the best one's would only spoil the mean.
WORST_KEPT = 2
TUNING_ROWS = 200
STEPS: dict[Solver, int] = {"levenberg-marquardt": 60, "l-bfgs": 300}
MOST_MARQUARDT_WEIGHTS = 500


class PerceptronParameters(Parameters):
    units: int | None = Field(None, ge=1, le=256, title="Hidden units", description="The size of the hidden layer")
    second_units: int = Field(
        0, ge=0, le=128, title="Second layer", description="The size of a second hidden layer; 0 for none"
    )
    activation: Activation = Field("tanh", title="Activation", description="The curve of each hidden unit")
    solver: Solver = Field(
        "levenberg-marquardt",
        title="Training",
        description=f"A network of more than {MOST_MARQUARDT_WEIGHTS} weights always uses L-BFGS",
    )
    decay: float | None = Field(
        None, ge=1e-6, le=100, title="Weight decay", description="Higher values give a smoother surface"
    )
    networks: int = Field(5, ge=1, le=20, title="Networks", description="The most networks that are averaged")


class Member(BaseModel):
    network: Network
    solver: Solver
    decay: float
    weights: SavedArray

    def train(self, z: Array, y: Array, rng: np.random.Generator) -> None:
        steps = STEPS[self.solver]
        if self.solver == "l-bfgs":
            self.weights = l_bfgs(self.network, z, y, self.decay, steps, library_seed(rng))
        else:
            self.weights = levenberg_marquardt(self.network, self.weights, z, y, self.decay, steps)


class Perceptron(ScaledModel):
    title: ClassVar[str] = "Multilayer perceptron"
    parameters: ClassVar[type[Parameters]] = PerceptronParameters
    fewest_treatments: ClassVar[int] = 4

    members: list[Member]

    @classmethod
    def train(
        cls, scaling: Scaling, z: Array, y: Array, rng: np.random.Generator, parameters: PerceptronParameters
    ) -> Self:
        rows = at_most(TUNING_ROWS, len(y), rng)
        second = [parameters.second_units] if parameters.second_units else []
        sizes = [parameters.units] if parameters.units else UNITS
        tried: list[tuple[float, Member]] = []
        for units, decay in product(sizes, [parameters.decay] if parameters.decay else DECAYS):
            network = Network((z.shape[1], units, *second, 1), parameters.activation)
            solver = parameters.solver if network.weight_count <= MOST_MARQUARDT_WEIGHTS else "l-bfgs"
            member = Member(network=network, solver=solver, decay=decay, weights=network.start(rng))
            member.train(z[rows], y[rows], rng)
            tried.append((leave_one_out_error(network, member.weights, z[rows], y[rows], decay), member))
        tried.sort(key=lambda pair: pair[0])
        members = [member for error, member in tried[: parameters.networks] if error <= WORST_KEPT * tried[0][0]]
        if len(rows) < len(y):
            for member in members:
                member.train(z, y, rng)
        return cls(scaling=scaling, members=members)

    def respond(self, z: Array) -> Array:
        mean: Array = np.mean([member.network.respond(member.weights, z) for member in self.members], axis=0)
        return mean
