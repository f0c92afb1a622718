from playwright.sync_api import expect

from ..slides import write_simulated
from .driver import Server


def test_from_an_upload_to_a_reviewed_score_across_a_restart(arrive, tmp_path):
    truth = write_simulated(path := tmp_path / "my slide.tiff", 8, 10)
    (tmp_path / "parts.vms").write_text("[Virtual Microscope Specimen]\n")
    with Server(tmp_path) as server:
        user = arrive("slides", at=server)
        user.upload(tmp_path / "parts.vms")
        user.sees("only the index of a Hamamatsu slide")
        user.upload(path)
        user.shown("my slide.tiff (uploaded)")
        expect(user.page.get_by_text("not a slide of one file")).to_have_count(0)
        for _ in range(3):
            user.press("Zoom in")
        tile = next(url for url in user.requests if "?part=" in url)
        stranger = arrive("slides", at=server)
        assert [each.page.request.get(tile).status for each in (user, stranger)] == [200, 404]
        expect(stranger.page.get_by_label("Or open one")).to_have_count(0)
        user.page.get_by_role("button", name="Analyse the slide").click()
        user.sees("Mitoses, unreviewed")
        user.go("Thyroid")
        user.go("Whole slides")
        user.sees("Which 2 mm² should be counted?")
        expect(user.metric("Mitoses")).to_have_text(str(len(truth)))
        user.page.goto("about:blank")
    with Server(tmp_path) as user.server:
        user.visit("histopathology")
        user.sample("Simulated field, five mitoses")
        user.press("Reject")
        user.go("Whole slides")
        user.choose("Or open one", "my slide.tiff (uploaded)")
        user.sees("Spot 1")
        user.click((3700, 2000))
        user.sees("Your spot")
        user.page.get_by_role("button", name="Review it").click()
        user.sees("Provisional mitotic score")
        user.idle()
        for _ in user.shapes("mitotic"):
            user.page.keyboard.press("a")
        user.idle()
        user.page.get_by_text("The counted tissue is invasive tumour").click()
        user.sees("Nottingham mitotic score")
        user.go("Cases")
        user.sees("2 drafts")  # the field that the spot replaced is one
        user.go("Whole slides")
        user.press("Remove this upload from the server")
        assert list((tmp_path / "records/uploads").iterdir()) == []
