import pytest
import torch
from hypothesis import HealthCheck, settings
from thinc.api import fix_random_seed
from transformers import BertConfig, BertModel, BertTokenizer

import toy

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
# Tiny models gain nothing from a second thread.
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def seeded():
    fix_random_seed(0)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder with a small random BERT."""
    folder = tmp_path_factory.mktemp("bert")
    characters = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = sorted({word.lower() for doc in toy.corpus() for word in (t.text for t in doc)})
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *".,()[]-",
        *characters,
        *(f"##{c}" for c in characters),
    ]
    vocab = {piece: index for index, piece in enumerate(dict.fromkeys(pieces + words))}
    BertTokenizer(vocab=vocab, model_max_length=64).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(vocab), max_position_embeddings=64, initializer_range=0.1, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def trained(tiny_bert):
    """The whole chain, overfitted to the toy corpus. Not to be changed by a test."""
    fix_random_seed(0)
    nlp = toy.chain(tiny_bert)
    toy.train(nlp, steps=150)
    return nlp
