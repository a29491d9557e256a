"""Makes `nlp.pipe(n_process=...)` safe after the parent has run torch."""

import os

import torch


def use_one_thread_after_fork() -> None:
    """OpenMP's threads do not survive a fork, and a child that asked for them would wait forever."""
    # Windows cannot fork.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
