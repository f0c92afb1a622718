import pytest

from echoslide.core.imaging import geometry
from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_neck

OVERFLOW = "element => element.scrollHeight - element.clientHeight"


@pytest.mark.parametrize(
    ("page", "samples"), [("pcos", demo.OVARIES), ("histopathology", demo.FIELDS), ("thyroid", demo.NECKS)]
)
def test_the_workbench_fits_a_small_laptop_with_no_scrolling(arrive, page, samples):
    user = arrive(page, width=1280, height=720)
    user.sample(next(iter(samples)))
    if page == "thyroid":
        user.click(*geometry.resample(simulate_neck(demo.ENROLLED["Simulated person B"], 1).lobe, 6))
    user.sign()
    assert [user.page.locator(part).evaluate(OVERFLOW) for part in (".stMain", ".st-key-findings")] == [0, 0]
    assert user.page.locator(".bar").first.bounding_box()["height"] < 40
    assert user.stage.bounding_box()["height"] > 360
