import json
from xml.etree import ElementTree

import pytest

import nlpfcis
import toy
from nlpfcis import CorpusError, CorpusWarning
from nlpfcis.corpus import json_files
from reading import facts, quoted, read, saved

TEXT = "Ada founded Norvex."
REGIONS = [
    {"id": "a", "type": "labels", "value": {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}},
    {"id": "b", "type": "labels", "value": {"start": 11, "end": 18, "text": " Norvex", "labels": ["ORG"]}},
    {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["made"]},
]
TOKENS = ["Ada", "founded", "Norvex", "."]
WITH_RELATIONS = {
    "docred": [
        {
            "title": "t",
            "sents": [TOKENS],
            "vertexSet": [
                [{"sent_id": 0, "pos": [0, 1], "type": "PER"}],
                [{"sent_id": 0, "pos": [2, 3], "type": "ORG"}],
            ],
            "labels": [{"h": 0, "t": 1, "r": "made", "evidence": [0]}],
        }
    ],
    "dygie": {
        "sentences": [TOKENS],
        "ner": [[[0, 0, "PER"], [2, 2, "ORG"]]],
        "relations": [[[0, 0, 2, 2, "made"]]],
    },
    "label studio": [
        {"id": 1, "data": {"body": TEXT}, "annotations": [{"result": REGIONS}, {"was_cancelled": True}]}
    ],
    "doccano": {
        "text": TEXT,
        "entities": [
            {"id": 5, "start_offset": 0, "end_offset": 3, "label": "PER"},
            {"id": 6, "start_offset": 12, "end_offset": 18, "label": "ORG"},
        ],
        "relations": [{"from_id": 5, "to_id": 6, "type": "made"}],
    },
    "pubtator": "9|t|Ada founded\n9|a|Norvex.\n"
    "9\t0\t3\tAda\tPER\tD1\n9\t12\t18\tNorvex\tORG\tD2\n9\tmade\tD1\tD2\n",
}
QUESTIONS = [
    {"question": label, "answers": [{"text": text, "answer_start": TEXT.index(text)}]}
    for text, label in [("Ada", "PER"), ("Norvex", "ORG")]
]
MENTIONS_ONLY = {
    "triples": {"text": TEXT, "label": [[0, 3, "PER"], [12, 18, "ORG"]]},
    "token spans": {
        "tokens": TOKENS,
        "entity_mentions": [
            {"start": 0, "end": 1, "entity_type": "PER"},
            {"start": 2, "end": 3, "entity_type": "ORG"},
        ],
    },
    "ner tags": {"tokens": TOKENS, "ner_tags": ["B-PER", "O", "B-ORG", "O"]},
    "cluener": {"text": TEXT, "label": {"PER": {"Ada": [[0, 2]]}, "ORG": {"Norvex": [[12, 17]]}}},
    "squad": {"data": [{"paragraphs": [{"context": TEXT, "qas": QUESTIONS}]}]},
    "bmes": "Ada S-PER\nfounded O\nNorvex S-ORG\n. O\n",
    "conll 2003": "-DOCSTART- -X- -X- O\n\nAda NNP B-NP I-PER\nfounded VBD B-VP O\nNorvex NNP B-NP I-ORG\n",
}


def as_file(folder, content):
    return saved(folder, "a.txt", content if isinstance(content, str) else json.dumps(content, indent=1))


@pytest.mark.parametrize("name", [*WITH_RELATIONS, *MENTIONS_ONLY])
def test_each_format_is_told_from_its_content(name, tmp_path, monkeypatch):
    monkeypatch.setattr(json_files, "_BLOCK", 7)
    (record,) = read(as_file(tmp_path, (WITH_RELATIONS | MENTIONS_ONLY)[name]))
    assert quoted([record]) == [("Ada", "PER"), ("Norvex", "ORG")]
    if name in WITH_RELATIONS:
        assert facts(record) == [("Ada", "made", "Norvex")]
    else:
        assert record.relations is None


