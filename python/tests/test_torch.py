import math

import pytest
import torch
from scipy.optimize import minimize_scalar
from torch.distributions import Normal, kl_divergence

from coinbet.torch import LearntObjective, bounded_cross_entropy, gaussian_kl, objective


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_kl_agrees_with_torch_distributions():
    net, prior = torch.nn.Linear(5, 3), torch.nn.Linear(5, 3)
    stds = [torch.rand_like(weights) + 0.1 for weights in net.parameters()]
    kl = gaussian_kl(net.parameters(), stds, prior.parameters(), 0.3)
    want = sum(
        kl_divergence(Normal(mean.double(), std.double()), Normal(prior_mean.double(), 0.3)).sum()
        for mean, std, prior_mean in zip(net.parameters(), stds, prior.parameters(), strict=True)
    )
    assert kl.dtype == torch.float64
    assert kl.item() == pytest.approx(want.item(), rel=1e-13)
    kl.backward()
    assert torch.allclose(net.bias.grad, (net.bias - prior.bias) / 0.09)


def test_kl_counts_a_shared_std_for_each_weight():
    assert gaussian_kl(torch.zeros(10, 100), 0.5, 0, 1).item() == pytest.approx(1000 * (math.log(2) + 1 / 8 - 1 / 2))


def test_kl_keeps_what_float32_would_lose():
    # For σ/σ0 = 1 + ε, each weight costs ε² to first order.
    std = torch.full((100_000,), 1 + 2**-20)
    assert gaussian_kl(torch.zeros_like(std), std, 0, 1).item() == pytest.approx(100_000 * 2**-40, rel=1e-5)


def test_kl_refuses_what_would_be_miscounted():
    mean = torch.zeros(3)
    for arguments in [
        (mean, torch.ones(3, 1), 0, 1),
        ([mean, mean], [torch.ones(3)], 0, 1),
        (mean, -3, 0, -3),
        (mean, math.nan, 0, 1),
        (iter([]), 1, 0, 1),
    ]:
        with pytest.raises(ValueError):
            gaussian_kl(*arguments)


def test_bounded_cross_entropy():
    logits = torch.tensor([[0.01, 0.99], [1e-9, 1], [1, 1e-30]]).log()
    assert bounded_cross_entropy(logits, torch.zeros(3, dtype=torch.long)).tolist() == pytest.approx([0.5, 1, 0])


def test_minibatches_estimate_the_objective_without_bias():
    losses = torch.rand(100, dtype=torch.float64)
    assert objective(torch.tensor([0.0, 1.0]), 5, 100).item() == pytest.approx(0.05 - math.log(2) / 2)
    for value in (lambda x: objective(x, 5, 100), lambda x: LearntObjective(100)(x, 5)):
        assert sum(value(batch).item() for batch in losses.split(10)) / 10 == pytest.approx(value(losses).item())
        for bad in (losses.mean(), losses + 1):
            with pytest.raises(ValueError):
                value(bad)


def test_the_learnt_objective_descends_to_the_upper_end():
    losses = (torch.arange(200) < 30).double()
    want = minimize_scalar(
        lambda nu: nu - math.exp(0.15 * math.log(nu - 1) + 0.85 * math.log(nu) - (5 + math.log(20)) / 200),
        bounds=(1, 100),
    )
    learnt = LearntObjective(200).double()
    optimizer = torch.optim.LBFGS(learnt.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def step():
        optimizer.zero_grad()
        value = learnt(losses, 5)
        value.backward()
        return value

    optimizer.step(step)
    assert step().item() == pytest.approx(want.fun, abs=1e-7)
