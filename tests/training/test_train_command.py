import json
import shutil

import pytest
import spacy
from spacy.cli.train import train

import nlpfcis
import toy
from reading import saved
from running import run

PARSED = "".join(
    f"1\t{noun}\t{noun.lower()}\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\n2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_\n\n"
    for noun in ("Ada", "Bo", "Norvex")
)


def config_of(folder):
    return spacy.util.load_config(folder / "config.cfg", interpolate=True)


def test_a_chain_learns_and_spacy_train_takes_its_config(command, tmp_path):
    rate = "training.optimizer.learn_rate=0.003"
    result = run(*command("doc_relations", "mrc_ner", "entity_coref"), "--steps", 100, "--set", rate)
    assert result.exit_code == 0
    assert "4 of the 4 dev documents are also training documents" in result.stderr
    assert ["founded", "by", "100.00", "100.00", "100.00", "2", "2"] in map(
        str.split, result.stdout.splitlines()
    )
    nlp = spacy.load(tmp_path / "out/model-best")
    assert nlp.pipe_names == ["sentencizer", "encoder", *toy.HEADS]
    assert toy.findings(nlp(toy.TEXTS[0])) == toy.findings(toy.corpus()[0])
    assert nlp.meta["performance"]["relations_ign_f"] == 0
    train(tmp_path / "out/config.cfg", tmp_path / "plain", overrides={"training.max_steps": 1})
    assert spacy.load(tmp_path / "plain/model-best").pipe_names == nlp.pipe_names


@pytest.mark.parametrize(
    ("components", "given"),
    [(["doc_relations"], "entities"), (["entity_coref,doc_relations"], "mentions")],
)
def test_what_no_component_finds_is_given(command, tmp_path, components, given):
    assert f"finds the {given}" in run(*command(*components), "--steps", 1).stdout
    assert config_of(tmp_path / "out")["corpora"]["dev"]["given"] == ["sentences", given]


@pytest.mark.parametrize("components", [["ner", "senter"], ["spancat"], ["radical_ner"]])
def test_any_mention_component_is_scored_by_label(command, components):
    assert "\n  PER " in run(*command(*components), "--steps", 2).stdout


def test_spacys_token_components(command, tmp_path):
    components = ["tagger", "morphologizer", "trainable_lemmatizer", "parser"]
    data = saved(tmp_path, "a.conllu", PARSED)
    result = run(
        *command(*components, data=data), "--steps", 40, "--set", "components.parser.min_action_freq=1"
    )
    assert "Parts of speech" in result.stdout
    token = spacy.load(tmp_path / "out/model-best")("Ada left")[1]
    assert (token.tag_, token.pos_, token.lemma_, token.dep_) == ("VBD", "VERB", "leave", "ROOT")
    table = run("evaluate", data, "--model", tmp_path / "out/model-best").stdout
    assert ["Heads", "(UAS)", "100.00"] in map(str.split, table.splitlines())


def test_textcat(command, tmp_path):
    docs = toy.corpus()
    for doc in docs:
        doc.cats = {"news": float(bool(doc._.relations)), "other": float(not doc._.relations)}
    nlpfcis.write(docs, data := tmp_path / "a.spacy")
    assert "\n  news " in run(*command("textcat", data=data), "--steps", 2).stdout
    assert "\n  news " in run("evaluate", data, "--model", tmp_path / "out/model-best").stdout


def test_chinese_is_recognized(command, tmp_path):
    data = saved(tmp_path, "a.bio", "北 B-LOC\n京 I-LOC\n很 O\n大 O\n")
    run(*command("mrc_ner", data=data), "--steps", 1)
    nlp = spacy.load(tmp_path / "out/model-best")
    assert (nlp.lang, len(nlp("北京CT"))) == ("zh", 4)


