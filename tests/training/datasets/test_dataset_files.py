import random
from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

import toy_tasks
from nlpfcis import CorpusError, CorpusWarning
from nlpfcis.annotations.tasks import Membership, get_membership, set_membership, text_starts
from nlpfcis.corpus.source import Source
from nlpfcis.training.datasets.batches import create_batcher
from nlpfcis.training.datasets.cells import read_inputs, read_labels, write_labels
from nlpfcis.training.datasets.config import build_datasets_config
from nlpfcis.training.datasets.instances import read_instances
from nlpfcis.training.datasets.loading import load_datasets
from nlpfcis.training.datasets.reader import create_datasets
from nlpfcis.training.datasets.shapes import shape_of
from nlpfcis.training.datasets.spec import Dataset
from toy_tasks import task

TAGS = {"word_idx": 0, "tasks": {"tag": task("seq", 1)}}
TREES = {"word_idx": 0, "tasks": {"tree": task("dependency", 1)}}
TEXTS = {"sent_idxs": [0], "tasks": {"label": task("classification", 1)}}


def examples(folder, section, text, split="train"):
    datasets = load_datasets(toy_tasks.write(folder, {"A": section}, {"A": text}))
    sections = {name: dataset.model_dump(exclude_defaults=True) for name, dataset in datasets.items()}
    return list(create_datasets(sections, split)(spacy.blank("xx")))


def configure(folder, datasets, files):
    return build_datasets_config(toy_tasks.write(folder, datasets, files), lambda _: None)


def test_comments_trailing_commas_and_a_missing_comma_are_read(tmp_path):
    (tmp_path / "a.tsv").write_text("a\tb\n")
    (tmp_path / "d.json").write_text("""\ufeff{ // two datasets
        "en_ewt-2.7": {"train_data_path": "a.tsv", "dev_data_path": "a.tsv", "word_idx": 0, # one
            "tasks": {"pos": {"task_type": "seq", "column_idx": 1, "metric": "f1_macro",},}}
        /* none */ "B": {"train_data_path": "a.tsv", "sent_idxs": 0, "tasks": {"m": {"task_type": "mlm"}}},
    }""")
    first, second = load_datasets(tmp_path / "d.json").values()
    assert first.dev_data_path == str(tmp_path / "a.tsv") and first.tasks["pos"].metric == "macro_f1"
    assert second.sent_idxs == [0]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        (TAGS | {"max_sent": 3}, "A: unknown key 'max_sent'. Did you mean max_sents"),
        (TAGS | {"tasks": {"t": task("seq", 1, order=1)}}, "A.tasks.t: unknown key 'order'"),
        (TAGS | {"tasks": {"t": task("seqq", 1)}}, "unknown task_type 'seqq'. Did you mean seq?"),
        (TAGS | {"tasks": {"t": task("seq")}}, "column_idx is missing"),
        (TAGS | {"tasks": {"t": task("seq", "one")}}, "A.tasks.t.column_idx: .*integer"),
        (TAGS | {"tasks": {"t": task("seq", 0)}}, "which is the input"),
        (TAGS | {"tasks": {"t": task("seq", 1, metric="bleu")}}, "'bleu' does not fit"),
        (TAGS | {"tasks": {"encoder": task("seq", 1)}}, "Rename the task"),
        (TAGS | {"sent_idxs": [0]}, "not both"),
        (TAGS | {"train_data_path": "gone"}, "A.train_data_path: there is no gone"),
        (TEXTS | {"tasks": TAGS["tasks"]}, "needs word_idx"),
        ({"word_idx": 0}, "A.tasks: this is missing"),
    ],
)
def test_mistakes_in_the_configuration_are_named(tmp_path, section, message):
    with pytest.raises(CorpusError, match=f"datasets.json: .*{message}"):
        examples(tmp_path, section, "a\tb\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [('{\n"A": {"a": [}}', "line 2"), ('{"A": {}, "A": {}}', "twice"), ("[]", "no dataset")],
)
def test_a_configuration_that_is_no_json_object_is_refused(tmp_path, text, message):
    (tmp_path / "d.json").write_text(text)
    with pytest.raises(CorpusError, match=message):
        load_datasets(tmp_path / "d.json")


@pytest.mark.parametrize(
    ("section", "text", "message"),
    [
        (TAGS, "a\tX\nb\nc\tX\n", "line 2: found 1 tab-separated columns, but most lines have 2"),
        (TAGS, "a\nb\tX\nc\tX\n", "line 1: found 1"),
        (TAGS, "a X\nb X\n", "no tabs"),
        (TAGS, "a\tX\n\tX\n", "line 2: the token, in column 0, is empty"),
        (TREES, "a\t2\troot\n", "line 1: the head in column 1 is '2', not a number from 0 to 1"),
        (TREES, "a\troot\t0\n", "the head's column comes first"),
        (TAGS | {"tasks": {"t": task("seq_bio", 1)}}, "a\tO\nb\tPER\n", "line 2: 'PER' is not an entity tag"),
        (TEXTS | {"tasks": {"t": task("regression", 1)}}, "text\tscore\n", "line 1: .*skip_first_line"),
        (TEXTS, "a\tx\nb\tx\nc\td\tx\n", "line 3: found 3"),
    ],
)
def test_mistakes_in_the_data_name_their_line(tmp_path, section, text, message):
    with pytest.raises(CorpusError, match=f"A.txt.*{message}"):
        examples(tmp_path, section, text)


