import pytest

import samestory

TITLE = "Ferry to Skarvoy resumes after rudder repair"
LEAD = (
    "The ferry to Skarvoy sailed again on Tuesday, nine days after its rudder jammed in the "
    "harbour mouth and cut the island off from the mainland."
)
WIRE = (
    "Divers replaced a cracked bearing over the weekend, the operator said. Islanders had relied "
    "on fishing boats for food and post, and the school stayed closed because its two teachers "
    "live across the sound. The vessel, built in 1987, has broken down four times since spring. "
    "A replacement was promised three years ago, but the yard that won the order went bankrupt. "
    "The county will debate a new tender next month, when it also sets the winter timetable. "
    "Until then a coast guard launch will stand by for patients who need a hospital."
)
OWN = (
    "Crowds cheered on the quay as crates of milk and flour came ashore. Shopkeeper Ida Holm had "
    "sold her last loaf on Friday and was baking for neighbours from a sack of oats. Hotel guests "
    "who had been stranded queued with their suitcases from dawn. Farmers lost about two hundred "
    "litres a day that no tanker could collect, and want compensation from the shipping line. "
    "A meeting in the village hall voted to ask parliament for a bridge."
)


def originals(*texts):
    rows = [{"id": number, "title": TITLE, "text": text} for number, text in enumerate(texts)]
    stories = samestory.cluster(rows)
    assert len(stories) == 1
    return [placement.copy_of for placement in stories.placements]


@pytest.mark.parametrize("length", [130, 200, 300])
def test_a_copy_that_was_cut_short_is_a_reprint(length):
    whole = f"{LEAD} {WIRE}"
    assert originals(f"{whole[:length]}… [+900 chars]", whole) == [1, None]


def test_a_report_of_its_own_under_the_same_first_sentence_is_none():
    assert originals(f"{LEAD} {WIRE}", f"{LEAD} {OWN}") == [None, None]


@pytest.mark.parametrize(("later", "original"), [("2021-03-02", 0), ("2024-03-01", None)])
def test_the_same_brief_years_later_is_no_reprint(later, original):
    title = "Cyclist hurt in collision on ring road"
    rows = [{"id": n, "title": title, "published": d} for n, d in enumerate(("2021-03-01", later))]
    assert [placement.copy_of for placement in samestory.cluster(rows).placements] == [
        None,
        original,
    ]


def test_a_date_without_a_time_does_not_make_the_original():
    dates = {"print": "2024-03-01", "wire": "2024-03-01T17:40:00Z", "next": "2024-03-02"}
    rows = [{"id": n, "title": TITLE, "text": WIRE, "published": d} for n, d in dates.items()]
    assert [p.copy_of for p in samestory.cluster(rows).placements] == ["wire", None, "wire"]