def test_the_pipeline_outlives_its_files_whatever_their_names(command, table, tmp_path):
    folder = tmp_path / "$1 50%"
    nlpfcis.write(toy.corpus(), folder / "a.tsv")
    terms = saved(folder, "terms.txt", "Talby\nOrva\n")
    questions = saved(folder, "q.yml", "per: Who is named?\n")
    files = ["--dictionary", terms, "--questions", questions]
    assert run(*command("mrc_ner", data=folder / "a.tsv"), *files, "--steps", 1).exit_code == 0
    shutil.rmtree(folder)
    pipe = spacy.load(tmp_path / "out/model-best").get_pipe("mrc_ner")
    assert "terms" in pipe.dictionaries
    assert pipe.questions == {"PER": "Who is named?"}


def test_a_run_against_the_clock_always_leaves_a_model(command, tmp_path):
    assert run(*command("mrc_ner"), "--minutes", 1e-6).exit_code == 0
    assert "mentions_f" in json.loads((tmp_path / "out/model-best/meta.json").read_text())["performance"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["mrc_nre"], "Did you mean mrc_ner?"),
        (["tagger"], "toy.tsv has no tags, which tagger needs"),
        (["--set", "dropout=0.2"], "Did you mean training.dropout"),
        (["--set", "training.dropout"], "KEY=VALUE"),
        (["--set", "components.mrc_ner.threshold=high"], "threshold"),
        (["--set", "training.max_steps=many"], "'many' is not"),
        (["--set", "training.eval_frequency=0"], "eval_frequency"),
        (["--set", "training.optimizer.decay=cosine"], "decay"),
        (["--set", "corpora.train.given=3"], "given"),
        (["--set", "initialize.components.mrc_ner.nope=1"], "nope"),
        (["--lang", "klingon"], "no language 'klingon'"),
        (["--minutes", 1, "--steps", 1], "either --minutes or --steps"),
        (["--dictionary", "nowhere.txt"], "nowhere.txt: no such file"),
        (["--resume", "--overwrite"], "Choose one"),
        (["--from", "nowhere"], "Cannot load the pipeline"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(command, tmp_path, more, message):
    result = run(*command("mrc_ner"), *more)
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_nothing_is_replaced_unasked(command, tmp_path):
    arguments = [*command("mrc_ner"), "--steps", 1]
    (tmp_path / "out").mkdir()
    own = saved(tmp_path / "out", "config.cfg", "[mine]\n")
    assert "--overwrite" in run(*arguments).stderr
    own.unlink()
    run(*arguments)
    best = tmp_path / "out/model-best/mrc_ner/model"
    weights = best.read_bytes()
    assert "Add --resume" in run(*arguments).stderr
    assert run(*arguments, "--overwrite", "--encoder", tmp_path).exit_code == 1
    assert "would replace this" in run(*arguments, "--overwrite", "--from", best.parents[1]).stderr
    assert best.read_bytes() == weights
    assert run(*arguments, "--overwrite", "--set", "system.seed=1").exit_code == 0
    assert best.read_bytes() != weights


def test_datasets_that_share_a_task_are_scored_apart(tiny_bert, tmp_path):
    data = str(saved(tmp_path, "a.conllu", PARSED))
    tasks = {"upos": {"task_type": "seq", "column_idx": 3}}
    dataset = {"train_data_path": data, "dev_data_path": data, "word_idx": 1, "tasks": tasks}
    spec = saved(tmp_path, "datasets.json", json.dumps({"one": dataset, "two": dataset}))
    options = ["--encoder", tiny_bert, "--set", "components.encoder.model.overlap=8", "--steps", 1]
    result = run("train", "--datasets", spec, "--smoothing", 0.5, "-o", tmp_path / "out", *options)
    assert "\n  one " in result.stdout and "\n  two " in result.stdout


def test_a_table_without_a_header(command, tmp_path):
    (table := tmp_path / "bare.csv").write_text("NNP,Ada\nVBD,left\n")
    columns = ["--columns", "pos,token"]
    assert run(*command("tagger", data=table), "--steps", 20, *columns).exit_code == 0
    assert "100.0" in run("evaluate", table, "--model", tmp_path / "out/model-best", *columns).stdout
