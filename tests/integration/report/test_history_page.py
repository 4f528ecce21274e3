import pytest

from support.browsing import clipped, drawn, saved, visit
from support.fleets import ONE_POINT
from support.histories import from_night, history_of, save_nights
from support.odd_names import ODD


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    def edit(night, records):
        records[1]["host"] = ODD[0]
        records[2]["drives"][0]["smart_after"].update(used_percent=night, media_errors=night // 15)

    def slower(night, number):
        return from_night(10, 3)(night, number) * from_night(15, 1.2, range(4))(night, number)

    folder = save_nights(tmp_path_factory.mktemp("results"), 20, slower=slower, edit=edit)
    history_of(folder)
    return folder


def test_the_worse_drives_come_first_and_lead_to_their_timelines(results, open_page):
    page = open_page(results / "history/history.html")
    assert [line["Drive"] for line in saved(page.locator("#worse .list"))] == ["S2", "S1"]
    assert (clipped(page), page.evaluate("[window.ran, document.images.length]")) == ([], [None, 0])
    page.locator("#worse").get_by_role("link", name="S1").click()
    page.locator("#view h1").wait_for()
    assert page.inner_text("#view h1") == f"{ODD[0]} S1"
    assert (page.locator("#view figure").first.locator(".mark").count(), clipped(page)) == (2, [])


def test_a_drives_line_has_its_figures(results, open_page):
    page = open_page(results / "history/history.html")
    (iops, *_latencies), *_others = ONE_POINT.values()
    line = page.evaluate(
        "curveOf(data.tracks[0], data.drives.findIndex(each => each.drive == 'S1')).map(([, value]) => value)"
    )
    assert line == pytest.approx([iops] * 10 + [iops / 3] * 5 + [iops / 3.6] * 5, rel=0.04)


def test_the_search_finds_a_serial(results, open_page):
    page = open_page(results / "history/history.html")
    page.fill("#search", "s3")
    drawn(page)
    assert [(line["Host"], line["State"]) for line in saved(page.locator("#view .list"))] == [("h3", "not worse")]
    visit(page, "#host=h3")
    assert page.inner_text("#view h1") == "h3 S3"
