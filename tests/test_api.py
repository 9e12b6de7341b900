import itertools
import random
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samestory
from samestory.evaluation.stories import score_stories

QUAKE = {
    "title": "Magnitude 6.1 earthquake kills nine near Kathmandu",
    "text": "An earthquake of magnitude 6.1 struck near Kathmandu in Nepal on Tuesday, killing "
    "nine people and injuring 140. Rescue teams searched collapsed houses through the night.",
}
QUAKE_ELSEWHERE = {
    "title": "Magnitude 5.7 earthquake kills four near Tirana",
    "text": "An earthquake of magnitude 5.7 struck near Tirana in Albania on Friday, killing four "
    "people and injuring 60. Rescue teams searched collapsed houses through the night.",
}
QUAKE_IN = {
    "zh": "尼泊尔加德满都附近发生6.1级地震 9人遇难\n"
    "周二，加德满都附近发生地震，已有140人受伤。"
    "救援人员连夜在倒塌的房屋中搜救。",
    "ru": "В Непале при землетрясении погибли девять человек\nТолчки магнитудой 6,1 произошли во "
    "вторник недалеко от Катманду. Пострадали 140 жителей, спасатели разбирают завалы домов.",
    "ar": "زلزال بقوة 6.1 درجة يضرب نيبال\nقتل تسعة أشخاص وأصيب 140 يوم الثلاثاء في زلزال قرب "
    "كاتماندو، وتبحث فرق الإنقاذ تحت أنقاض المنازل.",
    "es": "Nueve muertos por un terremoto en Nepal\nEl sismo, de magnitud 6,1, sacudió el martes "
    "los alrededores de Katmandú y dejó 140 heridos. Los equipos de rescate buscan supervivientes.",
}


def partition(stories):
    return {frozenset(article.id for article in story.articles) for story in stories}


@pytest.mark.parametrize("language", QUAKE_IN)
def test_one_event_matches_across_scripts_and_its_look_alike_does_not(language):
    assert samestory.compare(QUAKE, QUAKE_IN[language]).score < 2
    assert samestory.compare(QUAKE_ELSEWHERE, QUAKE_IN[language]).score >= 2.5


def test_the_same_wording_about_another_place_is_another_story_and_the_clash_is_shown():
    result = samestory.compare(QUAKE, QUAKE_ELSEWHERE)
    assert result.score >= 2.5
    assert result.probability < 0.5
    clash = result.evidence.clashes["places"]
    assert "Kathmandu" in clash.a
    assert "Tirana" in clash.b


def test_evidence_pairs_names_across_scripts():
    shared = samestory.compare(QUAKE, QUAKE_IN["ru"]).evidence.shared
    assert ("Kathmandu", "Катманду") in [(match.a, match.b) for match in shared["places"]]
    assert ("6.1", "6,1") in [(match.a, match.b) for match in shared["numbers"]]


def test_a_rising_toll_is_the_same_story():
    later = {k: v.replace("nine", "31").replace("140", "410") for k, v in QUAKE.items()}
    assert samestory.compare(QUAKE, later).score < 2


def test_a_headline_matches_its_article_in_any_letter_case():
    headline = "Nine dead as quake shakes Nepal's Kathmandu"
    scores = {
        samestory.compare({"title": written}, QUAKE).score
        for written in (headline, headline.upper(), headline.lower())
    }
    assert len(scores) == 1
    assert scores.pop() < 2.5


def test_the_more_days_lie_between_two_reports_the_less_they_match():
    vague = {"title": "Earthquake leaves several dead"}
    scores = [
        samestory.compare(QUAKE | {"published": "2024-03-05"}, vague | {"published": day}).score
        for day in ("2024-03-06", "2024-03-08", "2024-03-20", "2025-03-05")
    ]
    assert scores == sorted(scores)
    assert scores[0] < 2.5 < scores[2]


def test_a_pair_scores_the_same_in_either_order_alone_or_in_a_batch(example_rows):
    pairs = list(itertools.combinations(example_rows, 2))
    together = samestory.score(pairs)
    assert together == samestory.score([(b, a) for a, b in pairs])
    for (a, b), result in list(zip(pairs, together, strict=True))[::40]:
        alone = samestory.compare(a | {"id": "other", "note": 1}, b)
        assert (alone.score, alone.dimensions) == (result.score, result.dimensions)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(max_size=300), st.text("aS.ß -1,٣语カ\n\u00ad", max_size=60))
