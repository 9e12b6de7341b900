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
    assert geography(*titles) < 1.5
