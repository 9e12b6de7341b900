import json
import re
import statistics
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from samestory.cli.main import app
from samestory.errors import InputError
from samestory.sources.objects import to_article

EXAMPLES = Path(__file__).parents[2] / "examples"
GOLD = """pair_id,url1_lang,url2_lang,Overall
a_b,en,en,1
c_d,de,de,2
e_f,zh,en,3
g_h,en,zh,4
i_j,zh,en,4
"""
PREDICTIONS = """id1,id2,Overall,problem,bodies
j,i,3.6,,true
a,b,1.2,,true
c,d,2.6,,false
e,f,3,,false
g,h,3.9,,true
"""


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(kind, predicted, gold, *options):
        names = []
        for stem, text in (("predicted", predicted), ("gold", gold)):
            names.append(stem + (".jsonl" if text.startswith("{") else ".csv"))
            Path(names[-1]).write_text(text, encoding="utf-8")
        arguments = ["evaluate", kind, names[0], "--gold", names[1], *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return json.loads(result.stdout) if "--json" in options else result

    return run


def sizes(groups):
    return {name: scores["pairs"] for name, scores in groups.items()}


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_pairs_match_by_id_in_either_order(evaluate):
    result = evaluate("pairs", PREDICTIONS, GOLD, "--json")
    expected = statistics.correlation([1.2, 2.6, 3, 3.9, 3.6], [1, 2, 3, 4, 4])
    assert result["all"]["pearson"] == pytest.approx(expected)
    assert result["with_bodies"]["pairs"] == 3
    assert sizes(result["subsets"]) == {"MULTI": 5, "SAME": 2, "EN": 1, "CROSS": 3}
    assert sizes(result["language_pairs"]) == {"zh-en": 3, "de-de": 1, "en-en": 1}


def test_unscored_filled_and_missing_pairs_count_only_among_all(evaluate):
    predictions = "pair_id,Overall,problem\na_b,1,\nc_d,2,\ne_f,,wall\ng_h,2.7,wall\nx_y,4,\n"
    result = evaluate("pairs", predictions, GOLD, "--json")
    expected = statistics.correlation([1, 2, 1.5, 2.7, 1.5], [1, 2, 3, 4, 4])
    assert result["all"]["pearson"] == pytest.approx(expected)
    assert (result["scored"]["pairs"], result["with_bodies"]) == (2, None)
    assert [result["counts"][name] for name in ("unscored", "missing", "unlabelled")] == [2, 1, 1]
    assert "the predictions lack (only in 'all'): 1." in evaluate("pairs", predictions, GOLD).stderr


@pytest.mark.parametrize(("rows", "accuracy"), [("a,b,1\n", 1 / 3), ("a,b,1\na,b,2\nb,a,3\n", 1)])
def test_repeated_gold_pairs_each_count_once(evaluate, rows, accuracy):
    gold = "id1,id2,Overall\na,b,1\na,b,2\nb,a,3\n"
    result = evaluate("pairs", "id1,id2,Overall\n" + rows, gold, "--json")
    assert (result["all"]["pairs"], result["counts"]["repeated"]) == (3, 2)
    assert result["all"]["accuracy"] == accuracy


def test_constant_and_off_scale_predictions(evaluate):
    result = evaluate("pairs", "pair_id,Overall\na_b,0.7\nc_d,0.7\ne_f,0.7\n", GOLD, "--json")
    assert result["all"]["pearson"] is None
    assert result["counts"]["off_scale"] == 3


def test_articles_tell_which_pairs_have_bodies(evaluate):
    pairs = (EXAMPLES / "pairs.csv").read_text()
    articles = str(EXAMPLES / "articles.jsonl")
    result = evaluate("pairs", pairs, pairs, "--articles", articles, "--json")
    assert (result["scored"]["pairs"], result["with_bodies"]["pairs"]) == (24, 22)


def test_tables_show_whole_rows(evaluate):
    output = evaluate("pairs", PREDICTIONS, GOLD).stdout
    assert re.search(r"^CROSS +3 +0\.945 +- +1\.000 +1\.000 +- +- +0\.0000$", output, re.MULTILINE)


def test_the_report_draws_its_figures_and_keeps_text_as_text(evaluate):
    gold = GOLD.replace("de,de", "<script>,[/b]\x1b")
    result = evaluate("pairs", PREDICTIONS, gold, "--report", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "[/b]" in result.stdout
    assert "\x1b" not in result.stdout
    assert "&lt;script&gt;" in page
    assert not re.search("<script|src=|href=", page)
    figures = re.findall("<svg.*?</svg>", page.replace("\x1b", ""))
    assert len(figures) == 8
    counts = [text for text in ElementTree.fromstring(figures[0]).itertext() if text.isdigit()]
    assert "".join(counts) == "1000001000100002"


def test_the_given_encoding_is_that_of_the_gold_pairs(tmp_path):
    rows = [("å", "ä", 1), ("ö", "ø", 4), ("é", "è", 2)]
    text = "id1,id2,Overall\n" + "".join(f"{a},{b},{label}\n" for a, b, label in rows)
    (tmp_path / "predicted.csv").write_text(text, encoding="utf-8")
    (tmp_path / "gold.csv").write_text(text, encoding="cp865")
    files = [str(tmp_path / "predicted.csv"), "--gold", str(tmp_path / "gold.csv")]
    done = CliRunner().invoke(app, ["evaluate", "pairs", *files, "--encoding", "cp865"])
    assert done.exit_code == 0
    assert "1.000" in done.stdout


def test_the_report_cannot_replace_a_table(evaluate):
    assert evaluate("pairs", PREDICTIONS, GOLD, "--report", "gold.csv").exit_code == 2
    assert Path("gold.csv").read_text() == GOLD


def test_stories_match_by_id_and_nulls_stand_alone(evaluate):
    predicted = "id,story\n2,x\n1,x\n3,\n4,\n9,x\n"
    gold = jsonl({"id": number, "story": 0} for number in range(1, 6))
    result = evaluate("stories", predicted, gold, "--json")
    assert result["bcubed"]["precision"] == 1
    assert result["bcubed"]["recall"] == pytest.approx(7 / 25)
    assert result["pairwise"]["recall"] == 0.1
    assert result["counts"] == {
        "without_story": 2,
        "without_gold_story": 0,
        "missing": 1,
        "unlabelled": 1,
    }
    assert re.search(r"B-cubed +1\.000 +0\.280", evaluate("stories", predicted, gold).stdout)


def test_gold_articles_without_ids_get_their_stable_ones(evaluate):
    gold = [{"Headline": title, "Story": title[0]} for title in ("Flood", "Floods", "Vote")]
    predicted = jsonl({"id": to_article(row).id, "story": row["Story"]} for row in gold[::-1])
    assert evaluate("stories", predicted, jsonl(gold), "--json")["bcubed"]["f1"] == 1


@pytest.mark.parametrize(
    ("kind", "predicted", "gold", "message"),
    [
        ("pairs", PREDICTIONS + "a,b,4,,\n", GOLD, r"predicted\.csv, row 7: .* different"),
        ("pairs", "pair_id,Overall\nx_y,1\n", GOLD, r"gold\.csv, row 2: .* same ids"),
        ("pairs", "pair_id,Overall\na_b,\nx_y,1\n", GOLD, r"gold\.csv, row 2: .* same ids"),
        ("pairs", "pair_id,score\na_b,1\n", GOLD, r"predicted\.csv: .* Overall"),
        ("pairs", PREDICTIONS, "pair_id,Overall\n", r"gold\.csv: .* no pairs"),
        ("stories", "id,story\n1,a\n1,b\n", "id,story\n1,a\n", r"predicted\.csv, row 3: "),
        ("stories", "id,story\n1,a\n", "id,story\n2,a\n", "same ids"),
        ("stories", "id,story\n,a\n", "id,story\n2,a\n", r"row 2 has nothing in the column id"),
        ("stories", "id,story\n1,a\n", "id,title\n1,Vote\n", r"gold\.csv .* column story"),
    ],
)
def test_bad_input_is_named(evaluate, kind, predicted, gold, message):
    with pytest.raises(InputError, match=message):
        evaluate(kind, predicted, gold)


def test_either_level_is_measured(evaluate):
    def recall(gold, *options):
        result = evaluate("stories", "id,story,storyline\n1,1,1\n2,2,1\n", gold, "--json", *options)
        return result["level"], result["bcubed"]["recall"]

    both, level = "id,story,storyline\n1,a,x\n2,a,x\n", ("--level", "storyline")
    assert recall(both) == ("story", 0.5)
    assert recall(both, *level) == ("storyline", 1)
    assert recall("id,storyline\n1,x\n2,x\n") == ("storyline", 1)
    assert recall("id,story\n1,a\n2,a\n", *level) == ("storyline", 1)
    with pytest.raises(InputError, match="nothing in the column storyline"):
        evaluate("stories", "id,story\n1,1\n2,2\n", both, *level)
