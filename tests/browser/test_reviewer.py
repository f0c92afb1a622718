"""What someone who has only come to look will see."""

import pytest
from playwright.sync_api import expect

from echoslide.core.papers.catalogue import PAPERS
from echoslide.core.samples import demo

# Whether the stop has something to do, and then the result that it ends in.
STOPS = [
    (False, "Polycystic ovarian morphology"),
    (True, "The count is confirmed"),
    (False, "Orange shows where it looked"),
    (True, "Nottingham mitotic score 2"),
    (False, "Which 2 mm² should be counted?"),
    (False, "Classes and better boxes"),
    (False, "Nodule 1"),
    (True, "Suggested match: Simulated person B"),
    (False, "Reflectivity"),
]
# The words of whatever runs off the screen, or is squeezed into a column of single words.
MISFITS = """() => [...document.querySelectorAll(".stMain .stElementContainer:not(.st-key-title *)")].filter((part) => {
  const { width, height, right } = part.getBoundingClientRect();
  return width && (right > innerWidth || (width < 100 && height > 100));
}).map((part) => part.textContent)"""


def misfits_on_a_phone(user):
    laptop = user.page.viewport_size
    user.page.set_viewport_size({"width": 390, "height": 800})
    user.idle()
    found = user.page.evaluate(MISFITS)
    user.page.set_viewport_size(laptop)
    user.idle()
    return found


def test_every_stop_of_the_tour_ends_in_a_result_each_time_and_keeps_its_way_back(arrive, own_server):
    user = arrive(at=own_server)
    for text in ("Polycystic ovarian morphology", "Provisional mitotic score 2", "Gland volume", "Seabra and Fred"):
        user.sees(text)
    for again in (False, True):
        user.page.get_by_role("button", name="Take the tour").click()
        for number, (to_do, result) in enumerate(STOPS, 1):
            if number > 1:
                user.press("Next")
            user.sees(f"Tour, {number} of {len(STOPS)}")
            if to_do:
                user.press("Do it for me")
            user.sees(result)
            assert again or misfits_on_a_phone(user) == []
        user.go("Echoslide")
    user.press("Back to the tour")
    user.press("Back")
    user.sees("Whose lobe is this?")


def test_the_tour_never_decides_for_another_case(arrive):
    user = arrive()
    user.page.get_by_role("button", name="Take the tour").click()
    user.press("Next")
    user.sees("Do it for me")
    user.sample("Simulated ovary, few follicles")
    expect(user.page.get_by_role("button", name="Do it for me")).to_have_count(0)


def test_the_tour_closes_her_own_scan_only_when_told_to(arrive, saved):
    user = arrive("pcos")
    user.open(saved(demo.ovary_scan("", 4).pixels, "hers.png"))
    user.go("Echoslide")
    user.page.get_by_role("button", name="Take the tour").click()
    user.sees("work of your own open")
    user.press("Next")
    user.sees("Tour, 2 of")
    assert user.data("name") == "hers.png"
    user.press("Close mine, and open the sample")
    user.shown(demo.SWEEP)


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_a_papers_page_has_every_claim_and_card_and_fits_a_phone(arrive, paper):
    user = arrive(paper.page, width=390, height=800)
    expect(user.page.locator(".ytick")).to_have_count(len(paper.claims))
    for title in paper.cards.values():
        expect(user.page.get_by_text(title, exact=True).last).to_be_attached()
    user.page.get_by_text(title, exact=True).last.click()
    user.sees("For research use only")
    assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0


def test_a_papers_method_runs_on_the_picture_that_is_open(arrive):
    user = arrive("pcos")
    user.sample("Simulated ovary, few follicles")
    user.visit(f"pconet?{user.page.url.partition('?')[2]}")
    user.sees("14 follicles of 2 to 9 mm")
    user.page.get_by_text("Your open picture").click()
    user.sees("No polycystic pattern seen. 4 follicles")
