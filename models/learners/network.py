"""The DVT study's network: 128 and 32 units with dropout and batch normalisation, in PyTorch.

It is stored as plain layers, so only training needs PyTorch.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from models.functions import Network
from models.learners.base import Learner, Part, Point, Tried

_UNITS = (128, 32)
_BATCH, _PATIENCE = 32, 10


class DeepNetwork(Learner):
    title = "Deep network"
    extra = ("torch", "network")
    most_rows = 4000

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Network:
        *_, last = _epochs(design, event, point, seed)
        return last

    def tried(self, part: Part, point: Point, rounds: Sequence[int | None], seed: int) -> Tried:
        """Stops once the real, held-out rows have not improved for some epochs."""
        least, best = np.inf, Tried([np.zeros(len(part.unseen))], 1)
        # Weighted as in training, or a resampled fit would seem to worsen only by its intercept.
        weights = np.where(part.outcome, part.event.mean(), 1 - part.event.mean())
        weights /= np.bincount(part.outcome)[part.outcome.astype(int)]
        for epoch, network in enumerate(_epochs(part.design, part.event, point, seed), 1):
            margins = network(part.unseen)
            if (loss := weights @ (expit(margins) - part.outcome) ** 2) < least:
                least, best = loss, Tried([margins], epoch)
            elif epoch >= (best.epochs or 0) + _PATIENCE:
                break
        return best


def _epochs(design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Iterator[Network]:
    """Adam on the squared error of the risk, as in the paper."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model, width = nn.Sequential(), design.shape[1]
        for units in _UNITS:
            model.extend(
                [
                    nn.Linear(width, units),
                    nn.ReLU(),
                    nn.Dropout(point["dropout"]),
                    nn.BatchNorm1d(units),
                ]
            )
            width = units
        model.append(nn.Linear(width, 1))
        optimiser = torch.optim.Adam(model.parameters(), fused=True)
        rows, targets = (torch.tensor(it, dtype=torch.float32) for it in (design, event[:, None]))
        for _ in range(point["epochs"]):
            for batch in torch.randperm(len(rows)).tensor_split(-(-len(rows) // _BATCH)):
                optimiser.zero_grad()
                nn.functional.mse_loss(model(rows[batch]).sigmoid(), targets[batch]).backward()
                optimiser.step()
            yield plain_layers(model)


def plain_layers(model: Any) -> Network:
    """Once trained, a batch normalisation is affine, so it folds into the layer after it."""
    weights, biases = [], []
    for index in range(0, len(model), 4):
        weight, bias = (
            it.detach().double().numpy() for it in (model[index].weight.T, model[index].bias)
        )
        if index:
            norm = {name: it.double().numpy() for name, it in model[index - 1].state_dict().items()}
            factors = norm["weight"] / np.sqrt(norm["running_var"] + model[index - 1].eps)
            bias = bias + (norm["bias"] - factors * norm["running_mean"]) @ weight
            weight = factors[:, None] * weight
        weights.append(weight)
        biases.append(bias)
    return Network(tuple(weights), tuple(biases))
