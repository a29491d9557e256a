"""The report in Chromium, used as a person would."""

import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from playwright.sync_api import expect

from nlpfcis.corpus.record import Mention, Record, Relation
from nlpfcis.report.display import with_spacing
from strategies import corpora

expect.set_options(timeout=30_000)
CORPUS = [
    Record(
        "first",
        ["Ada", "Reyes", "founded", "Norvex", ".", "It", "rained", ".", "Reyes", "lives", "in", "Talby", "."],
        [0, 5, 8],
        sids=["7", "8", "9"],
        mentions=[
            Mention(0, 2, "PER", "a", 0.9),
            Mention(3, 4, "ORG", "n", 0.9),
            Mention(8, 9, "PER", "a", 0.9),
            Mention(11, 12, "LOC", "t", 0.9),
        ],
        relations=[Relation("n", "a", "founded by", 0.95, [0]), Relation("a", "t", "residence", 0.4, [2])],
    ),
    Record(
        "second",
        ["NORVEX", "owns", "Talby", "Bank", ".", "ada", "reyes", "started", "NORVEX", "."],
        [0, 5],
        mentions=[
            Mention(0, 1, "ORG", "1"),
            Mention(2, 4, "ORG", "2"),
            Mention(2, 3, "LOC", "3"),
            Mention(5, 7, "PER", "4"),
            Mention(8, 9, "ORG", "1"),
        ],
        relations=[Relation("1", "2", "owner of"), Relation("1", "4", "founded by", None, [1])],
    ),
]


def go(page, view):
    page.get_by_role("navigation").get_by_text(view).click()


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def facts(page):
    return page.locator("#view .triple")


def network(size):
    """A document in which entities with low numbers have many relations."""
    choose = random.Random(0)
    relations = [
        Relation(str(int(n * choose.random() ** 2)), str(n), "knows", 0.9, [0]) for n in range(1, size)
    ]
    mentions = [Mention(n, n + 1, "PER", str(n)) for n in range(size)]
    return Record("net", [f"person{n}" for n in range(size)], mentions=mentions, relations=relations)


def test_the_overview_merges_entities_across_documents(report):
    page = report(CORPUS)
    expect(page.locator("#totals")).to_have_text("2 documents · 23 tokens · 4 entities · 4 relations")
    assert sorted(texts(page, ".cards .bar")) == ["Ada Reyes3", "NORVEX3", "Talby Bank1", "Talby2"]
    assert texts(page, ".labels .bar") == ["founded by2", "owner of1", "residence1"]
    page.locator(".labels .bar").first.click()
    expect(facts(page)).to_have_text(["NORVEX founded by Ada Reyes"])
    page.go_back()
    expect(page.locator(".labels .bar")).to_have_count(3)


def test_a_relation_shows_its_evidence_and_an_entity_its_mentions(report):
    page = report(CORPUS)
    go(page, "Relations")
    facts(page).filter(has_text="founded by").click()
    assert texts(page, "blockquote p") == ["ada reyes started NORVEX .", "Ada Reyes founded Norvex . "]
    assert texts(page, "[data-tag=head]") == ["NORVEX", "Norvex"]
    assert texts(page, "[data-tag=tail]") == ["ada reyes", "Ada Reyes"]
    page.locator("#details .end").last.click()
    assert texts(page, "blockquote mark") == ["Ada Reyes", "Reyes", "ada reyes"]
    page.get_by_text("first, sentence 9").click()
    expect(page.locator(".sought")).to_have_text("Reyes lives in Talby .")
    assert texts(page, ".text .picked") == ["Ada Reyes", "Reyes"]


def test_a_relation_without_evidence_says_so(report):
    page = report(CORPUS)
    page.locator("#details .fact", has_text="owner of").click()
    expect(page.locator(".statement")).to_contain_text("no evidence. Its ends are named here:NORVEX owns")


def test_each_filter_and_the_search(report):
    page = report(CORPUS)
    go(page, "Relations")
    founded, owner, residence = (
        "NORVEX founded by Ada Reyes",
        "NORVEX owner of Talby Bank",
        "Ada Reyes residence Talby",
    )
    for act, left in [
        (lambda: page.get_by_label("Score from").fill("0.5"), [founded, owner]),
        (lambda: page.locator("#label").select_option(label="residence"), [residence]),
        (lambda: page.locator("#document").select_option(label="first"), [founded, residence]),
        (lambda: page.locator("#types").get_by_text("ORG").click(), [owner]),
        (lambda: page.get_by_role("searchbox").fill("talby  BANK"), [owner]),
        (lambda: page.get_by_role("searchbox").fill("resid"), [residence]),
        (lambda: page.get_by_role("searchbox").fill(".*("), []),
    ]:
        act()
        expect(facts(page)).to_have_text(left)
        page.get_by_text("Clear filters").click()
        expect(facts(page)).to_have_text([founded, owner, residence])


def test_search_finds_words_outside_mentions(report):
    page = report(CORPUS)
    page.get_by_role("searchbox").fill("rained")
    expect(page.locator(".document b")).to_have_text(["first"])
    page.locator(".document").click()
    expect(page.locator(".sought .hit")).to_have_text("rained")


