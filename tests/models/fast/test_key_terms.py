import numpy as np

from samestory import Article
from samestory.models.folder import built_in_model
from samestory.models.protocol import TermKind


def test_inflections_and_translations_share_an_id():
    words = built_in_model().words(
        ["earthquake earthquakes Erdbeben землетрясение 地震", "", "flood"]
    )
    assert words.starts.tolist() == [0, 5, 5, 6]
    assert len(set(words.ids[:5])) == 1
    assert words.ids[5] != words.ids[0]


def test_a_country_has_the_number_of_its_adjective_and_towns():
    words = built_in_model().words(["Turkey, Turkish, Izmir, Lyon"])
    assert words.countries[0] == words.countries[1] == words.countries[2] != words.countries[3]
    assert words.is_country[[0, 2, 3]].tolist() == [True, False, False]


def test_key_terms_are_the_bulk_terms_spelt_out_with_their_english():
    model = built_in_model()
    articles = [Article(title="Erdbeben in München"), Article(), Article(title="Bus strike ends")]
    spelt = model.key_terms(articles)
    assert {(term.text, term.english, term.kind) for term in spelt[0]} == {
        ("Erdbeben", "earthquake", TermKind.WORD),
        ("München", "Munich", TermKind.PLACE),
    }
    bulk = model.encode(articles).terms(np.array([2, 1]))
    assert bulk.starts.tolist() == [0, 3, 3]
    assert sorted(bulk.ids) == sorted(term.id for term in spelt[2])
