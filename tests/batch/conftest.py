import pytest
import spacy
from spacy.language import Language

from nlpfcis.batch import sharing
from reading import saved


@pytest.fixture(scope="session")
def model(trained, tmp_path_factory):
    trained.to_disk(folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture(scope="session")
def terms(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("terms"), "terms.tsv", "Ada\tPER\nTalby\tLOC\n")


@pytest.fixture
def small_tasks(monkeypatch):
    """So that files of a few documents are shared out."""
    monkeypatch.setattr(sharing, "ANNOTATE_TOKENS", 30)
    monkeypatch.setattr(sharing, "CONVERT_TOKENS", 30)
    monkeypatch.setattr("nlpfcis.files.reading.SHORTCUT_BYTES", 0)


class Spy:
    """A component that notes each document's text, and raises `error` at one with the `word`."""

    def __init__(self):
        self.texts, self.word, self.error = [], None, None

    def __call__(self, doc):
        if self.word and self.word in doc.text:
            raise self.error
        self.texts.append(doc.text)
        return doc


_SPY = Spy()
Language.factory("test_spy", func=lambda nlp, name: _SPY)


@pytest.fixture
def spy(tmp_path):
    """In the pipeline at `spy.model`."""
    _SPY.__init__()
    nlp = spacy.blank("en")
    nlp.add_pipe("test_spy")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ada"}])
    _SPY.model = tmp_path / "spy"
    nlp.to_disk(_SPY.model)
    return _SPY
