import shutil
import subprocess
import sys

import numpy as np
import pytest

from echoslide.core.imaging import geometry
from echoslide.core.imaging.read import read_file
from echoslide.core.models import cards, store
from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_neck

from ..examples import own_neck


@pytest.fixture
def neck(saved):
    def scanned(person, visit=0):
        drawn = own_neck(person, visit)
        clicks = " ".join(f"{x:.0f},{y:.0f}" for x, y in geometry.resample(drawn.lobe, 8))
        return saved(drawn.grey, f"neck {person}-{visit}.png"), clicks

    return scanned


def test_a_bad_file_fails_alone_and_in_its_place(run, saved, tmp_path):
    good = saved(simulate_neck(1, 0).grey)
    status, answers = run("inspect", tmp_path / "gone.png", good, "--png", tmp_path / "out", "--json")
    assert (status, "error" in answers[0]) == (1, True)
    assert answers[1] == {
        "file": str(good),
        "width": 440,
        "height": 340,
        "frames": 1,
        "mm_per_px": None,
        "scale_source": None,
        "scale_distrusted": None,
        "pixel_aspect": 1,
        "regions": [],
    }
    assert np.array_equal(read_file(tmp_path / "out/scan.png.png").pixels, read_file(good).pixels)


@pytest.mark.parametrize(
    "call",
    [
        ["pcos"],
        ["contour"],
        ["pcos", "x", "--mm-per-px", "0"],
        ["enroll", "x", "--clicks", "1,1"],
        ["pcos", "x", "--export", ".", "--formats", "doc"],
    ],
)
def test_a_wrong_call_exits_with_2(run, call):
    assert run(*call)[0] == 2


def test_pcos(run, saved):
    file = saved(demo.ovary_scan("x", 14).pixels, "[red]ovary.png")
    status, (answer,) = run("pcos", file, "--mm-per-px", 0.115, "--json")
    assert (status, answer["morphology"], answer["mass"], len(answer["follicles"])) == (0, "polycystic", False, 14)
    assert answer["follicles"][0]["diameter_mm"] == pytest.approx(answer["follicles"][0]["diameter_px"] * 0.115)
    assert "Follicles" in run("pcos", file)[1]


def test_mitosis(run, saved):
    file = saved(demo.field_scan("x", 5).pixels)
    status, (answer,) = run("mitosis", file, "--um-per-px", 0.25, "--json")
    assert (status, sum(found["class"] == "mitotic" for found in answer["detections"])) == (0, 5)
    assert (answer["mitotic_score"], answer["hot_spot"], answer["reviewed"]) == (None, None, False)
    assert "no scale" in run("mitosis", file, "--json")[1][0]["error"]
    assert "Histopathology" in run("pcos", file, "--json")[1][0]["error"]


@pytest.mark.parametrize(
    "layout",
    [
        'file,clicks\n{file},"{clicks}"\n',
        "\ufeffMy cases;\r\n\r\nClicks ; FILE\r\n{clicks};{file}\r\n;\r\n",
        "file\tclicks\tnote\n{file}\t{clicks}\n",
    ],
)
def test_a_cases_file_as_a_spreadsheet_saves_it(run, neck, tmp_path, layout):
    file, clicks = neck(0)
    (tmp_path / "cases.csv").write_bytes(layout.format(file=file.name, clicks=clicks).encode())
    (listed,), (alone,) = (
        run("contour", *how, "--json")[1] for how in (["--cases", tmp_path / "cases.csv"], [file, "--clicks", clicks])
    )
    assert listed["contour"] == alone["contour"]
    assert listed["area_px"] == pytest.approx(geometry.area(own_neck(0).lobe), rel=0.08)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"file,clicks\na.png,1,1 9,9 1,9\n", "double quotes"),
        (b"file,clicks,file\na,b,c\n", "two 'file' columns"),
        (b"image,points\n", "no header"),
        ("file,clicks\né,x".encode("cp1252"), "UTF-8"),
    ],
)
def test_an_ambiguous_cases_file_names_the_cause(run, tmp_path, content, cause):
    (tmp_path / "cases.csv").write_bytes(content)
    status, text = run("contour", "--cases", tmp_path / "cases.csv")
    assert status
    assert cause in text


