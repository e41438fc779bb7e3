"""The processes that `torchrun` started, or the one that runs alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from os import environ

import torch
from torch import distributed


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    leader: bool = True  # the one that prepares the data, reports and writes files

    def any(self, flag: bool) -> bool:
        """Whether any rank raised the flag. Every rank waits here for the others."""
        if not distributed.is_initialized():
            return flag
        count = torch.tensor(int(flag), device=self.device)
        distributed.all_reduce(count)
        return bool(count)


@contextmanager
def joined_ranks() -> Iterator[Ranks]:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(device)
    if "RANK" not in environ:
        yield Ranks(device)
        return
    # The others wait while the leader prepares a corpus, which can take long.
    distributed.init_process_group(timeout=timedelta(hours=6))
    try:
        yield Ranks(device, leader=distributed.get_rank() == 0)
    finally:
        distributed.destroy_process_group()