def test_any_text_gets_a_score_on_the_scale_or_a_problem(a, b):
    result, swapped = samestory.compare(a, b), samestory.compare(b, a)
    assert result.score == swapped.score
    assert (result.score is None) == bool(result.problem)
    assert result.problem or (1 <= result.score <= 4 and 0 <= result.probability <= 1)


def test_a_word_or_two_match_only_themselves():
    assert samestory.compare({"title": "Banana"}, {"title": "Pear"}).score >= 2.5
    titles = ["Banana", "Pear", "What is it?", "What is it?", "Banana"]
    labels = samestory.cluster([{"title": title} for title in titles]).labels
    assert [labels.index(label) for label in labels] == [0, 1, 2, 2, 0]


def test_a_side_without_an_article_has_a_problem_and_no_score():
    result = samestory.compare(QUAKE, {"title": " "})
    assert (result.score, result.label, result.probability) == (None, None, None)
    assert result.problem.startswith("second article")


def test_a_ten_megabyte_text_is_read_by_its_start():
    endless = QUAKE | {"text": QUAKE["text"] + " More words follow here." * 450_000}
    assert samestory.compare(endless, QUAKE).score < 2


def test_the_examples_fall_into_their_stories(example_rows):
    stories = samestory.cluster(example_rows)
    found = score_stories(stories.labels, [row["story"] for row in example_rows])
    assert found.bcubed.precision == 1
    assert found.bcubed.recall > 0.95
    assert [len(story) for story in stories] == sorted(map(len, stories), reverse=True)
    assert all(sum(p.lead for p in story.placements) == 1 for story in stories)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_changes_nothing(example_rows, seed):
    rows = example_rows + [row | {"id": f"again-{row['id']}"} for row in example_rows[:9]]
    expected = {row["id"]: row for row in samestory.cluster(rows).rows()}
    random.Random(seed).shuffle(rows)
    assert {row["id"]: row for row in samestory.cluster(rows).rows()} == expected


def test_strictness_makes_stories_tighter_or_looser(example_rows):
    loose, usual, tight = (
        samestory.cluster(example_rows, strictness=s) for s in (0.001, 0.5, 0.99)
    )
    assert len(loose) <= len(usual) < len(tight)
    with pytest.raises(samestory.InputError, match="between 0 and 1"):
        samestory.cluster(example_rows, strictness=2)


def test_no_one_and_two_hundred_identical_articles():
    assert list(samestory.cluster([])) == []
    assert samestory.cluster([QUAKE]).labels == [1]
    [story] = samestory.cluster([QUAKE | {"id": n} for n in range(200)])
    assert (len(story), story.independent_reports) == (200, 1)


def test_a_wire_copy_points_to_the_earlier_article_and_never_leads():
    copy = QUAKE | {"id": "copy", "title": "Nepal quake", "published": "2024-03-05T15:00:00Z"}
    first = QUAKE | {"id": "first", "published": "2024-03-05T09:00:00Z"}
    rows = list(samestory.cluster([copy, first, {"id": "own", "text": QUAKE_IN["es"]}]).rows())
    assert [row["copy_of"] for row in rows] == ["first", None, None]
    assert [row["story_size"] for row in rows] == [3, 3, 3]
    assert not rows[0]["lead"]


