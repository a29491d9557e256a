"""What `nlpfcis train` chooses when it is not told."""

from typing import Any

ENCODERS = {"en": "sentence-transformers/all-MiniLM-L6-v2", "zh": "google-bert/bert-base-chinese"}
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOKENIZERS = {"zh": {"@tokenizers": "nlpfcis.Characters.v1"}}

# Where a component differs from its factory's defaults. The encoder's are under "encoder".
COMPONENT_SETTINGS: dict[str, dict[str, Any]] = {}

HEAD_RATE = 1e-3
PRETRAINED_RATE = 5e-5
# For adapters. An encoder that is at least BASE_WIDTH wide needs the lower rate.
SMALL_ADAPTER_RATE = 1e-3
BASE_ADAPTER_RATE = 4e-4
BASE_WIDTH = 768
WARMUP_SHARE = 0.06
DROPOUT = 0.1

# On a CPU, many small steps learn more in a minute than a few large ones.
BATCH_WORDS = 800
# Longer training documents are cut between sentences. Coreference and relations need more context.
PIECE_WORDS = 1000
LINKED_PIECE_WORDS = 5000

# The length of a run that has neither --steps nor --minutes.
EPOCHS = 10
FEWEST_STEPS = 300
MOST_STEPS = 20_000

MOST_EVALUATIONS = 10
EVALUATION_SHARE = 0.1
# The time that scoring a word takes, beside that of training on one.
EVALUATION_COST = 0.5


def steps_for(words: int) -> int:
    return min(max(round(EPOCHS * words / BATCH_WORDS), FEWEST_STEPS), MOST_STEPS)


def evaluations_within(total: float, cost: float) -> int:
    """How many evaluations a run can afford, the last included. Both are in one unit: words or seconds."""
    return min(max(int(EVALUATION_SHARE * total / max(cost, 1e-9)), 1), MOST_EVALUATIONS)
