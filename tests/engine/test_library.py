from datetime import date

import msgspec
import pytest

from tendsto.errors import ConflictError, InputError, LimitError, NotFoundError
from tendsto.model import Terms, TooLittleDataError
from tendsto.simulation import Person, WeekdayEffect
from tendsto.tagging import QUICK, Example, Tagger, sample_advice
from tendsto_engine import Engine
from tendsto_engine.content import library
from tendsto_engine.content.library import (
    Approval,
    Draft,
    Labelling,
    approve_text,
    delete_text,
    label_text,
    put_texts,
    withdraw_text,
)
from tendsto_engine.content.quizzes import Quiz, Result, Topic, total_quiz
from tendsto_engine.content.tagging import (
    NO_TAGGER,
    Accuracy,
    Listing,
    TagRequest,
    all_labels,
    examples,
    shelf,
    suggest,
    taxonomy,
)
from tendsto_engine.feed import refresh
from tendsto_engine.feed.cards import today_of
from tendsto_engine.feed.feeds import FeedRequest
from tendsto_engine.lifecycle.models import Models, Versioned
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.profiles import ProfileChange, change_profile

REST = "rest", "Wind down earlier on work nights.", ("measure:sleep_duration", "context:weekday")


def publish(engine, *text):
    put_texts(engine, [Draft(*text)])
    approve_text(engine, "eve", Approval(*text))


@pytest.fixture
def advice(engine, feed):
    """Ana sleeps longer, goes to bed later and eats more at weekends. Gives her advice."""
    measures = "sleep_duration", "bedtime", "calorie_intake"
    effects = tuple(WeekdayEffect(name, 2) for name in measures)
    ingest(engine, [Person(measures=measures, effects=effects).simulate(0, "ana")])
    return lambda: {
        it["measure"]: it["advice"] for it in feed("ana", top=20)["insights"] if "advice" in it
    }


def test_only_what_is_approved_reaches_a_person_and_no_one_is_mined_again(
    engine, advice, monkeypatch
):
    id_, wording, labels = REST
    given = {"sleep_duration": {"id": id_, "text": wording, "sample": False}}
    put_texts(engine, [Draft(*REST)])
    assert advice() == {}
    approve_text(engine, "eve", Approval(*REST))
    cards = today_of(engine, FeedRequest("ana", 100, peek=True)).feed
    assert [card.advice for card in cards if card.advice] == [wording]

    monkeypatch.delattr(refresh, "composed")
    with Engine(engine.settings) as other_worker:
        for change in (
            lambda it: withdraw_text(it, id_),
            lambda it: put_texts(it, [Draft(id_, "Sleep in.")]),
            lambda it: put_texts(it, [Draft(id_, wording, labels[:1])]),
            lambda it: label_text(it, "eve", Labelling(id_, wording, labels[:1])),
            lambda it: delete_text(it, id_),
        ):
            assert put_texts(other_worker, [Draft(*REST)]) == 0
            label_text(other_worker, "eve", Labelling(id_, wording, labels[::-1]))
            assert advice() == given
            change(other_worker)
            assert advice() == {}
            delete_text(other_worker, id_)
            publish(other_worker, *REST)


def test_advice_follows_the_persons_goals(engine, advice):
    meals = "measure:calorie_intake", "context:weekend"
    with pytest.raises(InputError, match="needs goal:lower"):
        publish(engine, "eat", "Plan weekend meals.", meals)
    publish(engine, "eat", "Plan weekend meals.", (*meals, "goal:lower"))
    publish(engine, "bed", "Keep your bedtime.", ("measure:bedtime", "context:weekend"))
    publish(engine, "nap", "Nap on Sundays.", ("measure:sleep_duration", "context:weekend"))
    assert advice() == {}
    change_profile(engine, ProfileChange("ana", goals=("calorie_intake<=2000", "bedtime<=23:50")))
    assert {it["id"] for it in advice().values()} == {"eat", "bed"}
    change_profile(engine, ProfileChange("ana", goals=("bedtime<=04:00",)))
    assert advice() == {}


