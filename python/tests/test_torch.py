import copy
import math

import numpy as np
import pytest
import torch
from conftest import refusal
from scipy.optimize import minimize_scalar
from torch.distributions import Normal, kl_divergence

import coinbet
from coinbet.torch import LearntObjective, bounded_cross_entropy, certify_network, gaussian_draw, gaussian_kl, objective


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


class OnAppleGPU(torch.Tensor):
    """Stands in for a device that has no float64."""

    is_mps = True

    def cpu(self):
        return self.as_subclass(torch.Tensor)

    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        result = super().__torch_function__(func, types, args, kwargs)
        with torch._C.DisableTorchFunctionSubclass():
            assert not any(isinstance(each, torch.Tensor) and each.dtype == torch.float64 for each in (result, *args))
        return result


def test_a_device_without_float64():
    mean = torch.tensor([0.3, -0.4], requires_grad=True)
    there = mean.as_subclass(OnAppleGPU)
    kl = gaussian_kl(there, 0.5, 0, 0.5)
    assert (kl.dtype, kl.item()) == (torch.float64, pytest.approx(0.5))
    losses = torch.tensor([0.0, 1.0]).as_subclass(OnAppleGPU)
    LearntObjective(10)(losses, kl)
    objective(losses, kl, 10).backward()
    assert mean.grad.tolist() == pytest.approx([0.12, -0.16])
    assert gaussian_draw(there, 0.5, 0, 0.5)[1] == gaussian_draw(mean, 0.5, 0, 0.5)[1]


def test_a_draws_log_ratio_is_that_of_the_densities():
    means = [torch.randn(4, 3, dtype=torch.float64), torch.tensor(0.2, dtype=torch.float64)]
    stds = [torch.rand_like(mean) + 0.1 for mean in means]
    weights, ratio = gaussian_draw(means, stds, 0.25, 0.5, seed=3)
    prior = Normal(*torch.tensor([0.25, 0.5], dtype=torch.float64))
    want = sum(
        (Normal(m, s).log_prob(w) - prior.log_prob(w)).sum() for m, s, w in zip(means, stds, weights, strict=True)
    )
    assert ratio == pytest.approx(want.item(), rel=1e-12)
    assert gaussian_draw(means, stds, 0.25, 0.5, seed=3)[1] == ratio != gaussian_draw(means, stds, 0.25, 0.5, seed=4)[1]


def test_a_draw_is_independent_of_the_seed_that_trained():
    size = 100_000
    (noise,), _ = gaussian_draw(torch.full((size,), 2.0), 3, 0, 1, seed=0)
    assert (noise.dtype, noise.mean().item(), noise.std().item()) == (
        torch.float32,
        *(pytest.approx(x, abs=0.04) for x in (2, 3)),
    )
    for other in (torch.randn(size), np.random.default_rng(0).standard_normal(size)):
        assert abs(np.corrcoef(noise.numpy(), np.asarray(other))[0, 1]) < 0.02


@pytest.fixture
def trained():
    prior = torch.nn.Sequential(
        torch.nn.Linear(4, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(), torch.nn.Linear(8, 2)
    )
    net, x = copy.deepcopy(prior), torch.randn(300, 4)
    with torch.no_grad():
        net[3].bias += 0.1
    return {"data": (x, (x[:, 0] > 0).long()), "net": net, "std": 0.1, "prior": prior, "prior_std": 0.1}


def errors(network, x, y):
    return network(x).argmax(1) != y


def test_the_certificate_is_that_of_the_network_returned(trained):
    before = copy.deepcopy(trained["net"].state_dict())
    state, result = certify_network(errors, **trained, seed=1, side="upper", params={"lr": 0.1})
    assert all(torch.equal(before[name], tensor) for name, tensor in trained["net"].state_dict().items())

    shipped = copy.deepcopy(trained["net"]).eval()
    shipped.load_state_dict(state)
    ratio = (
        (state["3.bias"] - trained["prior"][3].bias).square() - (state["3.bias"] - before["3.bias"]).square()
    ).sum() / 0.02
    want = coinbet.bound(errors(shipped, *trained["data"]), log_ratio=ratio, side="upper", no_save=True)
    assert ratio > 0
    assert (result.n, result.empirical, result.upper) == (300, want.empirical, pytest.approx(want.upper, abs=1e-6))
    assert result.params == {"lr": "0.1", "draw_seed": "1"}
    coinbet.command("runs", "verify")


def test_what_the_log_ratio_does_not_pay_for_is_refused(trained):
    net = trained["net"].eval()
    assert refusal(certify_network, lambda _, x, y: errors(net, x, y), **trained).code == "not-the-draw"
    net.train()(trained["data"][0])  # the batch statistics learn from these rows
    assert refusal(certify_network, errors, **trained).code == "buffers-differ"
