"""Train a stochastic network for a low certificate, and certify one draw from it. This module needs PyTorch.

The KL and the log ratio enter a certificate. Training needs no guarantee.
"""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module

from ._batches import Batches
from ._certify import checked, range_of, refuse_layout, rehearse
from ._flags import Value
from ._intervals import compute, names_several
from ._program import CoinbetError
from ._results import Result

__all__ = ["LearntObjective", "bounded_cross_entropy", "certify_network", "gaussian_draw", "gaussian_kl", "objective"]

Parameters = Tensor | Iterable[Tensor]

# Sets the noise of a draw apart from that of every other generator with the same seed, which training may have used.
_OWN_STREAM = int.from_bytes(b"coinbet draw", "big")


def gaussian_kl(
    mean: Parameters, std: Parameters | float, prior_mean: Parameters | float, prior_std: Parameters | float
) -> Tensor:
    """Return KL(posterior ‖ prior) of two diagonal Gaussians, in nats and in float64, with its gradient.

    `mean` is a tensor, or several such as `net.parameters()`. Each other argument has the same shapes, or is one
    number for all the weights. Apple's GPUs have no float64, so for their tensors the result is on the CPU.
    """
    return torch.stack([_layer_kl(*layer) for layer in _layers(_listed(mean), std, prior_mean, prior_std)]).sum()


def _layer_kl(mean: Tensor, std: Tensor, prior_mean: Tensor, prior_std: Tensor) -> Tensor:
    # With r = ln(σ²/σ0²), expm1(r) − r keeps its digits near r = 0, and is never negative.
    r = 2 * torch.log(std / prior_std)
    return (((mean - prior_mean) / prior_std).square() + (torch.expm1(r) - r)).sum() / 2


@torch.no_grad()
def gaussian_draw(
    mean: Parameters,
    std: Parameters | float,
    prior_mean: Parameters | float,
    prior_std: Parameters | float,
    seed: int = 0,
) -> tuple[list[Tensor], float]:
    """Draw weights w from the posterior, and return them with ln(posterior(w)/prior(w)), for `bound(log_ratio=)`.

    The arguments are those of `gaussian_kl`. The draw and its ratio are in float64, and the same on every device. The
    weights are then rounded to the type of `mean`: that rounding is a part of the network which w stands for.
    """
    means, random = _listed(mean), np.random.default_rng([seed, _OWN_STREAM])
    weights, terms = [], []
    for given, layer in zip(means, _layers(means, std, prior_mean, prior_std), strict=True):
        centre, spread, prior_centre, prior_spread = (tensor.cpu() for tensor in layer)
        noise = torch.from_numpy(random.standard_normal(tuple(given.shape)))
        from_prior = (centre - prior_centre + spread * noise) / prior_spread
        terms.append((torch.log(prior_spread / spread) + (from_prior - noise) * (from_prior + noise) / 2).sum().item())
        weights.append((centre + spread * noise).to(given.dtype).to(given.device))
    return weights, math.fsum(terms)


def certify_network(
    score: Callable[..., object],
    data: object,
    *,
    net: Module,
    std: Parameters | float,
    prior: Module,
    prior_std: Parameters | float,
    seed: int = 0,
    batch_size: int | None = None,
    **flags: Value,
) -> tuple[dict[str, Any], Result]:
    """Draw one network around `net`, certify it in one pass, and return its `state_dict` with the stored result.

    `net` and `prior` hold the means of two diagonal Gaussians, and stay as they are. `score(drawn, *batch)` returns
    the drawn network's loss on each row; `data` is what `certify` takes. Fix `seed` in advance: it is stored as the
    parameter draw_seed, and the best of several seeds must be paid for, with `best(over="draw_seed")`.
    """
    refuse_layout(flags)
    if names_several(flags.get("method")):
        raise TypeError("certify_network takes one method, chosen in advance")
    batches, ends = Batches(data, batch_size, score, leading=1), range_of(flags)
    _check_same_structure(net, prior)
    weights, log_ratio = gaussian_draw(net.parameters(), std, prior.parameters(), prior_std, seed)
    drawn = copy.deepcopy(net).eval()
    flags |= {"log_ratio": log_ratio, "params": {**cast(Any, flags.get("params") or {}), "draw_seed": seed}}
    rehearse(np.full(2, ends[0]), flags)
    with torch.no_grad(), net.register_forward_pre_hook(_refuse_the_means):
        for parameter, weight in zip(drawn.parameters(), weights, strict=True):
            parameter.copy_(weight)
        losses = np.concatenate([checked(score(drawn, *arguments), rows, ends) for rows, arguments in batches])
    (result,) = compute("bound", [losses], flags)
    return drawn.state_dict(), result


def _refuse_the_means(*_: object) -> None:
    raise CoinbetError("score ran net, which holds the means: it must run its first argument, the draw", "not-the-draw")


def _check_same_structure(net: Module, prior: Module) -> None:
    """The log ratio pays only for the parameters, so nothing else may have learnt from the certifying rows."""
    if [name for name, _ in net.named_parameters()] != [name for name, _ in prior.named_parameters()]:
        raise ValueError("net and prior must have the same parameters, in one order")
    known = dict(prior.named_buffers())
    for name, buffer in net.named_buffers():
        if name not in known or not torch.equal(buffer.cpu(), known[name].cpu()):
            raise CoinbetError(
                f"the buffer {name} differs from the prior's, and no certificate pays for that: train the posterior "
                "with such layers in eval() mode, or copy the prior's buffers",
                "buffers-differ",
                {"buffer": name},
            )


def _listed(mean: Parameters) -> list[Tensor]:
    means = [mean] if isinstance(mean, Tensor) else list(mean)
    if not means:
        raise ValueError("mean holds no tensor: an iterator such as net.parameters() can be used only once")
    return means


def _layers(
    means: list[Tensor], std: Parameters | float, prior_mean: Parameters | float, prior_std: Parameters | float
) -> Iterator[list[Tensor]]:
    """Yield each layer's mean, std, prior mean and prior std, in float64."""
    for layer in zip(
        means,
        _shaped_like(means, std, "std"),
        _shaped_like(means, prior_mean, "prior_mean"),
        _shaped_like(means, prior_std, "prior_std"),
        strict=True,
    ):
        if not (layer[1].min() > 0 and layer[3].min() > 0):
            raise ValueError("std and prior_std must be positive: give standard deviations, not their logarithms")
        yield [(tensor.cpu() if tensor.is_mps else tensor).double() for tensor in layer]


def _shaped_like(means: list[Tensor], given: Parameters | float, name: str) -> list[Tensor]:
    """Return a tensor for each of the means."""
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
    return tensors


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
    return _beside(losses, kl) / n - torch.log(nu - losses).mean()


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
        return end + eta * ((_beside(losses, kl) - math.log(self.delta)) / self.n - growth)


def _beside(losses: Tensor, kl: Tensor | float) -> Tensor | float:
    """Bring a KL in float64 to losses on one of Apple's GPUs."""
    return kl.float().to(losses.device) if losses.is_mps and isinstance(kl, Tensor) else kl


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