def test_dygie_relations_between_the_same_entities_are_one(tmp_path):
    document = {
        "sentences": [["a", "b"], ["it", "b"]],
        "ner": [[[0, 0, "X"], [1, 1, "Y"]], [[2, 2, "X"], [3, 3, "Y"]]],
        "clusters": [[[0, 0], [2, 2]], [[1, 1], [3, 3]]],
        "relations": [[[0, 0, 1, 1, "R"]], [[2, 2, 3, 3, "R"]]],
    }
    assert read(as_file(tmp_path, document))[0].relations == [
        nlpfcis.Relation("e1", "e2", "R", evidence=[0, 1])
    ]


def test_a_span_inside_a_token_splits_it(tmp_path):
    (record,) = read(as_file(tmp_path, {"text": "antiNorvexian views", "spans": [[4, 10, "ORG"]]}))
    assert (record.tokens, record.text()[0]) == (["anti", "Norvex", "ian", "views"], "antiNorvexian views")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '{"text": "a"}\n{"text": "ab", "spans": [[1, 5, "X"]]}',
            "line 2: record 2: the X span 1-5 is not within",
        ),
        ('{"text": "ab", "spans": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}', "should read 'b'"),
        ('{"text": "a"}\n\n{"text": oops}', "line 3: not valid JSON"),
        ('[{"sents": [["a"]]},', "ends too early"),
        ('[{"sents": [["a"]], "vertexSet": [[{"pos": [0, 1]}]]}]', "the field 'sent_id' is missing"),
        ('{"text": "a", "x": ' + "[" * 100_000, "nested more than 100 levels"),
        ('{"name": "a"}', "no format that nlpfcis reads"),
        ("a\tO\nb\tO\nc\tPERSON\n", "line 3: 'PERSON' is not an entity tag"),
        ("1\ta\t_\t_\t_\t_\t7\tdep\t_\t_\n", "line 1: the head '7'"),
        ("9|t|Ada\n9\t0\t2\tAda\tPER\tD1\n", "line 2: the span 0-2 should read 'Ada'"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_reported_with_their_place(content, message, tmp_path):
    with pytest.raises(CorpusError, match=message):
        read(as_file(tmp_path, content))


def test_s2orc_gives_the_running_text(tmp_path):
    paragraphs = [{"section": "Start", "text": "One\ntwo."}, {"section": "Start", "text": "Three."}]
    # Line breaks inside strings are raw, as in real files.
    body = json.dumps({"body_text": paragraphs, "bib_entries": {"b": {}}}).replace("\\n", "\n")
    with pytest.warns(CorpusWarning, match="not read: 1 bibliography entries"):
        (record,) = read(as_file(tmp_path, f'{{"paper_id": "7", "title": "Title", "pdf_parse": {body}}}'))
    assert record.text()[0] == "Title\n\nStart\n\nOne\ntwo.\n\nThree."
    assert (record.id, record.sentence_starts) == ("7", [0, 1, 2, 5])


def test_plain_text_keeps_its_layout_through_a_table(tmp_path):
    text = "\n  A token, an id.\r\n\r\nMore,\tand more, here. "
    nlpfcis.write(nlpfcis.read(saved(tmp_path, "a.txt", text)), tmp_path / "a.tsv")
    assert [doc.text for doc in nlpfcis.read(tmp_path / "a.tsv")] == [text]


ODD_CONLLU = """# newdoc id = d
# text = 2 don't
1\t2\t_\tnum\tCD\tNumber=Sing|NumType=Card\t0\tROOT\t0:root\tGloss=two
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tdo\tdo\tAUX\t_\tB=1|A=2\t1\t_\t_\t_
3\tn't\tnot\tPART\t_\todd\t_\tdep\t_\t_
3.1\tgo\t_\t_\t_\t_\t_\t_\t_\t_

1\t_\t_\t_\t_\t_\t_\t_\t_\tSpacesAfter=\\n

"""


@pytest.mark.parametrize("by_way_of", ["a.tsv", "a.spacy", "a.jsonl", "a.xlsx"])
def test_conllu_comes_back_byte_for_byte(by_way_of, tmp_path):
    (doc,) = nlpfcis.read(saved(tmp_path, "in.conllu", ODD_CONLLU))
    assert (doc.text, doc[0].lemma_) == ("2 don't_\n", "")
    nlpfcis.write(doc, tmp_path / by_way_of)
    nlpfcis.write(nlpfcis.read(tmp_path / by_way_of), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == ODD_CONLLU


@pytest.mark.filterwarnings("ignore::nlpfcis.CorpusWarning")
@pytest.mark.parametrize(
    ("format", "name"), [("brat", "a.ann"), ("label-studio", "a.json"), ("docred", "a.json")]
)
def test_coreference_and_relations_survive(format, name, tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / name, format=format)
    record = read(tmp_path)[0]
    assert [len(mentions) for mentions in record.entities().values()] == [2, 1, 1]
    assert [(h, label.replace("_", " "), t) for h, label, t in facts(record)] == [
        ("Norvex", "founded by", "Ada Reyes"),
        ("Ada Reyes", "residence", "Talby"),
    ]


def test_brat_says_what_it_did_not_read(tmp_path):
    saved(tmp_path, "a.txt", TEXT)
    saved(
        tmp_path, "a.ann", "T1\tPER 0 3\tAda\nT2\tEvent 4 11\tfounded\nE1\tEvent:T2 By:T1\nA1\tNegated E1\n"
    )
    with pytest.warns(CorpusWarning, match="not read: 1 events, 1 attributes"):
        assert quoted(read(tmp_path)) == [("Ada", "PER"), ("founded", "Event")]


@pytest.mark.filterwarnings("ignore::nlpfcis.CorpusWarning")
def test_an_id_cannot_lead_brat_out_of_its_folder(tmp_path):
    corpus = saved(
        tmp_path,
        "in.jsonl",
        '{"id": "../x", "text": "a"}\n{"id": "B", "text": "b"}\n{"id": "b", "text": "c"}',
    )
    nlpfcis.write(nlpfcis.read(corpus), tmp_path / "out" / "a.ann")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.brat"]
    assert len({path.name.lower() for path in (tmp_path / "out" / "a.brat").iterdir()}) == 6


def test_what_a_format_cannot_hold_is_counted(tmp_path):
    with pytest.warns(CorpusWarning, match="1 overlapping mentions, 2 coreference links, 3 relations"):
        nlpfcis.write(toy.corpus(), tmp_path / "a.bio")


def test_graphml_has_a_node_an_entity_and_an_edge_a_relation(tmp_path):
    docs = toy.corpus()
    docs[0]._.relations = [*docs[0]._.relations, nlpfcis.Relation("a", "n", "<b> & \x01")]
    nlpfcis.write(docs, tmp_path / "a.graphml")
    graph = ElementTree.parse(tmp_path / "a.graphml").find("{*}graph")
    names = {node.get("id"): node[0].text for node in graph.findall("{*}node")}
    edges = [(names[e.get("source")], e[0].text, names[e.get("target")]) for e in graph.findall("{*}edge")]
    assert (len(names), len(edges)) == (8, 4)
    assert edges[2] == ("Ada Reyes", "<b> & \ufffd", "Norvex")


@pytest.mark.parametrize(
    "text",
    [
        "She segments the images with a U-Net",
        "A study\n\nWe store each word with its position, token, lemma, and part of speech in a table.\n",
        "Token\n\nA short story about a coin.\n",
        "9|t|A title\n9|a|An abstract.\n",
        '{"text": "Some news.", "labels": []}',
    ],
)
def test_running_text_without_annotations(text, tmp_path):
    (record,) = read(as_file(tmp_path, text))
    assert (record.mentions, record.relations, record.extra) == (None, None, {})
    assert len(record.tokens) > 2
    assert not any(" " in token for token in record.tokens)


def test_bio_with_numbered_tokens(tmp_path):
    assert quoted(read(as_file(tmp_path, "1\tAda\tB-PER\n2\tleft\tO\n"))) == [("Ada", "PER")]


def test_only_tables_have_companions(tmp_path):
    saved(tmp_path, "a.jsonl", '{"tokens": ["a"]}')
    saved(tmp_path, "a.relations.jsonl", '{"tokens": ["b"]}')
    assert [record.tokens for record in read(tmp_path)] == [["a"], ["b"]]


def test_brat_does_not_replace_someone_elses_text(tmp_path):
    saved(tmp_path, "a.txt", "The original.")
    with pytest.raises(CorpusError, match="would replace this file"):
        nlpfcis.write(toy.corpus()[0], tmp_path / "a.ann")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["The original."]