def test_the_graph_begins_small_and_grows_on_a_click(report):
    page = report([network(400)])
    go(page, "Graph")
    nodes = page.locator(".node")
    before = nodes.count()
    assert 20 <= before <= 48
    page.get_by_label("person0 (PER)").click()
    expect(nodes).to_have_count(before + 6)
    expect(page.locator("#details .name")).to_have_text("person0")
    boxes = nodes.evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert (
            a["right"] < b["left"]
            or b["right"] < a["left"]
            or a["bottom"] < b["top"]
            or b["bottom"] < a["top"]
        )
    page.locator(".edge-label.near:not(.crowded)").first.click()
    expect(page.locator(".evidence h2")).to_contain_text("person0")
    page.get_by_role("button", name="Reset").click()
    expect(nodes).to_have_count(before)
    page.get_by_role("searchbox").fill("person399")
    expect(page.get_by_label("person399 (PER)")).to_be_visible()


def test_the_keyboard_alone_is_enough(report):
    page = report(CORPUS)
    for key in ("Tab", "Tab", "Enter", "/"):
        page.keyboard.press(key)
    expect(page.get_by_role("searchbox")).to_be_focused()
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".edge:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator("#details:focus blockquote").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".edge:focus")).to_have_count(1)
    expect(page.locator("blockquote")).to_have_count(0)


def test_nested_and_crossing_mentions_in_chinese(report):
    mentions = [Mention(1, 7, "机构"), Mention(1, 3, "地名"), Mention(5, 8, "职位")]
    page = report([Record("病历", list("𠮷北京大学医院长来了。"), mentions=mentions)])
    go(page, "Documents")
    expect(page.locator(".text:lang(zh)")).to_have_text("𠮷北京大学医院长来了。")
    assert texts(page, "[data-tag=机构]") == ["北京大学医院"]
    assert texts(page, "[data-tag=机构] > mark") == ["北京", "医院"]
    assert texts(page, "[data-tag=职位]") == ["长"]
    page.locator("[data-tag=地名]").click()
    expect(page.locator("#details .name")).to_have_text("北京")


@pytest.mark.parametrize("text", ["</script><i>a</i>", "<!--<script>", '"><i>&amp;{{ 1 }}', "__proto__"])
def test_corpus_text_is_never_markup(report, text):
    mentions = [Mention(0, 1, text, "a"), Mention(1, 2, text, "b")]
    record = Record(
        text, [text, "b"], sids=[text], mentions=mentions, relations=[Relation("a", "b", text, 1, [0])]
    )
    page = report([record, CORPUS[0]], text, max_tokens=2)
    expect(page.locator("h1")).to_have_text(text)
    expect(page.get_by_role("note")).to_contain_text(
        f"after the document {text}. Left out: 1 document, 13 tokens"
    )
    page.locator("#details .fact").click()
    for view in ("Overview", "Graph", "Relations", "Documents"):
        go(page, view)
        expect(page.locator("#view")).to_contain_text(text)
        assert page.locator("i").count() == 0
    expect(page.locator("[data-tag=head]")).to_have_text(text)


@pytest.mark.parametrize("has_sentences", [True, False])
def test_a_long_document_is_shown_a_part_at_a_time(report, has_sentences):
    length = 60_000
    starts = range(0, length, 3)
    mentions = [Mention(start, start + 1, "PER", "a") for start in starts] + [
        Mention(length, length + 1, "LOC", "t")
    ]
    tokens = ["Ada", "slept", "."] * len(starts) + ["Talby"]
    record = Record("long", tokens, list(starts) if has_sentences else None, mentions=mentions)
    record.relations = [Relation("a", "t", "residence", 0.9, [record.sentence_of(length)])]
    page = report([record])
    page.locator("#details .fact").click()
    expect(page.locator("[data-tag=tail]")).to_have_text("Talby")
    page.locator("#details .end").first.click()
    go(page, "Documents")
    page.get_by_text("Next").first.click()
    expect(page.locator(".pager").first).to_contain_text("Page 2 of 21")
    assert page.locator("*").count() < 5000


def test_a_corpus_without_annotations(report):
    page = report([Record("empty", []), Record("plain", ["Hello"])])
    go(page, "Graph")
    expect(page.locator("#view")).to_have_text("No relations.")
    go(page, "Documents")
    page.locator(".document").first.click()
    expect(page.locator(".reader h2")).to_have_text("empty")


@given(corpora)
@settings(max_examples=10)
def test_the_reader_keeps_every_character_and_marks_each_mention(report, records):
    record = max(records, key=lambda record: len(record.mentions or ()))
    page = report([record])
    page.locator(".document").dispatch_event("click")
    text, starts, ends = with_spacing(record).text()
    assert page.locator(".text").text_content() == text[len(record.indent) :]
    # A mention that crosses another is in pieces, of which only the last has a tag.
    assert page.locator("mark[data-tag]").count() >= len(record.mentions or ())
    assert len("".join(texts(page, "mark"))) == sum(
        ends[m.end - 1] - starts[m.start] for m in record.mentions or ()
    )
