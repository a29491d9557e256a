import pytest
import spacy
from playwright.sync_api import expect
from spacy import displacy
from spacy.tokens import Span

import nlpfcis
import toy
from hard_texts import HARD_TEXTS


def in_a_cell(view):
    return f'<!doctype html><meta charset="utf-8">{view._repr_html_()}'


def test_show_has_nested_mentions_and_relations_with_evidence(visit):
    page = visit(in_a_cell(nlpfcis.show(toy.corpus()[1])))
    expect(page.locator(".spans")).to_have_text("It rained. Bo Lind PER founded Talby ORG LOC Bank .")
    expect(page.locator("td")).to_have_text(
        ["Talby Bank", "founded by", "Bo Lind", "", "Bo Lind founded Talby Bank."]
    )


def test_show_keeps_text_and_labels_as_text():
    doc = spacy.blank("en")("<i>a</i> and <i>b</i>")
    doc.spans["entities"] = [Span(doc, 0, 3, "<i>", span_id="a"), Span(doc, 4, len(doc), "<i>", span_id="b")]
    doc._.relations = [nlpfcis.Relation("a", "b", "<i>", 0.5, [0])]
    html = nlpfcis.show(doc)._repr_html_()
    assert "<i>" not in html
    assert "&lt;i&gt;" in html


def test_show_says_where_it_stops():
    html = " ".join(nlpfcis.show(toy.corpus()[0], max_tokens=5)._repr_html_().split())
    assert "the first 5 of 10 tokens, with 1 of 2 relations" in html
    assert "Talby" not in html


@pytest.mark.parametrize("text", HARD_TEXTS.values(), ids=HARD_TEXTS)
def test_show_takes_any_text(text):
    assert text.strip() in nlpfcis.show(spacy.blank("en")(text))._repr_html_()


def test_show_points_to_explore_for_several_docs():
    with pytest.raises(TypeError, match="explore"):
        nlpfcis.show(toy.corpus())


def test_explore_works_inside_its_frame(visit):
    frame = visit(in_a_cell(nlpfcis.explore(toy.corpus()))).frame_locator("iframe")
    frame.get_by_role("button", name="Graph").click()
    frame.get_by_label("Norvex (ORG)").click()
    expect(frame.locator("blockquote mark")).to_have_text(["Norvex"] * 3)


@pytest.mark.parametrize("view", [nlpfcis.show, nlpfcis.explore])
def test_a_view_can_be_saved(view, tmp_path):
    view(toy.corpus()[0]).save(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.startswith("<!doctype html>")
    assert "founded by" in page


@pytest.mark.filterwarnings("error")
def test_displacy_shows_our_docs(tmp_path):
    nlpfcis.write(toy.corpus()[1], tmp_path / "a.tsv")
    (doc,) = nlpfcis.read(tmp_path / "a.tsv")
    flat = displacy.render(doc, style="ent")
    nested = displacy.render(doc, style="span", options={"spans_key": "entities"})
    assert [label in flat for label in ("PER", "ORG", "LOC")] == [True, True, False]
    assert all(label in nested for label in ("PER", "ORG", "LOC"))
