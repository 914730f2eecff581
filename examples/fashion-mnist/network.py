"""A network with one hidden layer, whose weights are independent Gaussians."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from coinbet.torch import gaussian_kl

HIDDEN, CLASSES = 64, 10


@dataclass(frozen=True)
class Network:
    """Each list holds the first layer's weights and biases, then the second's."""

    means: list[Tensor]
    stds: list[Tensor]

    @staticmethod
    def untrained(inputs: int, std: float) -> "Network":
        means = [
            torch.randn(inputs, HIDDEN) / math.sqrt(inputs),
            torch.zeros(HIDDEN),
            torch.randn(HIDDEN, CLASSES) / math.sqrt(HIDDEN),
            torch.zeros(CLASSES),
        ]
        return Network(means, [torch.full_like(mean, std) for mean in means])

    def kl(self, prior: "Network") -> Tensor:
        return gaussian_kl(self.means, self.stds, prior.means, prior.stds)

    def at_the_means(self) -> torch.nn.Module:
        """Return the ordinary network whose weights are the means."""
        first, second = (torch.nn.Linear(w.size(0), w.size(1), device="meta") for w in self.means[::2])
        first.weight, first.bias, second.weight, second.bias = map(torch.nn.Parameter, as_in_torch(self.means))
        return torch.nn.Sequential(first, torch.nn.ReLU(), second)

    def draw(self, pixels: Tensor) -> Tensor:
        """Draw one set of weights, and return its logits for all these images."""
        w1, b1, w2, b2 = (mean + std * torch.randn_like(mean) for mean, std in zip(self.means, self.stds, strict=True))
        return (pixels @ w1 + b1).relu() @ w2 + b2

    def draw_for_each(self, pixels: Tensor) -> Tensor:
        """Return logits as if each image had its own draw, which gives training a less noisy gradient.

        Given a layer's input, its outputs are independent Gaussians, so they are drawn in place of the weights.
        """

        def layer(x: Tensor, weights: int, biases: int) -> Tensor:
            mean = x @ self.means[weights] + self.means[biases]
            variance = x.square() @ self.stds[weights].square() + self.stds[biases].square()
            return mean + variance.sqrt() * torch.randn_like(mean)

        return layer(layer(pixels, 0, 1).relu(), 2, 3)


def as_in_torch(layers: list[Tensor]) -> list[Tensor]:
    """torch.nn.Linear has a row of weights for each output."""
    return [tensor.t().clone(memory_format=torch.contiguous_format) for tensor in layers]
