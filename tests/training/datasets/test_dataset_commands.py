"""Every task type in one run, from the dataset file to predictions in the files' own shape."""

import pytest
import spacy

import nlpfcis
import toy
import toy_tasks
from running import files, run
from toy_tasks import FILES, PAIRS, TREEBANK, task

SETTINGS = ["training.optimizer.learn_rate=0.01", "training.dropout=0", "training.eval_frequency=1000"]
SETTINGS += ["components.encoder.model.precision=fp32", "components.encoder.model.overlap=8"]


def train(datasets, output, encoder, steps, *more):
    settings = [f"--set={setting}" for setting in SETTINGS]
    return run(
        "train",
        "--datasets",
        datasets,
        "-o",
        output,
        "--encoder",
        encoder,
        "--steps",
        steps,
        *settings,
        *more,
    )


@pytest.fixture(scope="module")
def model(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tasks")
    result = train(toy_tasks.write(folder), folder / "run", tiny_bert, 160, "--smoothing", 0.5)
    assert result.exit_code == 0, result.output
    return folder / "run" / "model-best"


def annotate(model, folder, text, *options):
    (folder / "in.txt").write_text(text, encoding="utf-8")
    result = run("annotate", folder / "in.txt", "-o", folder / "out", "--model", model, *options)
    assert result.exit_code == 0, result.output
    (name,) = (name for name in files(folder / "out") if name.count(".") == 1)
    return (folder / "out" / name).read_text("utf-8")


def test_the_result_is_an_ordinary_pipeline(model):
    nlp = spacy.load(model)
    doc = nlp("Ada Reyes founded Norvex.")
    assert [(t.lemma_, t.pos_, t.dep_, t.head.i) for t in doc[1:3]] == [
        ("Reyes", "PROPN", "flat", 0),
        ("found", "VERB", "ROOT", 2),
    ]
    assert [(span.text, span.label_) for span in doc.ents] == [("Ada Reyes", "PER"), ("Norvex", "ORG")]
    assert str(doc[2].morph) == "Mood=Ind|Tense=Past" and doc.cats["glad"] > 0.5
    assert (
        nlp.meta["performance"]["similarity_pearson"] > 0.9
        and nlp.meta["performance"]["masked_perplexity"] > 1
    )


def test_every_token_task_is_written_back_to_its_column(model, tmp_path):
    rows = [line.split("\t") for line in TREEBANK.split("\n")]
    blanked = ([*row[:2], *"_" * 7, row[9]] if row[1:] else row for row in rows)
    text = "\n".join(map("\t".join, blanked)).replace("# mood: sad", "# mood: glad")
    assert annotate(model, tmp_path, text) == TREEBANK.replace("B-PER|B-FIRST", "B-FIRST|B-PER")


def test_missing_columns_and_comments_are_added(model, tmp_path):
    comment, *rows = annotate(model, tmp_path, "1\tNorvex\n2\tgrew\n", "--dataset", "ud").splitlines()
    assert comment == "# mood = glad"
    assert rows[1].split("\t")[:8] == ["2", "grew", "grow", "VERB", "O", "Mood=Ind|Tense=Past", "0", "root"]


def test_pairs_get_their_labels_and_numbers(model, tmp_path):
    text = PAIRS.replace("yes\t40", "no\t0")
    found, right = (
        [line.split("\t") for line in own.splitlines()]
        for own in (annotate(model, tmp_path, text, "--dataset", "PAIRS"), PAIRS)
    )
    assert [row[:3] for row in found] == [row[:3] for row in right]
    assert [float(row[3]) for row in found[1:]] == pytest.approx([40, 10, 0, 50], abs=8)


def test_raw_text_is_a_text_a_line_for_a_sentence_level_dataset(model, tmp_path):
    assert annotate(model, tmp_path, "It rained.\nNorvex grew.", "--dataset", "MT") == FILES["MT"]


def test_raw_text_gets_only_the_chosen_datasets_tasks(model, tmp_path):
    table = annotate(model, tmp_path, "Ada Reyes founded Norvex.", "--dataset", "UD")
    assert "founded\tfound\tVERB" in table and "nested" in table and "german" not in table


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PAIRS, [], "say with --dataset"),
        (PAIRS, ["--dataset", "RTE"], "Choose from MT, PAIRS, RAW, UD"),
        ("One text.\n", ["--dataset", "PAIRS"], "no tabs"),
        ("a\tb\nc\td\ne\tf\tg\n", ["--dataset", "MT"], "line 3"),
    ],
)
def test_a_file_that_does_not_fit_leaves_no_output(model, tmp_path, text, options, message):
    (tmp_path / "in.txt").write_text(text)
    result = run("annotate", tmp_path / "in.txt", "-o", tmp_path / "out", "--model", model, *options)
    assert result.exit_code == 1 and message in result.output
    assert not (tmp_path / "out" / "in.txt").exists()


def test_evaluate_scores_the_tasks_of_the_files_dataset(model, tmp_path):
    (tmp_path / "gold.txt").write_text(PAIRS.replace("yes\t40", "no\t40"))
    result = run("evaluate", tmp_path / "gold.txt", "--model", model, "--dataset", "PAIRS")
    scores = dict(line.split() for line in result.output.splitlines())
    assert scores["entails_acc"] == "75.00" and "upos_acc" not in scores


def test_a_language_model_is_scored_on_the_tagged_file_that_it_was_trained_on(tiny_bert, tmp_path):
    datasets = {"TAGGED": {"word_idx": 0, "tasks": {"masked": task("mlm")}}}
    path = toy_tasks.write(tmp_path, datasets, {"TAGGED": "Ada\tB-PER\nleft\tO\nTalby\tB-LOC\n\n"})
    assert train(path, tmp_path / "run", tiny_bert, 1).exit_code == 0
    result = run("evaluate", tmp_path / "TAGGED.txt", "--model", tmp_path / "run/model-best")
    assert "masked_perplexity" in result.output


def test_an_input_is_never_replaced(model):
    path = model.parents[1] / "MT.txt"
    result = run("annotate", path, "-o", path.parent, "--model", model, "--dataset", "MT")
    assert result.exit_code == 1 and path.read_text("utf-8") == FILES["MT"]


def test_entity_and_relation_components_join_the_run(tiny_bert, tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / "corpus.jsonl")
    datasets = {
        "UD": {"word_idx": 1, "tasks": {"upos": task("seq", 3), "names": task("seq_bio", 4)}},
        "NEWS": {"tasks": {"mentions": task("mrc_ner", loss_weight=2)}},
    }
    path = toy_tasks.write(tmp_path, datasets, FILES | {"NEWS": (tmp_path / "corpus.jsonl").read_text()})
    more = [tmp_path / "corpus.jsonl", "--dev", tmp_path / "corpus.jsonl", "--component", "doc_relations"]
    result = train(path, tmp_path / "run", tiny_bert, 6, *more)
    assert result.exit_code == 0, result.output
    nlp = spacy.load(tmp_path / "run" / "model-best")
    assert nlp.pipe_names == ["sentencizer", "encoder", "upos", "names", "mrc_ner", "doc_relations"]
    assert nlp.get_pipe("mrc_ner").loss_weight == 2
    assert all(
        nlp.meta["performance"][name] is not None for name in ("upos_acc", "mentions_f", "relations_f")
    )