def test_no_advice_speaks_of_a_muted_measure(engine, advice):
    publish(engine, "slim", "Sleep helps.", ("measure:sleep", "measure:weight", "goal:lower"))
    change_profile(engine, ProfileChange("ana", goals=("weight<=70",)))
    assert advice()["sleep_duration"]["id"] == "slim"
    change_profile(engine, ProfileChange("ana", muted=("weight",)))
    assert advice() == {}


def test_an_editor_works_without_a_tagger_and_approves_only_what_they_read(engine):
    id_, wording, labels = REST
    assert suggest(engine, [TagRequest(wording)])[0].note == NO_TAGGER
    assert put_texts(engine, [Draft(id_, wording), Draft("b", "100% rest")]) == 2
    first = shelf(engine, Listing(top=1))
    assert (first.more, first.counts) == (True, {"new": 2, "labelled": 0, "approved": 0})
    for listing, found in [(Listing(after="b"), id_), (Listing(search="% REST"), "b")]:
        assert [it.id for it in shelf(engine, listing).texts] == [found]

    for tried, cause in [(("naps",), "needs a measure"), ((*labels, "measure:wieght"), "wieght")]:
        label_text(engine, "eve", Labelling(id_, wording, tried))
        with pytest.raises(InputError, match=cause):
            approve_text(engine, "eve", Approval(id_, wording, tried))
    assert {"measure:wieght", "measure:steps"} <= all_labels(engine).keys()

    label_text(engine, "eve", Labelling(*REST))
    assert put_texts(engine, [Draft(id_, wording, ("an older import's",))]) == 0
    for stale in (Approval(id_, "Other words.", labels), Approval(id_, wording, labels[:1])):
        with pytest.raises(InputError, match="changed since you read"):
            approve_text(engine, "eve", stale)
    assert approve_text(engine, "eve", Approval(*REST)).approved_by == "eve"
    assert examples(engine) == [Example(wording, labels, id_)]
    assert "context:weekday" in taxonomy(engine)
    with pytest.raises(NotFoundError):
        withdraw_text(engine, "absent")


def test_a_change_to_a_version_that_is_gone_is_refused_and_a_retry_is_not(engine):
    id_, wording, labels = REST
    new = Draft(id_, wording, version=0)
    assert [put_texts(engine, [new]) for _ in range(2)] == [1, 0]
    read = library.read_text(engine, id_).version
    labelling = Labelling(*REST, version=read)
    labelled = label_text(engine, "eve", labelling)
    assert label_text(engine, "eve", labelling) == labelled
    approval = Approval(*REST, version=labelled.version)
    approved = approve_text(engine, "eve", approval)
    assert approve_text(engine, "eve", approval) == approved

    for stale in (
        lambda: put_texts(engine, [Draft("other", "Rest."), Draft(id_, "Mine.", version=read)]),
        lambda: put_texts(engine, [Draft(id_, "Mine.", version=0)]),
        lambda: label_text(engine, "max", Labelling(id_, wording, labels[:1], version=read)),
        lambda: withdraw_text(engine, id_, read),
        lambda: delete_text(engine, id_, read),
    ):
        with pytest.raises(ConflictError, match="changed since you read"):
            stale()
    assert library.read_text(engine, id_) == approved
    assert sum(shelf(engine, Listing()).counts.values()) == 1

    withdrawn = withdraw_text(engine, id_, approved.version)
    with pytest.raises(ConflictError):
        approve_text(engine, "eve", approval)
    assert [delete_text(engine, id_, withdrawn.version) for _ in range(2)] == [True, False]
    with pytest.raises(ConflictError, match=r"texts\[0\].*deleted since"):
        put_texts(engine, [Draft(id_, "Mine.", version=withdrawn.version)])
    put_texts(engine, [new])
    with pytest.raises(ConflictError):
        delete_text(engine, id_, read)


def test_a_full_library_takes_no_more(engine, monkeypatch):
    monkeypatch.setattr(library, "MAX_TEXTS", 2)
    monkeypatch.setattr(library, "MAX_LABELS", 2)
    for drafts in ([Draft(id_, "Rest.") for id_ in "abc"], [Draft("a", "Rest.", ("x", "y", "z"))]):
        with pytest.raises(LimitError, match="at most 2"):
            put_texts(engine, drafts)
    assert sum(shelf(engine, Listing()).counts.values()) == 0
    for wording in ("", " \n", "a\x00", "a" * 10_001):
        with pytest.raises(msgspec.ValidationError):
            msgspec.convert({"id": "a", "text": wording}, Draft)


