"""A feed-forward network with a linear output, and two ways to train it with weight decay."""

import warnings
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from app.core.arrays import Array

Activation = Literal["tanh", "logistic", "relu"]

# Training stops when a step lowers the loss by less than this share.
SETTLED = 1e-4


@dataclass(frozen=True)
class Network:
    """A network's architecture. Weights are one flat array: for each layer, its matrix and then its biases."""

    sizes: tuple[int, ...]
    """The columns, then the units of each hidden layer, then 1."""
    activation: Activation

    @property
    def weight_count(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    def start(self, rng: np.random.Generator) -> Array:
        return np.concatenate(
            [rng.normal(0, 1 / np.sqrt(inputs + 1), (inputs + 1) * units) for inputs, units in pairwise(self.sizes)]
        )

    def signals(self, weights: Array, z: Array) -> list[Array]:
        """The forward pass: each layer's activations, starting with `z`. The last is the response, as (rows, 1)."""
        signals = [z]
        *hidden, output = self._layers(weights)
        for layer in hidden:
            signals.append(self._activate(signals[-1] @ layer[:-1] + layer[-1]))
        return [*signals, signals[-1] @ output[:-1] + output[-1]]

    def respond(self, weights: Array, z: Array) -> Array:
        return self.signals(weights, z)[-1][:, 0]

    def jacobian(self, weights: Array, signals: list[Array]) -> Array:
        """The derivative of each row's response by each weight, (rows, weights), by back-propagation."""
        rows = len(signals[0])
        effect = np.ones((rows, 1))
        blocks: list[Array] = []
        for depth, layer in reversed(list(enumerate(self._layers(weights)))):
            blocks[:0] = [np.einsum("ri,ru->riu", signals[depth], effect).reshape(rows, -1), effect]
            if depth:
                effect = effect @ layer[:-1].T * self._slope(signals[depth])
        return np.concatenate(blocks, axis=1)

    def _layers(self, weights: Array) -> list[Array]:
        layers, start = [], 0
        for inputs, units in pairwise(self.sizes):
            layers.append(weights[start : start + (inputs + 1) * units].reshape(inputs + 1, units))
            start += layers[-1].size
        return layers

    def _activate(self, sums: Array) -> Array:
        if self.activation == "relu":
            return np.maximum(sums, 0)
        return np.tanh(sums) if self.activation == "tanh" else (1 + np.tanh(sums / 2)) / 2

    def _slope(self, signal: Array) -> Array:
        if self.activation == "relu":
            return np.sign(signal)
        return 1 - signal**2 if self.activation == "tanh" else signal * (1 - signal)


def levenberg_marquardt(network: Network, weights: Array, z: Array, y: Array, decay: float, steps: int) -> Array:
    """Lower Σ error² + decay × Σ weight² from `weights` (Hagan and Menhaj 1994)."""

    def assess(weights: Array) -> tuple[list[Array], Array, float]:
        signals = network.signals(weights, z)
        errors = y - signals[-1][:, 0]
        return signals, errors, float(errors @ errors + decay * (weights @ weights))

    signals, errors, loss = assess(weights)
    damping = 1.0
    # With more weights than treatments, the same step comes from the smaller system, over treatments.
    wide = len(weights) > len(y)
    identity = np.eye(min(len(weights), len(y)))
    for _ in range(steps):
        jacobian = network.jacobian(weights, signals)
        downhill = errors @ jacobian - decay * weights
        curvature = jacobian @ jacobian.T if wide else jacobian.T @ jacobian
        while True:
            system = curvature + (decay + damping) * identity
            if wide:
                step = (downhill - np.linalg.solve(system, jacobian @ downhill) @ jacobian) / (decay + damping)
            else:
                step = np.linalg.solve(system, downhill).astype(float)
            moved = weights + step
            signals, errors, new_loss = assess(moved)
            if new_loss < loss:
                break
            damping *= 4
            if damping > 1e8:
                return weights
        weights, damping = moved, max(damping / 3, 1e-8)
        if loss - new_loss < SETTLED * loss:
            break
        loss = new_loss
    return weights


def l_bfgs(network: Network, z: Array, y: Array, decay: float, steps: int, seed: int) -> Array:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    trainer = MLPRegressor(
        hidden_layer_sizes=network.sizes[1:-1],
        activation=network.activation,
        solver="lbfgs",
        alpha=decay,
        max_iter=steps,
        random_state=seed,
    )
    # Stopping at the step limit is intended.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        trainer.fit(z, y)
    return np.concatenate([np.append(*layer) for layer in zip(trainer.coefs_, trainer.intercepts_, strict=True)])


def leave_one_out_error(network: Network, weights: Array, z: Array, y: Array, decay: float) -> float:
    """The mean squared error of leaving out each treatment, estimated without training again.

    Near its weights the network is a ridge regression on its Jacobian (Monari and Dreyfus 2002).
    """
    signals = network.signals(weights, z)
    jacobian = network.jacobian(weights, signals)
    degrees_of_freedom = decay * np.linalg.inv(jacobian @ jacobian.T + decay * np.eye(len(y))).diagonal()
    return float(np.mean(((y - signals[-1][:, 0]) / degrees_of_freedom) ** 2))