def test_a_round_up_does_not_join_the_stories_that_it_covers(example_rows):
    english = {row["story"]: row for row in example_rows if row["lang"] == "en" and row.get("text")}
    covered = list(english.values())[:3]
    round_up = {"id": "brief", "title": "The day in brief"}
    round_up["text"] = "\n".join(f"{row['title']}. {row['text'][:250]}" for row in covered)
    with_it = partition(samestory.cluster([*example_rows, round_up]))
    assert {story - {"brief"} for story in with_it} - {frozenset()} == partition(
        samestory.cluster(example_rows)
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_gets_a_label_for_each_row(frame):
    titles = [QUAKE["title"], None, "Nine killed by magnitude 6.1 quake near Kathmandu"]
    assert samestory.cluster(frame({"Headline": titles})).labels == [1, None, 1]


def test_importing_and_help_load_nothing_heavy():
    code = "import sys, samestory.cli.main; print({'numpy', 'numba', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("pair", ["ab", {"title": "Storm", "text": "Port"}, ("a", "b", "c"), None])
def test_score_refuses_what_is_not_a_pair(pair):
    with pytest.raises(samestory.InputError, match="Pair 2 is not two articles"):
        samestory.score([("Storm", "Port"), pair])


def test_what_is_not_a_model_is_refused():
    with pytest.raises(samestory.InputError, match="not None"):
        samestory.compare("Storm", "Port", model=None)


def test_a_footer_that_an_outlet_repeats_joins_nothing(example_rows):
    footer = "\nThe Vale Courier of Wexford was founded by Ada Thornby in 1884. " + (
        "It belongs to Thornby Holdings, and covers Wexford, Gorey and Enniscorthy. " * 6
    )
    english = {row["story"]: row for row in example_rows if row["lang"] == "en" and row.get("text")}
    rows = [
        {"title": row["title"], "text": row["text"][:150] + footer, "source": "Vale Courier"}
        for row in english.values()
    ]
    stories = samestory.cluster([{"id": "empty"}, *rows])
    assert stories.labels[0] is None
    assert len(stories) == len(rows)
    assert not any("Thornby" in story.lead.text for story in stories)


def test_read_takes_the_options_that_its_errors_ask_for(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Kiji,date\nRain floods the valley,01/02/2024\n")
    [article] = samestory.read(path, columns={"title": "Kiji"}, date_order="dmy")
    assert (article.title, article.published.month) == ("Rain floods the valley", 2)
    for wrong in ({"columns": {"Kiji": "title"}}, {"date_order": "day"}):
        with pytest.raises(samestory.InputError, match=r"not a field|one of dmy"):
            samestory.read(path, **wrong)


def test_a_note_names_the_line_of_the_caller():
    with pytest.warns(UserWarning, match="cannot be read as a date") as notes:
        samestory.cluster([{"title": "Rain floods the valley", "date": "soon"}])
    assert notes[0].filename == __file__


def test_the_command_and_the_package_tell_their_version(run_command):
    assert run_command("--version").stdout.split() == ["samestory", samestory.__version__]


def test_advice_on_a_frame_is_about_the_frame():
    frame = pd.DataFrame({"Kiji": ["Storm in Bergen"], "date": ["01/02/2024"]})
    with pytest.raises(samestory.InputError, match=r"'date'\. Rename the headline's to `title`"):
        samestory.cluster(frame)
    frame = frame.rename(columns={"Kiji": "title"})
    with pytest.raises(samestory.InputError, match=r"settles it\. Convert the dates to datetimes"):
        samestory.cluster(frame)
    frame = frame.assign(date=pd.to_datetime(frame["date"], dayfirst=True), Honbun="Rain " * 99)
    with pytest.warns(UserWarning, match="If it is the body, rename it to `text`"):
        assert samestory.cluster(frame).placements[0].article.published.month == 2


@pytest.mark.parametrize(
    ("content", "advice", "remedy"),
    [
        (b"Kiji\nRain", "columns={'title': NAME", {"columns": {"title": "Kiji"}}),
        (
            b"title,Hon\nRain," + b"wet " * 99,
            "columns={'text': 'Hon'}",
            {"columns": {"text": "Hon"}},
        ),
        (b"title,date\nRain,01/02/2024", "date_order='dmy'", {"date_order": "dmy"}),
        (b"title\nGr\xe8ve \xe0 Paris", "encoding='cp1252'", {"encoding": "cp1252"}),
        (b"title\nIt\xe2\x80\x99s here\nNo\xa0more", "encoding='cp1252'", {"encoding": "cp1252"}),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_advice_from_read_names_its_own_arguments(tmp_path, content, advice, remedy):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises((samestory.InputError, UserWarning)) as raised:
        list(samestory.read(tmp_path / "a.csv"))
    assert advice in str(raised.value)
    assert " --" not in str(raised.value)
    assert list(samestory.read(tmp_path / "a.csv", **remedy))


def test_read_names_fetch_and_offline_as_arguments(tmp_path):
    (tmp_path / "a.csv").write_text("id,title,url\n1,,http://127.0.0.1/a")
    [article] = samestory.read(tmp_path / "a.csv", offline=True)
    assert "fetch=True" in article.problem
    with pytest.raises(samestory.InputError, match="offline=True"):
        list(samestory.read("http://127.0.0.1/a", offline=True))