def test_enrol_identify_verify_and_forget(run, neck, tmp_path):
    rows = [f'{file},"{clicks}",00{person},Left' for person in range(3) for file, clicks in [neck(person)]]
    (tmp_path / "cases.csv").write_text("\n".join(["file,clicks,person,lobe", *rows]))
    assert [a["person"] for a in run("enroll", "--cases", tmp_path / "cases.csv", "--consent", "--json")[1]] == [
        "000",
        "001",
        "002",
    ]
    file, clicks = neck(2, 1)
    (answer,) = run("identify", file, "--clicks", clicks, "--json")[1]
    assert (answer["decision"], answer["person"], len(answer["candidates"])) == ("match", "002", 3)
    assert run("verify", file, "--clicks", clicks, "--person", "000", "--json")[1][0]["decision"] == "no_match"
    assert "to 1 for the same person" in answer["candidates"][0]["strength"]
    assert run("forget", "002")[0] == 0
    assert [(a["person"], a["side"]) for a in run("people", "--json")[1]] == [("000", "left"), ("001", "left")]


def test_a_scan_of_someone_else_is_held_back_until_it_is_insisted_on(run, neck):
    def enrol(person, visit, name, *options):
        file, clicks = neck(person, visit)
        return run("enroll", file, "--clicks", clicks, "--person", name, "--json", *options)[1][0]

    for person in range(3):
        enrol(person, 0, f"Person {person}", "--consent")
    checked = enrol(2, 1, "New", "--check")
    assert (checked["stored"], checked["closest"][0]["person"]) == ([], "Person 2")
    assert "Nothing was stored. This matches Person 2" in enrol(2, 1, "New", "--consent")["error"]
    assert len(run("people", "--json")[1]) == 3
    (scan,) = enrol(2, 1, "New", "--consent", "--anyway")["stored"]
    assert (run("delete", scan)[0], len(run("people", "--json")[1])) == (0, 3)


def test_the_rows_of_one_examination_are_searched_together(run, neck, tmp_path):
    def table(*rows):
        lines = [f'{file},"{clicks}",{rest}' for person, visit, rest in rows for file, clicks in [neck(person, visit)]]
        (tmp_path / "cases.csv").write_text("\n".join(["file,clicks,person,examination", *lines]))
        return tmp_path / "cases.csv"

    run("enroll", "--cases", table(*((n, 0, f"P{n},") for n in range(3))), "--consent")
    mixed = run("identify", "--cases", table((0, 1, "P0,a"), (1, 1, "P1,a")), "--json")[1]
    assert ["different people" in answer["error"] for answer in mixed] == [True, True]
    searched = table((0, 1, ",a"), (1, 1, ",b"), (0, 2, ",a"), (2, 1, ",b"), (2, 1, ","))
    assert [a["person"] for a in run("identify", "--cases", searched, "--json")[1]] == ["P0", None, "P0", None, "P2"]


@pytest.mark.parametrize(
    ("harm", "cause"), [(lambda path: path.unlink(), "missing"), (lambda path: path.write_bytes(b"x"), "damaged")]
)
def test_bad_weights_are_an_error_and_never_an_answer(run, neck, tmp_path, configure, harm, cause):
    harm(shutil.copytree(store.SHIPPED / "contour", tmp_path / "own/contour") / "model.tflite")
    configure(weights=str(tmp_path / "own"))
    file, clicks = neck(0)
    assert cause in run("contour", file, "--clicks", clicks, "--json")[1][0]["error"]


@pytest.mark.parametrize("name", sorted(path.name for path in store.SHIPPED.iterdir() if (path / store.FACTS).exists()))
def test_each_card_describes_the_shipped_weights(name):
    assert cards.figures(name)
    assert store.version(store.load(name)[1]) in (store.SHIPPED / name / "card.md").read_text(encoding="utf-8")


def test_serving_does_not_import_tensorflow():
    code = "import sys, app, echoslide.core.cli.main; sys.exit(bool({'tensorflow', 'keras'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=store.SHIPPED.parent).returncode == 0


@pytest.mark.parametrize(
    ("name", "last", "options"), [("mitosis", "threshold", ["--um-per-px", 0.25]), ("tissue", "head", [])]
)
def test_a_model_whose_training_was_stopped_after_its_export_is_refused(
    run, saved, tmp_path, configure, name, last, options
):
    content, facts = store.load(name)
    del facts[last]
    store.save(tmp_path / "own" / name, "model.tflite", content, facts)
    configure(weights=str(tmp_path / "own"))
    status, text = run(name, saved(demo.field_scan("x", 5).pixels), *options)
    assert (status, f"Run `echoslide train {name}` again" in text) == (1, True)
