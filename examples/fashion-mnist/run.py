"""Train stochastic networks on Fashion-MNIST, certify them, and write the table."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

import coinbet
from coinbet.torch import LearntObjective, bounded_cross_entropy, certify_network
from images import Images, digits, fashion_mnist, split
from network import Network, as_in_torch
from training import QuadraticBound, train_posterior, train_prior


@dataclass(frozen=True)
class Settings:
    """Fix these before you see a certificate. To pick the best of several, divide DELTA by their number."""

    prior_std: float
    first_stage_std: float  # of the prior that has seen no image
    steps: int  # of training; a stage of the recursion takes half
    passes: int  # of a certificate; a stage of the recursion takes half
    draw_every: int
    stages: int


FULL = Settings(prior_std=0.03, first_stage_std=0.03, steps=3000, passes=100, draw_every=250, stages=6)
SMALL = Settings(prior_std=0.03, first_stage_std=0.2, steps=200, passes=20, draw_every=50, stages=3)

DELTA = 0.035  # for each certificate by itself
GAMMA = 0.5  # the share of the previous stage's loss that a stage of the recursion subtracts

# The standard recipe spends 0.025 of δ on the examples, and 0.01 on the mean of 150,000 whole passes.
STANDARD_PASSES, STANDARD_DRAWS_DELTA = 150_000, 0.01

NAMES = {"upper": "certificate", "held_out": "held out", "stages_by": "stages by"}  # in the tables

Loss = Callable[[Tensor, Tensor], Tensor]  # from logits and labels to a loss in [0, 1] for each image


def error(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.argmax(1) != labels).double()


def smooth_error(logits: Tensor, labels: Tensor) -> Tensor:
    return 1 - logits.softmax(1).gather(1, labels[:, None])[:, 0]


@dataclass(frozen=True)
class Study:
    images: Images  # in random order
    held_out: Images  # seen by no network and no certificate
    settings: Settings
    seed: int
    db: Path

    def half_data_prior(self) -> None:
        """Train a prior on the first half of the images and two posteriors on all. Certify on the second half."""
        half = len(self.images) // 2
        seen, unseen = self.images[:half], self.images[half:]
        prior = train_prior(self.untrained(self.settings.prior_std), seen, self.settings.steps)

        def surrogate(network: Network, batch: Images) -> Tensor:
            return bounded_cross_entropy(network.draw_for_each(batch.pixels), batch.labels)

        for training, objective in [
            ("betting objective", LearntObjective(len(unseen), DELTA)),
            ("quadratic bound", QuadraticBound(len(unseen), DELTA)),
        ]:
            posterior = train_posterior(prior, self.images, self.settings.steps, surrogate, objective)
            self.certify(posterior, prior, unseen, training, "error", error)
            self.certify(posterior, prior, unseen, training, "cross-entropy", bounded_cross_entropy)
            self.ship(posterior, prior, unseen, training)

    def ship(self, posterior: Network, prior: Network, unseen: Images, training: str) -> None:
        """Draw one ordinary network from the posterior, certify its error in one pass, and save it."""
        net = posterior.at_the_means()
        weights, result = certify_network(
            lambda drawn, batch: error(drawn(batch.pixels), batch.labels),
            unseen,
            net=net,
            std=as_in_torch(posterior.stds),
            prior=prior.at_the_means(),
            prior_std=as_in_torch(prior.stds),
            delta=DELTA,
            side="upper",
            experiment="single",
            params={"training": training, "seed": self.seed},
            db=self.db,
        )
        torch.save(weights, self.db.with_name(f"{training.replace(' ', '-')}-{self.seed}.pt"))
        net.load_state_dict(weights)
        held_out = error(net(self.held_out.pixels), self.held_out.labels).mean()
        coinbet.command("runs", "set", str(result.id), metrics={"held_out": held_out}, db=self.db)
        say(f"{training}, one network:\n{result}")

    def certify(self, posterior: Network, prior: Network, unseen: Images, training: str, name: str, loss: Loss) -> None:
        labels: dict[str, Any] = {
            "experiment": "table",
            "params": {"training": training, "loss": name, "seed": self.seed},
            "metrics": {"held_out": self.held_out_loss(posterior, loss)},
            "db": self.db,
        }
        joint, nested = coinbet.certify(
            lambda batch: loss(posterior.draw(batch.pixels), batch.labels),
            unseen,
            kl=posterior.kl(prior),
            passes=self.settings.passes,
            draw_every=self.settings.draw_every,
            method=["joint-mc", "nested-kl"],
            delta=DELTA,
            side="upper",
            **labels,
        )
        say(f"{training}, {name}:\n{coinbet.Results([joint, nested])}")

        # What the standard recipe would give if its passes had this mean. They were not made, so it is no certificate.
        figures: dict[str, Any] = {"empirical": joint.empirical, "n": joint.n, "kl": joint.kl, "delta": DELTA}
        standard = coinbet.bound(
            draw_count=STANDARD_PASSES,
            method="nested-kl",
            mc_share=STANDARD_DRAWS_DELTA / DELTA,
            side="upper",
            no_save=True,
            **figures,
        )
        source = f"nested kl at {STANDARD_PASSES:,} passes, on the mean of the {self.settings.passes} that were made"
        coinbet.record(method="standard", source=source, upper=standard.upper, **figures, **labels)

    def recursion(self) -> None:
        """Recursive PAC-Bayes (Wu, Zhang, Chérief-Abdellatif and Seldin, 2024), from a prior that has seen no image.

        Stage t trains π_t on its own chunk, with π_(t−1) as the prior, and bounds loss(π_t) − γ loss(π_(t−1)) on the
        images from that chunk on, which π_(t−1) has not seen. Stage 1 bounds the loss itself. Weighted by γ^(T−t),
        these add up to the loss of π_T.
        """
        n, stages = len(self.images), self.settings.stages
        cuts = [0] + [n >> (stages - t) for t in range(1, stages + 1)]  # each chunk doubles the images seen
        network, terms = self.untrained(self.settings.first_stage_std), []
        for t in range(1, stages + 1):
            network, results = self.stage(t, network, self.images[cuts[t - 1] : cuts[t]], self.images[cuts[t - 1] :])
            terms.append([(result, GAMMA ** (stages - t)) for result in results])
        metrics = {"held_out": self.held_out_loss(network, error)}
        for stages_of_one_method in zip(*terms, strict=True):
            total = coinbet.combine(
                *stages_of_one_method,
                target="error of the last stage",
                experiment="recursion",
                params={"stages_by": stages_of_one_method[0][0].method, "seed": self.seed},
                metrics=metrics,
                db=self.db,
            )
            say(f"the sum of the stages by {total.params['stages_by']}:\n{total}")

    def stage(self, t: int, prior: Network, chunk: Images, unseen: Images) -> tuple[Network, list[coinbet.Result]]:
        gamma, delta = (0 if t == 1 else GAMMA), DELTA / self.settings.stages

        def surrogate(network: Network, batch: Images) -> Tensor:
            new, old = (smooth_error(each.draw_for_each(batch.pixels), batch.labels) for each in (network, prior))
            return (new - gamma * old + gamma) / (1 + gamma)

        posterior = train_posterior(
            prior, chunk, self.settings.steps // 2, surrogate, LearntObjective(len(unseen), delta)
        )

        def excess(batch: Images) -> Tensor:
            """A hypothesis is a pair of independent draws. The second has one law in prior and posterior: no KL."""
            new, old = (error(each.draw(batch.pixels), batch.labels) for each in (posterior, prior))
            return new - gamma * old

        results = coinbet.certify(
            excess,
            unseen,
            kl=posterior.kl(prior),
            passes=self.settings.passes // 2,
            draw_every=self.settings.draw_every,
            range=(-gamma, 1),
            method=["joint-mc", "nested-kl"],
            delta=delta,
            side="upper",
            experiment="stages",
            params={"stage": t, "seed": self.seed},
            db=self.db,
        )
        say(f"stage {t}:\n{results}")
        return posterior, results

    def untrained(self, std: float) -> Network:
        return Network.untrained(self.images.pixels.shape[1], std)

    def held_out_loss(self, network: Network, loss: Loss) -> float:
        """Return the mean over ten draws for each image."""
        images = self.held_out
        return torch.cat([loss(network.draw_for_each(images.pixels), images.labels) for _ in range(10)]).mean().item()


def say(progress: str) -> None:
    print(progress, end="\n\n", file=sys.stderr)


def write_tables(db: Path) -> None:
    """Write each table beside the archive, as Markdown and as LaTeX, and print it."""
    for experiment, rows, columns, values in [
        ("table", ["loss", "training"], "method", ["upper", "empirical", "kl", "held_out"]),
        ("single", ["training"], "none", ["upper", "empirical", "held_out"]),
        ("stages", ["stage"], "method", ["upper", "kl"]),
        ("recursion", ["stages_by"], "none", ["upper", "held_out"]),
    ]:
        markdown, latex = db.with_name(experiment + ".md"), db.with_name(experiment + ".tex")
        coinbet.export(
            experiment=experiment,
            rows=rows,
            columns=columns,
            value=values,
            percent=[value for value in values if value != "kl"],
            digits={"kl": 2} if "kl" in values else None,
            name={key: name for key, name in NAMES.items() if key in rows + values},
            out=[markdown, latex],
            db=db,
        )
        print(markdown.read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist", help="the four .gz files")
    parser.add_argument("--digits", action="store_true", help="a small version, on scikit-learn's digits")
    parser.add_argument("--out", type=Path, default="fashion-mnist-results", help="for the archive and the tables")
    parser.add_argument("--seed", type=int, default=0, help="the tables average the seeds that are in the archive")
    arguments = parser.parse_args()
    if not arguments.digits and not arguments.data.is_dir():
        parser.error(f"there is no {arguments.data}: install Debian's dataset-fashion-mnist, or give --data")

    torch.set_num_threads(1)  # the network is too small to gain from more
    torch.manual_seed(arguments.seed)
    arguments.out.mkdir(parents=True, exist_ok=True)
    db = arguments.out / "results.db"
    images, settings = (digits(), SMALL) if arguments.digits else (fashion_mnist(arguments.data), FULL)
    study = Study(*split(images), settings, arguments.seed, db)
    study.half_data_prior()
    study.recursion()
    write_tables(db)


if __name__ == "__main__":
    main()
