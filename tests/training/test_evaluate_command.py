import csv
import json

import pytest

import nlpfcis
import toy
from reading import saved
from running import run

SENTENCES = [["Ada", "founded", "Norvex", "."], ["She", "lives", "in", "Talby", "."]]
ENTITIES = [[(0, 0, "PER"), (1, 0, "PER")], [(0, 2, "ORG")], [(1, 3, "LOC")]]
GOLD = [(1, 0, "founder", [0]), (0, 2, "home", [1]), (1, 2, "seat", [0, 1])]


def docred(folder, name, facts, entities=ENTITIES):
    vertices = [
        [{"name": SENTENCES[s][at], "sent_id": s, "pos": [at, at + 1], "type": label} for s, at, label in own]
        for own in entities
    ]
    labels = [dict(zip(("h", "t", "r", "evidence"), fact, strict=True)) for fact in facts]
    return saved(
        folder,
        name,
        json.dumps([{"title": "a", "sents": SENTENCES, "vertexSet": vertices, "labels": labels}]),
    )


@pytest.fixture
def scores(tmp_path):
    def evaluated(*arguments):
        result = run("evaluate", *arguments, "--json", tmp_path / "scores.json")
        assert result.exit_code == 0, result.stderr
        return json.loads((tmp_path / "scores.json").read_text("utf-8"))

    return evaluated


def test_relation_scores_worked_by_hand(scores, tmp_path):
    found = [(1, 0, "founder", [0, 1]), (1, 2, "seat", [1]), (2, 1, "seat", [0]), (0, 1, "home", [0])]
    gold, predicted = docred(tmp_path, "gold.json", GOLD), docred(tmp_path, "found.json", found)
    training = docred(tmp_path, "train.json", [GOLD[0], (2, 1, "seat", [])])
    result = scores(gold, "--predicted", predicted, "--train", training, "--given", "entities")
    names = ("relations", "relations_ign", "relations_intra", "relations_inter", "evidence")
    assert [(result[f"{name}_p"], result[f"{name}_r"]) for name in names] == (
        [(2 / 4, 2 / 3), (1 / 3, 2 / 3), (1 / 2, 1 / 2), (1 / 2, 1), (2 / 5, 2 / 4)]
    )
    assert "mentions_f" not in result and "coref_f" not in result


def test_end_to_end_an_entity_must_be_whole(scores, tmp_path):
    split = [ENTITIES[0][:1], *ENTITIES[1:], ENTITIES[0][1:]]
    files = docred(tmp_path, "gold.json", GOLD), "--predicted", docred(tmp_path, "found.json", GOLD, split)
    result = scores(*files, "--errors", tmp_path / "errors.csv")
    assert [result[name] for name in ("mentions_f", "coref_r", "coref_exact_p")] == [1, 0, 0.5]
    assert result["relations_r"] == pytest.approx(1 / 3)
    rows = list(csv.DictReader((tmp_path / "errors.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["text"], rows[0]["note"]) == ("Ada | She", "predicted: Ada; She")
    founder = next(row for row in rows if row["label"] == "founder")
    assert founder["context"].startswith("[Ada] founded [Norvex]")
    assert founder["note"] == "no predicted entity has exactly the mentions of the tail"


def test_entities_of_the_same_mentions_stay_apart(scores, tmp_path):
    twins = [*ENTITIES, ENTITIES[2]]
    gold = docred(tmp_path, "gold.json", [GOLD[1], (0, 3, "home", [1])], twins)
    assert scores(gold, "--predicted", docred(tmp_path, "b.json", [GOLD[1]], twins))["relations_r"] == 0.5


def test_files_are_paired_by_text_under_any_tokens(scores, tmp_path):
    gold = saved(tmp_path, "gold.bio", "=Ada B-PER\nleft O\n\n-DOCSTART- O\n\nLake B-LOC\nOr-va I-LOC\n")
    found = saved(
        tmp_path,
        "found.bio",
        "Lake B-LOC\nOr I-LOC\n- I-LOC\nva I-LOC\n\n-DOCSTART- O\n\n=Ada B-ORG\nleft O\n",
    )
    result = scores(gold, "--predicted", found, "--errors", tmp_path / "errors.tsv")
    assert (result["mentions_p"], result["mentions_r"]) == (0.5, 0.5)
    _, miss, false_hit = (
        line.split("\t") for line in (tmp_path / "errors.tsv").read_text("utf-8").splitlines()
    )
    assert miss[1:5] + miss[-2:] == [
        "mention",
        "miss",
        "PER",
        "'=Ada",
        "predicted: =Ada (ORG)",
        "[=Ada] left",
    ]
    assert false_hit[2:4] == ["false hit", "ORG"]
    assert scores(gold, "--predicted", found, "--known-labels")["mentions_p"] == 1


def test_a_model_scores_as_its_saved_predictions_do(scores, model, tmp_path):
    docs = toy.corpus()
    docs[0]._.relations.pop()
    nlpfcis.write(docs, gold := tmp_path / "gold.tsv")
    run("annotate", gold, "-o", tmp_path / "out", "--model", model, "--overwrite")
    direct = scores(gold, "--model", model)
    assert direct["relations_p"] == pytest.approx(2 / 3)
    assert direct == scores(gold, "--predicted", tmp_path / "out")
    assert "mentions_f" not in scores(gold, "--model", model, "--given", "mentions")


def test_mistakes_are_named(table, tmp_path):
    other, text = saved(tmp_path, "other.bio", "Ada B-PER\n"), saved(tmp_path, "notes.txt", "Ada left.")
    before = table.read_bytes()
    for arguments, message in [
        ([table], "either --model"),
        ([table, "--predicted", other], "4 of the 4 gold documents have no prediction"),
        ([text, "--predicted", text], "no labels"),
        ([table, "--predicted", table, "--given", "entitys"], "not 'entitys'"),
        ([other, "--predicted", other, "--given", "entities"], "no entities to give"),
        ([table, "--predicted", table, "--errors", table], "is an input"),
        ([table, "--predicted", table, "--errors", tmp_path / "a.pdf"], ".tsv or .csv"),
        ([table, "--predicted", table, "--train", other], "none of the gold data's relation labels"),
        ([table, "--model", "blank:en"], "nothing to score"),
    ]:
        result = run("evaluate", *arguments)
        assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert table.read_bytes() == before


def test_a_pipeline_without_mentions_asks_for_them(trained, table, tmp_path):
    with trained.select_pipes(disable=["mrc_ner"]):
        trained.to_disk(tmp_path / "model")
    assert "Add --given entities" in run("evaluate", table, "--model", tmp_path / "model").stderr
