"""An erased person is gone from every case, open or stored, and from the database's files."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import sqlalchemy as sa

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, cases, drafts, erasure, patients, tables, tombstones
from echoslide.core.records.cases import Target
from echoslide.core.records.open_case import OpenCase
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient
from echoslide.core.settings import settings

from .. import examples
from .stored import (
    ADMINISTRATOR,
    FIRST,
    FIXTURES,
    ZERO_KEY,
    named,
    noted,
    on_disk,
    put_in_place,
    rows,
    saved_cases,
    small_case,
)

HER, OTHER = Patient("Zoë O'Test-Müller", "7", date(1990, 2, 28)), Patient("Simulated other", "8")


def save(store, patient, seed=0, **dicom):
    return cases.save(store, named(small_case(seed, **dicom), patient), FIRST)


def draft(store, case):
    return drafts.write(store, case, FIRST, None, Target(drafts.new_id(), 0))


def erase_elsewhere(who=HER, **options):
    """As the command or another server would."""
    return erasure.forget(Store.at(), who, ADMINISTRATOR, **options)


def held(store):
    return [record.patient for record in patients.everyone(store)], saved_cases(store), drafts.search(store, FIRST)


def note_and_keep(opened):
    opened.change(lambda case: noted(case, "Later"))
    opened.keep_draft()
    opened.change(lambda case: case.undone())


@pytest.mark.parametrize(
    "act",
    [lambda opened: opened.save(as_new=True), note_and_keep, lambda opened: opened.note_export(FIRST, "a.pdf", True)],
    ids=["save as new", "draft", "export"],
)
@pytest.mark.parametrize("from_saved", [True, False])
def test_an_open_case_cannot_bring_her_back(store, act, from_saved):
    listing = save(store, HER)
    fresh = named(small_case(5), Patient(id="7"))
    opened = OpenCase.of_saved(store, FIRST, listing.id) if from_saved else OpenCase(store, FIRST, fresh)
    erase_elsewhere()
    with pytest.raises(EchoslideError, match="erased"):
        act(opened)
    opened.catch_up()
    assert (opened.closed, opened.draft_error, held(store)) == (True, None, ([], [], []))


def test_a_case_that_only_once_named_her_stays_open_and_undo_finds_a_blank(store):
    save(store, HER)
    opened = OpenCase(store, FIRST, named(named(small_case(1), Patient("zoe otest muller")), OTHER))
    erase_elsewhere()
    opened.save()
    for case in (opened.case, cases.reopen(store, opened.origin.target.id, FIRST).case):
        assert (case.patient, case.undone().patient) == (OTHER, Patient())
    assert not opened.closed


def test_she_can_be_entered_afresh(store):
    save(store, HER)
    earlier = OpenCase(store, FIRST, small_case(1))
    erase_elsewhere()
    earlier.catch_up()
    for opened in (earlier, OpenCase(store, FIRST, small_case())):
        opened.change(lambda case: named(case, HER))
        opened.save()
    assert [listing.patient for listing in saved_cases(store)] == [HER, HER]


def test_a_tombstone_holds_no_name_and_expires(store, monkeypatch):
    save(store, HER)
    opened = OpenCase(store, FIRST, named(small_case(), HER))
    erase_elsewhere()
    ((_, _, sealed),) = rows(store, tables.tombstones)
    assert not any(part in str(store.unseal(sealed)).casefold() for part in ("zo", "ller", "1990-"))
    later = time.time() + (tombstones.KEPT_DAYS + 1) * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    drafts.remove_expired(store)
    opened.catch_up()
    assert (rows(store, tables.tombstones)[0][2], opened.closed) == (None, True)


def test_unnamed_cases_and_drafts_go_by_her_pictures_and_her_dicom_id(store):
    cases.save(store, examples.thyroid(), FIRST)
    Registry(store).enrol(HER, [examples.thyroid().lobes[1].captured()], True, FIRST, None)
    save(store, HER, 1)
    save(store, Patient(), 2, PatientID="7")
    kept = save(store, Patient(), 3, PatientID="8")
    for case in (small_case(1), named(small_case(4, PatientID="7"), Patient())):
        draft(store, case)
    opened = OpenCase(store, FIRST, examples.thyroid())
    assert erase_elsewhere() == {"scans_erased": 1, "cases_erased": 3, "drafts_erased": 2, "studies_erased": 0}
    opened.catch_up()
    assert (held(store), opened.closed) == (([], [kept], []), True)


@pytest.fixture
def spellings(store):
    for seed, patient in enumerate([HER, Patient("MULLER, Zoe O\u2019Test"), Patient(HER.name, "9")]):
        save(store, patient, seed)
    save(store, OTHER)
    draft(store, named(small_case(5), Patient("Zoe OTest Muller", "", HER.birth_date)))
    return {each.person.patient.label: each for each in erasure.lookalikes(store, HER, ADMINISTRATOR)}


def test_lookalikes_go_only_when_someone_says_so(store, spellings):
    assert {label: (each.why, each.likely) for label, each in spellings.items()} == {
        "MULLER, Zoe O\u2019Test": ("a like name", True),
        "Zoe OTest Muller, born 1990-02-28": ("a like name, only in drafts or the inbox", True),
        OTHER.label: ("the same picture", False),
    }
    answers, before = {each.person.handle: each.likely for each in spellings.values()}, held(store)
    with pytest.raises(erasure.Undecided, match="MULLER"):
        erase_elsewhere(also=dict(list(answers.items())[1:]))
    assert held(store) == before
    assert erase_elsewhere(also=answers) == {
        "scans_erased": 0,
        "cases_erased": 2,
        "drafts_erased": 1,
        "studies_erased": 0,
    }
    assert held(store)[0] == [OTHER, Patient(HER.name, "9")]


@pytest.mark.parametrize(("answer", "erased"), [("keep", 1), ("erase", 3)])
def test_the_command_stops_at_lookalikes_until_told(run, spellings, answer, erased):
    status, text = run("forget", "7")
    assert (status, "--alike" in text, all(label in text for label in spellings)) == (2, True, True)
    assert run("forget", "7", "--alike", answer, "--json")[1][0]["cases_erased"] == erased


def test_someone_who_is_only_in_a_draft_is_offered_and_erased(store):
    draft(store, named(small_case(), HER))
    (person,) = erasure.everyone(store, ADMINISTRATOR)
    assert (erase_elsewhere(person.patient)["drafts_erased"], erasure.everyone(store, ADMINISTRATOR)) == (1, [])


def test_a_corrected_name_is_erased_under_its_old_spelling_too(store):
    before, after = Patient("Simulated persn"), Patient("Simulated person")
    listing = save(store, before)
    opened = OpenCase(store, FIRST, named(small_case(1), before))
    audit.correct_patient(store, FIRST, after, patients.record_of(store, before))
    cases.save(store, noted(named(small_case(), before), "Again"), FIRST, Target(listing.id, 1))
    assert held(store)[0] == [after]
    erase_elsewhere(after)
    opened.catch_up()
    assert (held(store), opened.closed) == (([], [], []), True)


def test_erasure_waits_for_a_reader_and_then_leaves_nothing_in_the_files(store):
    save(store, HER)
    save(store, OTHER, 1)
    piece = next(row[1] for row in rows(store, tables.people) if store.unseal(row[1])["id"] == "7")[12:28]
    count = sa.select(sa.func.count()).select_from(tables.images)
    with ThreadPoolExecutor(1) as pool:
        with store.reading() as connection:
            connection.execute(sa.select(tables.state)).all()
            erasing = pool.submit(erase_elsewhere)
            with pytest.raises(TimeoutError):
                erasing.result(1)
            assert connection.scalar(count) == 2
        erasing.result(60)
    assert piece not in on_disk(store)


@pytest.fixture
def outsider(database):
    """Another program's connection to the PostgreSQL database."""
    if not settings().database:
        pytest.skip("SQLite keeps no statistics, and waits for its readers.")
    engine = sa.create_engine(sa.make_url(settings().database).set(drivername="postgresql+psycopg"))
    with engine.connect() as connection:
        yield connection
    engine.dispose()


def test_an_older_snapshot_does_not_keep_her_in_postgresql(outsider):
    store = Store.at()
    save(store, HER)
    pieces = [rows(store, table)[0][column][12:28] for table, column in ((tables.people, 1), (tables.images, 2))]
    outsider.execution_options(isolation_level="REPEATABLE READ").exec_driver_sql("SELECT 1")
    assert all(piece in on_disk(store) for piece in pieces)
    erase_elsewhere()
    assert not any(piece in on_disk(store) for piece in pieces)


def test_postgresql_keeps_no_samples_of_people_even_from_format_0001(outsider, configure):
    configure(key=ZERO_KEY)
    put_in_place(FIXTURES / "0001-states.backup")
    outsider.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("ANALYZE")
    sampled = sa.text(
        "SELECT attname FROM pg_stats WHERE tablename IN ('people', 'revisions', 'templates', 'images', 'drafts') "
        "AND attname ~ 'sealed|_tag'"
    )
    assert outsider.scalars(sampled).all()
    draft(Store.at(), named(small_case(), HER))
    outsider.exec_driver_sql("ANALYZE")
    assert outsider.scalars(sampled).all() == []
