import pytest

import samestory


def geography(one, other):
    return samestory.compare({"title": one}, {"title": other}).dimensions["geography"]


@pytest.mark.parametrize(
    "titles",
    [
        ("Bus crash kills 12 in Peru", "Bus crash kills 12 in Nepal"),
        ("Inundaciones en Italia dejan 5 muertos", "Floods in Germany leave 5 dead"),
        ("Пожар на заводе во Франции", "Пожар на заводе в Индии"),
        ("日本发生6级地震", "智利发生6级地震"),
        ("Fire destroys a school in Oslo", "Fire destroys a school in Rome"),
    ],
)
def test_one_happening_in_two_countries_is_far_apart(titles):
    assert geography(*titles) == geography(*titles[::-1]) > 2.5


@pytest.mark.parametrize(
    "titles",
    [
        ("Bus crash kills 12 in Peru", "Bus crash kills 12 near Lima"),
        ("Bus crash kills 12 in Peru", "Accidente de autobús deja 12 muertos en Perú"),
        ("Germany beats Brazil in semi-final", "Germany wins semi-final"),
    ],
)
def test_one_happening_in_one_country_is_near(titles):
    assert geography(*titles) < 2.5


def explosions(one, other):
    return samestory.compare(*({"title": f"Explosion in {p} kills 100"} for p in (one, other)))


@pytest.mark.parametrize(
    "places",
    [
        ("Austria", "Australia"),
        ("Niger", "Nigeria"),
        ("Slovakia", "Slovenia"),
        ("Armenia", "Romania"),
        ("Canada", "Uganda"),
        ("Iran", "Iraq"),
    ],
)
def test_countries_that_sound_alike_clash(places):
    result = explosions(*places)
    assert result.score > 2.5
    assert "places" not in result.evidence.shared
    assert "places" in result.evidence.clashes


@pytest.mark.parametrize(
    "city", ["Kabul", "KABUL", "Lima", "Rabat", "Kharkiv", "Rio de Janeiro", "Port-au-Prince"]
)
def test_a_large_city_is_a_place(city):
    result = explosions(city, "Paris")
    assert result.score > 2.5
    assert result.evidence.clashes["places"].a == [city]


@pytest.mark.parametrize(
    "title",
    [
        "Meclis Yeni Bütçe Yasasını Kabul Etti",
        "Lima Orang Tewas dalam Kecelakaan Bus",
        "Prices Erode the Savings of Pensioners",
        "Метро закрыли на ремонт",
        "Die Lira fällt weiter",
    ],
)
def test_a_word_that_is_spelt_like_a_city_is_no_place(title):
    assert "places" not in samestory.compare({"title": title}, {"title": title}).evidence.shared


def test_a_city_matches_its_name_in_another_script():
    titles = ("Взрыв в Кабуле: погибли 100 человек", "Explosion in Kabul kills 100")
    assert samestory.compare(*({"title": title} for title in titles)).score < 1.5
