BRIEF = {"a": "Two killed in crash on M1", "b": "Two killed in crash on M1"}


def test_dates_on_the_form_count_and_are_named_as_the_reason(shared_server):
    assert "Different day" not in shared_server.post("/compare", data=BRIEF).text
    dates = {"a_date": "2021-03-04", "b_date": "2024-03-04"}
    answer = shared_server.post("/compare", data=BRIEF | dates).text
    assert "Different day" in answer
    assert 'value="2024-03-04"' in answer


def test_a_broken_date_is_refused_and_the_form_kept(shared_server):
    answer = shared_server.post("/compare", data=BRIEF | {"a_date": "yesterday-ish"})
    assert answer.status_code == 400
    assert "is not a date" in answer.text
    assert BRIEF["a"] in answer.text


def test_the_page_says_when_it_read_only_the_start(shared_server):
    answer = shared_server.post("/compare", data=BRIEF | {"a": "The storm shut the port. " * 300})
    assert "Only the start of article A was read." in answer.text
