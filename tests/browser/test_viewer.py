import numpy as np
import pytest

from echoslide.core.samples.neck import simulate_neck

POINTS = [(60, 40), (380, 75), (330, 290)]


@pytest.fixture
def opened(arrive, saved):
    def open_scan(**options):
        user = arrive("thyroid", **options)
        user.open(saved(simulate_neck(1, 0).grey))
        return user

    return open_scan


def handles(user):
    return np.array([(handle["x"], handle["y"]) for handle in user.data("handles")])


def picture(user):
    user.page.wait_for_timeout(200)
    return user.stage.evaluate("canvas => canvas.toDataURL()")


@pytest.mark.parametrize("screen", [{"width": 1500}, {"width": 720, "device_scale_factor": 2}])
def test_clicks_land_on_image_pixels_at_any_width_and_zoom(opened, screen):
    user = opened(**screen)
    user.click(*POINTS)
    assert handles(user) == pytest.approx(np.array(POINTS), abs=0.6)

    held = user.place((300, 120))
    user.page.mouse.move(*held)
    user.page.mouse.wheel(0, -500 * screen.get("device_scale_factor", 1))
    user.idle()
    user.page.mouse.down()
    user.page.mouse.move(held[0] - 50, held[1] + 30, steps=3)
    user.page.mouse.up()
    one_pixel = user.place((301, 120))[0] - held[0]
    user.page.mouse.click(held[0] - 50 + 10 * np.e * one_pixel, held[1] + 30)
    user.idle()
    assert handles(user)[-1] == pytest.approx((310, 120), abs=0.8)


def test_drag_delete_undo_and_the_display_keys(opened):
    user = opened()
    user.click(*POINTS)
    user.drag(POINTS[0], (90, 70))
    assert handles(user)[0] == pytest.approx((90, 70), abs=0.6)
    user.click(POINTS[1], button="right")
    user.click(POINTS[2])
    user.page.keyboard.press("Delete")
    user.idle()
    assert len(handles(user)) == 1
    for _ in range(3):
        user.page.keyboard.press("Control+z")
    user.idle()
    assert handles(user) == pytest.approx(np.array(POINTS), abs=0.6)

    plain = picture(user)
    for key, back in (("o", "o"), ("+", "f"), ("ArrowLeft", "f")):
        user.page.keyboard.press(key)
        assert picture(user) != plain
        user.page.keyboard.press(back)
        assert picture(user) == plain
    user.page.get_by_text("Display", exact=True).click()
    user.page.get_by_label("Brightness").fill("0.5")
    assert picture(user) != plain


def test_touch_taps_drags_and_pinches(opened):
    user = opened(width=1024, has_touch=True)
    session = user.context.new_cdp_session(user.page)

    def swipe(*stages):
        for kind, places in zip(
            ["touchStart", *["touchMove"] * (len(stages) - 1), "touchEnd"], [*stages, []], strict=True
        ):
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in places]}
            )
        user.idle()

    swipe([user.place((100, 100))])
    swipe([user.place((100, 100))], [user.place((140, 130))])
    assert handles(user) == pytest.approx(np.array([(140, 130)]), abs=1)
    x, y = user.place((260, 200))
    swipe([(x - 30, y), (x + 30, y)], [(x - 60, y), (x + 60, y)])
    swipe([user.place((300, 200))])
    assert handles(user) == pytest.approx(np.array([(140, 130), (280, 200)]), abs=2)
