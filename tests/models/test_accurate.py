"""The shipped model, with the transformer that it downloads: `pytest -m accurate`."""

import json

import pytest

import samestory

pytestmark = pytest.mark.accurate


def test_it_matches_headlines_that_share_no_word():
    pair = (
        "Airline cancels all flights as its pilots walk out",
        "飞行员罢工，航空公司取消所有航班",
    )
    accurate = samestory.compare(*({"title": title} for title in pair), model="accurate")
    assert accurate.score < 2


def test_it_keeps_the_same_words_about_two_places_apart():
    text = (
        "A magnitude {} earthquake struck near {} on {}, the national geological survey said. "
        "Residents of {} ran into the streets, and rescue teams were sent to search damaged "
        "buildings. Schools stayed closed, and officials warned of aftershocks in the coming days."
    )
    a = {"title": "Earthquake hits Peru", "text": text.format(6.1, "Lima", "Monday", "Lima")}
    b = {"title": "Earthquake hits Japan", "text": text.format(5.4, "Osaka", "Friday", "Osaka")}
    assert samestory.compare(a, b, model="accurate").score > 2.5


@pytest.mark.parametrize(
    "titles",
    [
        ("Bus crash kills 12 in Peru", "Bus crash kills 12 in Nepal"),
        ("Apple shares fall 5% after weak earnings", "Tesla shares fall 5% after weak earnings"),
        ("Busunglück in Peru: zwölf Tote", "Bus crash kills 12 in Nepal"),
    ],
)
def test_it_keeps_look_alike_headlines_apart(titles):
    assert samestory.compare(*({"title": t} for t in titles), model="accurate").score > 2.5


def test_a_word_or_two_match_much_as_for_the_fast_model():
    pair = ({"title": "Storm warning"}, {"title": "Weather alert"})
    accurate = samestory.compare(*pair, model="accurate").score
    assert accurate == pytest.approx(samestory.compare(*pair).score, abs=0.2)


def test_a_pair_scores_the_same_through_the_command_and_in_a_batch(
    run_command, examples_folder, example_rows
):
    files = [examples_folder / name for name in ("a.json", "b.json")]
    alone = json.loads(run_command("compare", *files, "--model", "accurate", "--json").stdout)
    a, b = (json.loads(file.read_bytes()) for file in files)
    batch = [*zip(example_rows[:8], example_rows[8:16], strict=True), (b, a)]
    last = samestory.score(batch, model="accurate")[-1]
    assert (last.score, last.dimensions) == (alone["score"], alone["dimensions"])
    assert alone["score"] < 1.5


def test_it_adapts_to_a_users_ratings(run_command, tmp_path):
    towns = ["Bergen", "Porto", "Lyon", "Graz", "Gdansk", "Malaga", "Ghent", "Turin"]
    events = ["Fire destroys a school in {}", "Bus drivers strike in {}"]
    articles, rows = [], ["id1,id2,Overall"]
    for number in range(60):
        kinds = (number % 2, number // 2 % 2)
        for side, kind in enumerate(kinds):
            title = events[kind].format(towns[(number // 4 + 3 * side) % len(towns)])
            articles.append(json.dumps({"id": f"{number}-{side}", "title": title}))
        rows.append(f"{number}-0,{number}-1,{1 if kinds[0] == kinds[1] else 4}")
    (tmp_path / "articles.jsonl").write_text("\n".join(articles))
    (tmp_path / "pairs.csv").write_text("\n".join(rows))
    given = ["--pairs", tmp_path / "pairs.csv", "--articles", tmp_path / "articles.jsonl"]
    done = run_command("train", "accurate", *given, "-o", tmp_path / "model")
    assert "| before | after |" in done.stdout
    pair = [{"title": events[0].format(town)} for town in ("Oslo", "Rome")]
    adapted = samestory.compare(*pair, model=tmp_path / "model").score
    assert adapted < samestory.compare(*pair, model="accurate").score - 0.5
