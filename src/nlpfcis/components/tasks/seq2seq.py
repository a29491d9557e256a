"""The `seq2seq` component: a text for a text, from a recurrent decoder with attention and beam search."""

from collections.abc import Iterable
from functools import lru_cache, partial

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...corpus.grouping import like_lengths
from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.decoder import AttentionDecoder, Memory
from ...layers.search import beam_search
from ...layers.vocabulary import RESERVED
from ..base import with_network
from ..text import Text
from .base import task
from .metrics import accuracy, bleu
from .networks import DatasetEmbedding
from .text_task import TextTask


@registry.architectures("nlpfcis.Seq2Seq.v1")
def build_seq2seq(
    tok2vec: Tok2Vec, hidden: int = 256, depth: int = 1, precision: Precision = "auto"
) -> Tok2Vec:
    return with_network("seq2seq", tok2vec, partial(Seq2SeqNetwork, hidden=hidden, depth=depth), precision)


class Seq2SeqNetwork(nn.Module):
    def __init__(self, width: int, pieces: int, datasets: int, *, hidden: int, depth: int) -> None:
        super().__init__()
        self.datasets = DatasetEmbedding(datasets, width)
        self.norm = nn.LayerNorm(width)
        self.decoder = AttentionDecoder(RESERVED + pieces, memory_width=width, width=hidden, depth=depth)
        # Attention starts out even. Left to chance, it would start out fixed on the wrong words.
        nn.init.zeros_(self.decoder.query.weight)

    def forward(self, texts: list[Tensor]) -> Memory:
        """texts: (words, width) each."""
        states = self.norm(pad_sequence(texts, batch_first=True))
        mask = pad_sequence([text.new_ones(len(text)) for text in texts], batch_first=True)
        return Memory(
            states, mask.bool(), (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        )


@task("seq2seq", "nlpfcis.Seq2Seq.v1", beams=4, vocabulary_size=4000)
class Seq2Seq(TextTask[list[int], str]):
    """It writes byte-pair pieces learnt from the training outputs, so it can spell any word."""

    METRICS = {"bleu": bleu, "acc": accuracy}  # noqa: RUF012
    # Input words decoded at once.
    CHUNK = 1024

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Tok2Vec,
        attribute: str | None,
        metric: str | None,
        loss_weight: float,
        beams: int,
        vocabulary_size: int,
    ) -> None:
        super().__init__(nlp, name, model, attribute, metric, loss_weight)
        self.beams = beams
        self.vocabulary_size = vocabulary_size

    @property
    def pieces(self) -> Tokenizer:
        return _load(self.cfg["pieces"])

    def learn_labels(self, examples: Iterable[Example]) -> None:
        if not (outputs := list(filter(None, map(self.gold, examples)))):
            raise ValueError(f"{self.name!r} needs examples with a text in doc._.tasks[{self.name!r}].")
        if "pieces" not in self.cfg:
            self.cfg["pieces"] = _learn_pieces(outputs, self.vocabulary_size).to_str()
        self.cfg["longest"] = max(self.cfg.get("longest", 0), *map(len, self.pieces.encode_batch(outputs)))

    def build(self, nlp: Language | None) -> None:
        self.build_network(pieces=self.pieces.get_vocab_size())

    def target(self, example: Example, text: Text) -> list[int] | None:
        return [RESERVED + piece for piece in self.pieces.encode(self.gold(example)).ids] or None

    def loss(self, texts: list[Text], targets: list[list[int]]) -> Tensor:
        return self.network.decoder.loss(self._memory(texts), targets)

    def decode(self, texts: list[Text]) -> list[str]:
        def search(batch: list[int]) -> list[list[int]]:
            memory = self._memory([texts[index] for index in batch])
            # This only stops a decoder that repeats itself.
            limit = 2 * self.cfg["longest"]
            return beam_search(self.network.decoder, memory, max_length=limit, beams=self.beams)

        outputs = [""] * len(texts)
        batches = list(like_lengths(list(map(len, texts)), self.CHUNK))
        for batch, found in zip(batches, self.map_chunks(search, batches), strict=True):
            for index, ids in zip(batch, found, strict=True):
                outputs[index] = self.pieces.decode([piece - RESERVED for piece in ids]).strip()
        return outputs

    def _memory(self, texts: list[Text]) -> Memory:
        return self.network(list(next(self.vectors(texts)).split(list(map(len, texts)))))


def _learn_pieces(texts: list[str], size: int) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=size, min_frequency=2, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


_load = lru_cache(maxsize=16)(Tokenizer.from_str)
