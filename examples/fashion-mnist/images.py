"""The images, pooled and split at random."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Images:
    pixels: Tensor  # a row for each image
    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Tensor) -> "Images":
        return Images(self.pixels[rows], self.labels[rows])


def fashion_mnist(folder: Path) -> Images:
    """Return all 70,000 images. The official test images may be harder than the others, so the two sets are pooled."""

    def pooled(name: str, header_bytes: int) -> NDArray[np.uint8]:
        files = [gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes()) for part in ("train", "t10k")]
        return np.concatenate([np.frombuffer(file, np.uint8, offset=header_bytes) for file in files])

    pixels = torch.from_numpy(pooled("images-idx3", 16)).reshape(-1, 28 * 28)
    # The scale is a constant. One fitted to the images would show the prior the rows that certify it.
    return Images(pixels / 255, torch.from_numpy(pooled("labels-idx1", 8)).long())


def digits() -> Images:
    """Return scikit-learn's 1,797 images of 8 × 8 pixels."""
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    return Images(torch.from_numpy(pixels).float() / 16, torch.from_numpy(labels))


def split(images: Images) -> tuple[Images, Images]:
    """Return six sevenths of the images to train and certify on, in random order, and the seventh that is held out."""
    images, held_out = images[torch.randperm(len(images))], len(images) // 7
    return images[held_out:], images[:held_out]
