"""MaChAmp's task types (van der Goot et al., 2021), each a factory of the same name."""

from . import classification, dependency, mlm, mlm_network, multiseq, seq, seq2seq, seq_bio, string2string  # noqa: F401
from .base import TASKS

__all__ = ["TASKS"]