def test_decisions_give_the_live_accuracy_and_the_next_examples(engine, monkeypatch):
    tagger = Tagger.fit([Example(it.text, it.labels) for it in sample_advice()], QUICK)
    monkeypatch.setattr(Models, "tagger", Versioned(tagger, "7"))
    wordings = {"a": "Walk the dog for a few more steps", "b": "Zzz"}
    put_texts(engine, [Draft(*it) for it in wordings.items()])
    queue = {it.id: it for it in shelf(engine, Listing()).texts}
    shown = {id_: tuple(it.label for it in text.suggestions) for id_, text in queue.items()}
    assert (shown["a"][0], len(shown["a"])) == ("measure:steps", 5)
    assert suggest(engine, [TagRequest(wordings["a"])])[0].suggestions == queue["a"].suggestions

    for id_, labels in {"a": shown["a"][1:2], "b": ("found by search",)}.items():
        label_text(engine, "eve", Labelling(id_, wordings[id_], labels, shown[id_]))
    # A later tagger that has learned this answer earns nothing by it.
    label_text(engine, "eve", Labelling("b", "Zzz", ("naps",), suggested=("naps",)))
    assert shelf(engine, Listing()).accuracy == Accuracy(2, 0.0, 0.5, 0.5)
    assert [it.labels for it in examples(engine)] == [shown["a"][1:2], ("naps",)]


def test_a_tagger_from_a_file_is_challenged_only_on_texts_that_it_has_not_seen(engine):
    def add(numbers):
        tips = [(f"Tip {n}: {it}", (it,)) for it in ("nap", "walk") for n in numbers]
        put_texts(engine, [Draft(tip[0], *tip) for tip in tips])

    add(range(30))
    champion = Tagger.fit(examples(engine), QUICK)
    terms = Terms(day=date(2026, 6, 30), preset="quick", champion=champion)
    with pytest.raises(TooLittleDataError, match="held-out labelled texts: 0"):
        Tagger.split(examples(engine), terms)
    add(range(30, 60))
    training, held_out, *_ = Tagger.split(examples(engine), terms)
    assert len(training) + len(held_out) == 120
    assert not any(champion.has_seen([it.text for it in held_out]))
    challenger = Tagger.train(training, terms)
    assert challenger.has_seen([f"tip {n}:  NAP" for n in range(30)]) == [True] * 30


def test_quiz_totals_use_the_librarys_labels(engine):
    put_texts(engine, [Draft("q1", "How long should you sleep?", ("sleep",))])
    results = [Result("ana", "q1", True), Result("ana", "q2", False), Result("bo", "q1", True)]
    quiz = Quiz(results, {"q2": ("sleep", "coffee")})
    totals = total_quiz(engine, quiz, with_group=True)
    assert totals.group == [Topic("coffee", 0, 0, 1, 1), Topic("sleep", 0.6667, 2, 3, 2)]
    assert totals.people["bo"] == [Topic("sleep", 1, 1, 1, 1)]
    assert total_quiz(engine, quiz, with_group=False).group is None
    with pytest.raises(NotFoundError, match=r"results\[1\].question_id"):
        total_quiz(engine, Quiz(results), with_group=True)


def test_search_covers_every_status_and_ignores_case_in_any_script(engine, monkeypatch):
    monkeypatch.setattr("tendsto.records.texts._SEARCHED_AT_ONCE", 3)
    wordings = "Ранний СОН", "Über die Straße", "ΎΠΝΟΣ", "İstanbul ILIK"  # noqa: RUF001
    put_texts(engine, [Draft(str(k), it, ("ÉTÉ",) * (k % 2)) for k, it in enumerate(wordings)])
    searches = {
        "сон": "0",
        "über die STRASSE": "1",
        "ύπνος": "2",
        "istanbul ilik": "3",
        "été": "13",
    }
    for search, ids in searches.items():
        assert [it.id for it in shelf(engine, Listing("all", search)).texts] == list(ids)
    assert [it.id for it in shelf(engine, Listing(skip=("0",))).texts] == ["2"]
