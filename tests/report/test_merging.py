import pytest

from nlpfcis.report.merging import Entities


def are_one(one, other):
    entities = Entities()
    return entities.add([one]) == entities.add([other])


@pytest.mark.parametrize(
    ("one", "other", "label"),
    [
        ("Ada Reyes", "ADA  REYES", "PER"),
        ("the Talby Bank", "Talby Bank", "ORG"),
        ("bi - lstm", "BiLSTM", "Method"),
        ("graph convolutional networks ( gcn )", "Graph convolutional network", "Method"),
        ("腹 部 ＣＴ", "腹部CT", "影像检查"),
    ],
)
def test_ways_of_writing_one_name(one, other, label):
    assert are_one((one, label), (other, label))


@pytest.mark.parametrize(
    ("one", "other", "label"),
    [
        ("William", "Williams", "PER"),
        ("Georgia (country)", "Georgia (state)", "LOC"),
        ("C++", "C#", "Method"),
        ("5-10", "510", "NUM"),
        ("1 2", "12", "NUM"),
        ("it", "it", "Generic"),
    ],
)
def test_names_that_stay_apart(one, other, label):
    assert not are_one((one, label), (other, label))


def test_the_type_tells_namesakes_apart():
    assert not are_one(("Talby", "LOC"), ("Talby", "PER"))


def test_an_entity_goes_by_its_most_used_name_and_never_by_a_generic_one():
    entities = Entities()
    entities.add([("Crf", "Method")])
    entities.add([("CRF", "Method"), *[("our approach", "Generic")] * 5])
    assert list(entities.named()) == [("CRF", "Method")]
