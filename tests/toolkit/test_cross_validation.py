import csv
import json
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bitintent import BitintentError
from bitintent.data.examples import Row, read_examples
from bitintent.evaluation.cross_validation import cross_validate
from bitintent.evaluation.folds import NEVER_HELD_OUT, deal, group_rows, plain_form
from bitintent.evaluation.report.page import write_page
from tests.support import HOME_TRAIN, cli, in_browser, refusal

PLANTED = [("will it rain in Leeds tomorrow", "lock_door"), ("put on some jazz music", "fan_off")]
NASTY = "</td><script>alert(1)</script><img src=x> \"'\x1b[2J"
ROWS = st.builds(
    Row,
    place=st.just(""),
    text=st.text("abAB !", max_size=3),
    label=st.sampled_from(["x", "y", "z", ""]),
    group=st.sampled_from(["", "", "", "", "first", "second"]),
)


@pytest.fixture(scope="module")
def result():
    lonely = [("feed the cat", "<b>pets</b>"), ("Feed the cat!", "<b>pets</b>")]
    hostile = [(f"fan on {NASTY}", "weather")]
    examples = [*read_examples(HOME_TRAIN), *PLANTED, *lonely, *hostile]
    return cross_validate(examples, out_of_scope=["who wrote Hamlet", "tell me a joke"])


@settings(max_examples=60)
@given(st.lists(ROWS, min_size=1, max_size=20), st.integers(2, 5))
def test_copies_and_templates_share_a_fold_and_every_model_knows_every_intent(rows, folds):
    dealt = list(zip(rows, deal(rows, group_rows(rows), folds, 0), strict=True))
    places = defaultdict(set)
    for row, fold in dealt:
        places["text", plain_form(row.text)].add(fold)
        places["template", row.group].add(fold)
    assert all(len(found) == 1 for key, found in places.items() if key != ("template", ""))
    for held_out in range(folds):
        assert {row.label for row, fold in dealt if fold != held_out} >= {row.label for row in rows} - {""}


def test_each_intent_is_spread_evenly_whatever_the_order_of_the_rows():
    rows = [Row("", f"{intent} {number}", intent) for intent in "abc" for number in range(10)] + [Row("", "d", "d")]
    folds = deal(rows, group_rows(rows), 5, 0)
    assert set(Counter(zip([row.label for row in rows[:30]], folds, strict=False)).values()) == {2}
    assert folds[-1] == NEVER_HELD_OUT
    assert deal(rows[::-1], group_rows(rows[::-1]), 5, 0) == folds[::-1]


def test_planted_mislabels_lead_the_suspects(result):
    first = {(each.text, each.label) for each in result.suspects[:4]}
    assert first >= set(PLANTED)
    assert result.suspects[0].suspicion > 0.5 > result.suspects[-1].suspicion


def test_an_intent_of_one_sentence_is_not_tested_and_needs_examples_most(result):
    assert (result.examples, result.negatives) == (len(read_examples(HOME_TRAIN)) + 3, 2)
    first = result.needs_examples[0]
    assert (first.intent, first.examples, first.right) == ("<b>pets</b>", 2, None)


def test_copies_earn_nothing_and_one_intent_under_two_names_overlaps():
    examples = read_examples(HOME_TRAIN)
    weather = [text for text, intent in examples if intent == "weather"]
    kept = [(text, intent) for text, intent in examples if intent in ("lock_door", "set_timer")]
    kept += [(text, "xy"[number % 2]) for number, text in enumerate(weather)]
    result = cross_validate([(form(text), intent) for text, intent in kept for form in (str, str.upper)], folds=3)
    assert (result.examples, result.independent) == (2 * len(kept), len(kept))
    assert result.overlaps[0].intents == ("x", "y") and result.overlaps[0].share > 0.25


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("a", "x"), ("b", "y")], {}, "two different sentences"),
        ([("a", "x"), ("b", "x")], {}, "only one intent"),
        ([], {"folds": 1}, "from 2 to"),
    ],
)
def test_what_cannot_be_cross_validated_is_refused(rows, options, message):
    with pytest.raises(BitintentError, match=message):
        cross_validate(rows, **options)


def test_the_command_gives_the_librarys_result_and_a_page(tmp_path):
    data, page = tmp_path / "data.csv", tmp_path / "report.html"
    with data.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *read_examples(HOME_TRAIN)[::3], *PLANTED])
    printed = json.loads(cli("cross-validate", data, "--folds", 2, "--seed", 3, "--json", "-o", page).stdout)
    expected = cross_validate(data, folds=2, seed=3)
    assert printed["suspects"] == list(map(vars, expected.suspects))
    assert printed["mistakes"] == list(map(vars, expected.mistakes))
    assert "Cross-validation in 2 folds" in page.read_text()
    assert "ends in .html" in refusal("cross-validate", data, "-o", tmp_path / "report.pdf")


@pytest.mark.slow
def test_the_page_keeps_text_as_text_filters_mistakes_and_fits_a_phone(result, tmp_path):
    write_page(result, tmp_path / "report.html")
    script = """async (page, label) => {
        await page.setViewportSize({ width: 360, height: 700 });
        const sentences = () => page.locator("#mistakes tbody tr:visible td:first-child").allTextContents();
        const all = await sentences();
        await page.selectOption("#intent", { label });
        return [all, await sentences(), await page.locator("script, link, img, b").count(),
            await page.evaluate(() => document.documentElement.scrollWidth)];
    }"""
    wanted = [each.text + each.place for each in result.mistakes if "weather" in (each.label, each.predicted)]
    every, filtered, elements, width = in_browser(
        (tmp_path / "report.html").as_uri(), script, f"weather ({len(wanted)})"
    )
    assert (len(every), filtered) == (len(result.mistakes), wanted)
    assert any(NASTY in text for text in filtered)
    assert (elements, width) == (1, 360)  # the one is the page's own script
