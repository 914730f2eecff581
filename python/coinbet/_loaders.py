"""PyTorch's data sets and loaders, in an order that stays the same. This module needs PyTorch."""

from typing import Any

from torch.utils import data as torch_data
from torch.utils.data import DataLoader, Dataset

# These choose no row by its content, nor any twice.
_PLAIN_SAMPLERS = (torch_data.SequentialSampler, torch_data.RandomSampler, torch_data.SubsetRandomSampler, list, range)


def in_fixed_order(data: Dataset[Any] | DataLoader[Any], size: int) -> tuple[DataLoader[Any], int]:
    """Return a loader of the same rows, none dropped and none shuffled, and their number.

    A row must be the same example in every pass. Only the sampler's rows are taken: the prior may have seen the others.
    """
    given = data if isinstance(data, DataLoader) else DataLoader(data)
    if given.batch_size is None or type(given.sampler) not in _PLAIN_SAMPLERS:
        raise TypeError("this loader or data set makes its own choice of rows or batches: give a Dataset or a Subset")
    positions = sorted(given.sampler)
    if len(set(positions)) < len(positions):
        raise ValueError("the loader's sampler takes some examples twice, which would count as separate ones")
    loader = DataLoader(
        given.dataset,
        size,
        sampler=positions,
        collate_fn=given.collate_fn,
        num_workers=given.num_workers,
        persistent_workers=given.num_workers > 0,
        worker_init_fn=given.worker_init_fn,
        multiprocessing_context=given.multiprocessing_context,
        pin_memory=given.pin_memory,
    )
    return loader, len(positions)
