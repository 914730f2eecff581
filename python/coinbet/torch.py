"""Train a stochastic network for a low certificate. This module needs PyTorch.

Only `gaussian_kl` enters a certificate. Training needs no guarantee.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

__all__ = ["LearntObjective", "bounded_cross_entropy", "gaussian_kl", "objective"]

Parameters = Tensor | Iterable[Tensor]


def gaussian_kl(
    mean: Parameters, std: Parameters | float, prior_mean: Parameters | float, prior_std: Parameters | float
) -> Tensor:
    """Return KL(posterior ‖ prior) of two diagonal Gaussians, in nats and in float64, with its gradient.

    `mean` is a tensor, or several such as `net.parameters()`. Each other argument has the same shapes, or is one
    number for all the weights.
    """
    means = [mean] if isinstance(mean, Tensor) else list(mean)
    if not means:
        raise ValueError("mean holds no tensor: an iterator such as net.parameters() can be used only once")
    layers = zip(
        means,
        _shaped_like(means, std, "std"),
        _shaped_like(means, prior_mean, "prior_mean"),
        _shaped_like(means, prior_std, "prior_std"),
        strict=True,
    )
    return torch.stack([_layer_kl(m.double(), s, m0, s0) for m, s, m0, s0 in layers]).sum()


def _layer_kl(mean: Tensor, std: Tensor, prior_mean: Tensor, prior_std: Tensor) -> Tensor:
    if not (std.min() > 0 and prior_std.min() > 0):
        raise ValueError("std and prior_std must be positive: give standard deviations, not their logarithms")
    # With r = ln(σ²/σ0²), expm1(r) − r keeps its digits near r = 0, and is never negative.
    r = 2 * torch.log(std / prior_std)
    return (((mean - prior_mean) / prior_std).square() + (torch.expm1(r) - r)).sum() / 2


def _shaped_like(means: list[Tensor], given: Parameters | float, name: str) -> list[Tensor]:
    """Return a float64 tensor for each of the means."""
    if isinstance(given, Tensor):
        tensors = [given] * len(means) if given.ndim == 0 else [given]
    elif isinstance(given, Iterable):
        tensors = list(given)
    else:
        tensors = [torch.tensor(given, dtype=torch.float64)] * len(means)
    if len(tensors) != len(means):
        raise ValueError(f"{name} has {len(tensors)} tensors, and mean has {len(means)}")
    for tensor, mean in zip(tensors, means, strict=True):
        if tensor.ndim > 0 and tensor.shape != mean.shape:
            raise ValueError(f"{name} has the shape {tuple(tensor.shape)} where mean has {tuple(mean.shape)}")
    return [tensor.double() for tensor in tensors]


def bounded_cross_entropy(logits: Tensor, labels: Tensor, floor: float = 1e-4) -> Tensor:
    """Return each example's ln max(p, floor) / ln floor, in [0, 1], where p is the probability of its label."""
    if not 0 < floor < 1:
        raise ValueError(f"floor is {floor}, and must lie between 0 and 1")
    return (torch.nn.functional.cross_entropy(logits, labels, reduction="none") / -math.log(floor)).clamp(0, 1)


def objective(losses: Tensor, kl: Tensor | float, n: int, nu: float = 2.0) -> Tensor:
    """Return KL/n − mean ln(ν − losses), for a minibatch of losses in [0, 1] and a fixed ν above 1.

    With many passes, joint-mc's upper end is near ν − exp(−objective), where n is the number of rows that will
    certify the network. The objective is linear in the examples, so a minibatch estimates it without bias.
    """
    if not nu > 1:
        raise ValueError(f"nu is {nu}, and must be above 1")
    _check_losses(losses)
    return kl / n - torch.log(nu - losses).mean()


class LearntObjective(torch.nn.Module):
    """The upper end ν − exp(mean ln(ν − losses) − (KL + ln(1/δ))/n), as an objective that learns ν.

    Give its parameters to the optimiser beside the network's. With η = ν − μ, the upper end is the least value over μ
    of μ + η ((KL + ln(1/δ))/n − mean ln((ν − losses)/η)). That is linear in the examples, so μ is learnt too, and a
    minibatch gives an unbiased gradient.
    """

    def __init__(self, n: int, delta: float = 0.05) -> None:
        super().__init__()
        self.n, self.delta = n, delta
        self.log_shift = torch.nn.Parameter(torch.tensor(0.0))  # ln(ν − 1)
        self.logit_end = torch.nn.Parameter(torch.tensor(-1.0))  # logit μ

    def forward(self, losses: Tensor, kl: Tensor | float) -> Tensor:
        _check_losses(losses)
        shift, end = self.log_shift.exp(), self.logit_end.sigmoid()
        eta = shift + (1 - end)
        growth = torch.log((shift + (1 - losses)) / eta).mean()
        return end + eta * ((kl - math.log(self.delta)) / self.n - growth)


def _check_losses(losses: Tensor) -> None:
    if losses.ndim == 0:
        raise ValueError("give a loss for each example, not their mean: use reduction='none'")
    if not (losses.min() >= 0 and losses.max() <= 1):
        raise ValueError("the losses must lie in [0, 1]: see bounded_cross_entropy")


class _LastProduct(torch.overrides.TorchFunctionMode):
    """Keeps the output of this thread's last matrix product, which any change of a network's weights changes."""

    _PRODUCTS = ("linear", "matmul", "mm", "mv", "addmm", "bmm", "baddbmm", "einsum", "conv1d", "conv2d", "conv3d")

    def __init__(self, kept: list[object]) -> None:
        self._kept = kept

    def __torch_function__(self, func: Any, types: object, args: Any = (), kwargs: Any = None) -> object:
        output = func(*args, **(kwargs or {}))
        if getattr(func, "__name__", "") in self._PRODUCTS:
            self._kept[:] = [output]
        return output