def test_a_hash_makes_no_comment(tmp_path):
    text = "# id = 1\r\n#talby\tB\r\n#\tO\r\n\t\r\n\r\n# padded by a spreadsheet\t\r\n#\tX\t\r\nb\t"
    found = [(e.reference.text.split(), e.reference._.tasks["tag"]) for e in examples(tmp_path, TAGS, text)]
    assert found == [(["#talby", "#"], ["B", "O"]), (["#", "b"], ["X", ""])]


def test_quotes_are_text_unless_a_spreadsheet_has_doubled_them(tmp_path):
    found = examples(tmp_path, TEXTS, '"Go\tx\n"Go"\tx\n"Say ""go""."\tx\n')
    assert [example.predicted.text for example in found] == ['"Go', '"Go"', 'Say "go".']


def test_a_treebank_gives_its_words_labels_and_dataset_ids(tmp_path):
    example = examples(tmp_path, toy_tasks.DATASETS["UD"], toy_tasks.TREEBANK)[1]
    assert example.predicted.text.split() == ["It", "rained", "in", "Talby"] and not example.predicted._.tasks
    assert example.reference._.tasks["dependency"] == ["2:nsubj:expl", "0:root", "4:case", "2:obl"]
    assert example.reference._.tasks["mood"] == "sad"
    assert get_membership(example.predicted).embedding == "blog"


def test_a_header_is_skipped_and_only_training_is_capped(tmp_path):
    section = toy_tasks.DATASETS["PAIRS"] | {"max_sents": 3}
    train, dev = (examples(tmp_path, section, toy_tasks.PAIRS, split) for split in ("train", "dev"))
    assert [example.reference._.tasks["entails"] for example in train] == ["yes", "no", "no"] and len(
        dev
    ) == 4
    assert train[2].predicted[text_starts(train[2].predicted)[1] :].text.strip() == "Nothing happened."


def test_a_header_that_is_not_skipped_gets_a_note(tmp_path):
    with pytest.warns(CorpusWarning, match="only the first row has the label 'label'"):
        configure(tmp_path, {"A": TEXTS}, {"A": "text\tlabel\n" + "a\tx\nb\ty\n" * 40})


CELLS = st.text("a#\"'é,\u2028", min_size=1, max_size=3).filter(lambda cell: cell == cell.strip())


@given(st.lists(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), min_size=1, max_size=4))
def test_what_is_written_is_read_and_the_rest_stays(tmp_path_factory, sentences):
    path = tmp_path_factory.getbasetemp() / "tokens.txt"
    dataset = Dataset(train_data_path="", **TAGS)

    def text(label):
        blocks = ("".join(f"{word}\t{label or tag}\tz\n" for word, tag in rows) for rows in sentences)
        return "".join(f"# a comment\n{block}\n" for block in blocks) + "end\tO\tz\n" * 9

    path.write_text(text("_"), encoding="utf-8")
    instances = list(read_instances(Source(path), dataset, labelled=False))
    for instance, rows in zip(instances, sentences, strict=False):
        write_labels(instance, "tag", dataset, [tag for _, tag in rows])
        assert [
            *zip(
                read_inputs(instance, dataset, path), read_labels(instance, "tag", dataset, path), strict=True
            )
        ] == rows
    assert "".join(instance.text() for instance in instances) == text(None)


def test_tasks_of_one_name_share_a_component_and_must_agree(tmp_path):
    files = {"A": "a\tNN\n", "B": "b\tVB\n"}
    other = {"word_idx": 0, "tasks": {"tag": task("seq", 1, loss_weight=2)}}
    config = configure(tmp_path, {"A": TAGS, "B": other}, files)
    assert config["nlp"]["pipeline"] == ["sentencizer", "encoder", "tag"]
    assert (config["components"]["tag"]["loss_weight"], config["components"]["tag"]["attribute"]) == (
        2,
        "tag",
    )
    with pytest.raises(CorpusError, match="one has the task_type seq and another multiseq"):
        configure(tmp_path, {"A": TAGS, "B": TAGS | {"tasks": {"tag": task("multiseq", 1)}}}, files)


@pytest.mark.parametrize(("smoothing", "sizes"), [(1, [180, 20]), (0.5, [150, 50]), (0, [100, 100])])
def test_batches_have_one_dataset_and_sizes_are_smoothed_afresh(smoothing, sizes):
    vocab = spacy.blank("xx").vocab
    data = []
    for name in "A" * 180 + "B" * 20:
        set_membership(doc := Doc(vocab, words=["a"] * random.randint(1, 9)), Membership(name, []))
        data.append(Example(doc, doc))
    batcher = create_batcher(30, smoothing)
    epochs = [list(batcher(data)) for _ in range(2)]
    names = [[get_membership(example.predicted).dataset for example in batch] for batch in epochs[0]]
    assert all(len(set(own)) == 1 for own in names)
    assert Counter(name for own in names for name in own) == dict(zip("AB", sizes, strict=True))
    first, second = ({id(example) for batch in epoch for example in batch} for epoch in epochs)
    assert len(first) == sizes[0] + 20 and (first == second) == (smoothing == 1)


def test_a_language_model_claims_a_bio_file_only_for_its_words_and_from_no_other_task(tmp_path):
    def dataset(word_idx, own):
        return Dataset(train_data_path="a", word_idx=word_idx, tasks={"own": own})

    (path := tmp_path / "a.bio").write_text("Ada\tB-PER\nleft\tO\nTalby\tB-LOC\n")
    masked, tagged = dataset(0, task("mlm")), dataset(1, task("seq_bio", 4))
    assert shape_of(Source(path), {"masked": masked}).name == "masked"
    assert shape_of(Source(path), {"masked": dataset(1, task("mlm"))}) is None
    assert shape_of(Source(path), {"masked": masked, "tagged": tagged}) is None
