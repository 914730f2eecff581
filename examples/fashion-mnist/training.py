"""How priors and posteriors are trained.

A posterior may be tuned freely. A prior may not: one that is tuned after a look at its certificate has seen the
certifying images. Store each such try, and let `coinbet best` pay for the search.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from images import Images
from network import Network

BATCH = 250
PRIOR_RATE = 0.003
POSTERIOR_RATE = 0.03  # in units of the prior's standard deviations

# A surrogate gives a differentiable loss in [0, 1] for each image of a batch.
Surrogate = Callable[[Network, Images], Tensor]


class QuadraticBound(torch.nn.Module):
    """The usual objective (√(L + c) + √c)², with c = (KL + ln(2√n/δ))/(2n)."""

    def __init__(self, n: int, delta: float) -> None:
        super().__init__()
        self.n, self.delta = n, delta

    def forward(self, losses: Tensor, kl: Tensor) -> Tensor:
        c = (kl + math.log(2 * math.sqrt(self.n) / self.delta)) / (2 * self.n)
        return ((losses.mean() + c).sqrt() + c.sqrt()).square()


def train_prior(start: Network, images: Images, steps: int) -> Network:
    """Fit the means to the images by cross-entropy, under the noise of the standard deviations, which stay."""
    network = Network([mean.clone().requires_grad_() for mean in start.means], start.stds)

    def loss(batch: Images) -> Tensor:
        return torch.nn.functional.cross_entropy(network.draw_for_each(batch.pixels), batch.labels)

    minimize(loss, network.means, images, steps, PRIOR_RATE)
    return Network([mean.detach() for mean in network.means], start.stds)


def train_posterior(
    prior: Network, images: Images, steps: int, surrogate: Surrogate, objective: torch.nn.Module
) -> Network:
    """Start at the prior, and minimise objective(losses, KL) over the means and the standard deviations."""
    offsets = [torch.zeros_like(mean, requires_grad=True) for mean in prior.means]
    log_ratios = [torch.zeros_like(std, requires_grad=True) for std in prior.stds]

    def posterior() -> Network:
        return Network(
            [mean + std * offset for mean, std, offset in zip(prior.means, prior.stds, offsets, strict=True)],
            [std * log_ratio.exp() for std, log_ratio in zip(prior.stds, log_ratios, strict=True)],
        )

    def loss(batch: Images) -> Tensor:
        network = posterior()
        value: Tensor = objective(surrogate(network, batch), network.kl(prior))
        return value

    minimize(loss, [*offsets, *log_ratios, *objective.parameters()], images, steps, POSTERIOR_RATE)
    with torch.no_grad():
        return posterior()


def minimize(
    loss: Callable[[Images], Tensor], parameters: list[Tensor], images: Images, steps: int, rate: float
) -> None:
    """Run Adam on random batches. The rate falls to 0, since noise that is left in the weights would cost KL."""
    optimizer = torch.optim.Adam(parameters, lr=rate, fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = rate * (1 - step / steps) ** 2
        optimizer.zero_grad()
        torch.autograd.backward(loss(images[torch.randint(len(images), (BATCH,))]))
        optimizer.step()
