import pytest
from playwright.sync_api import expect
from python_calamine import load_workbook

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


def downloaded(tab, sheet, tmp_path):
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download xlsx").click()
    download.value.save_as(tmp_path / "a.xlsx")
    return load_workbook(tmp_path / "a.xlsx").get_sheet_by_name(sheet).to_python(skip_empty_area=False)


def drag(tab, *points):
    tab.mouse.move(*points[0])
    tab.mouse.down()
    for point in points[1:]:
        tab.mouse.move(*point, steps=4)
    tab.mouse.up()


def corners(locator, margin=0):
    box = locator.bounding_box()
    return (box["x"] - margin, box["y"] - margin), (box["x"] + box["width"] + margin, box["y"] + box["height"] + margin)


def test_from_upload_through_correction_and_a_killed_server_to_a_workbook(tab, serve, examples, tmp_path):
    server = serve("--form", examples / "exam.toml")
    tab.goto(server.url)
    tab.get_by_label("What the pictures show").select_option("form:exam")
    tab.get_by_label("Choose files").set_input_files(sorted(examples.glob("covers/*")))
    expect(tab.get_by_label("Page", exact=True).locator("option")).to_have_count(3)
    tab.get_by_role("link", name="Check").click()
    reading = tab.get_by_label("Reading")
    expect(reading).to_be_focused()
    if reading.input_value() != "20":  # the sum casts doubt on a term too
        tab.keyboard.press("Enter")
    expect(tab.locator(".reason")).to_have_text("the terms add up to 19")
    tab.keyboard.type("18\n")
    expect(reading).to_have_value("18")  # it still does not add up, so it stays
    expect(reading).to_have_attribute("value", "18")
    tab.keyboard.press("Control+z")
    expect(reading).to_have_value("20")
    tab.keyboard.type("19\n")
    expect(tab.get_by_role("heading")).to_have_text("Nothing to check")
    server.kill()
    tab.get_by_role("button", name="Undo").click()
    expect(tab.get_by_role("alert")).to_contain_text("not saved")
    server.start()
    tab.reload()
    assert [[row[0], *row[3:8]] for row in downloaded(tab, "Forms", tmp_path)[1:]] == [
        [20270031, 7, 6.5, 4, 17.5, ""],
        [20270458, 10, "-", 3.5, 13.5, ""],
        [20270762, 8, 9, 2, 19, ""],
    ]


def test_a_value_lights_its_box_and_can_be_removed_and_drawn_again(tab, serve, examples, tmp_path):
    name = "<img src=x onerror=alert(1)>.jpg"
    tab.goto(serve().url)
    tab.get_by_label("Choose files").set_input_files(
        {"name": name, "mimeType": "image/jpeg", "buffer": (examples / "logbook.jpg").read_bytes()}
    )
    tab.get_by_role("button", name="17.5").click()
    expect(tab.get_by_role("heading")).to_have_text(name.removesuffix(".jpg"))
    box = corners(tab.locator("rect.chosen"), 6)
    tab.get_by_role("button", name="No number").click()
    expect(tab.get_by_role("button", name="17.5")).to_have_count(0)
    assert downloaded(tab, "Tables", tmp_path)[3][1] == ""
    tab.get_by_role("button", name="Add a missed number").click()
    drag(tab, *box)
    expect(tab.get_by_label("Reading")).to_have_value("17.5")
    tab.keyboard.press("Enter")
    expect(tab.locator(".value.confirmed")).to_have_text("17.5")
    assert downloaded(tab, "Tables", tmp_path)[3][:4] == [3, 17.5, 2, 9]
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Delete batch").click()
    expect(tab.get_by_role("heading")).to_have_text("Drop photos or PDFs here")


def test_a_form_is_made_by_drawing_a_field(tab, serve, examples):
    server = serve()
    tab.goto(f"{server.url}/#forms")
    tab.get_by_label("Choose a picture").set_input_files(examples / "exam.pdf")
    box = corners(tab.locator("rect").last)
    tab.get_by_role("button", name="Remove all fields").click()
    drag(tab, *box)
    tab.get_by_label("Name", exact=True).fill("points")
    tab.get_by_label("Most").fill("15")
    tab.get_by_role("button", name="Save form").click()
    expect(tab.locator(".list")).to_contain_text("exam")
    ((entry,),) = server.entries(server.batch(examples / "covers/1.jpg", form="exam"))
    assert (entry["field"], entry["value"], entry["reasons"][-1]) == ("points", 17.5, "above 15")


def test_the_pad_reads_what_is_drawn_on_a_phone(tab, serve):
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto(f"{serve().url}/#pad")
    (x, y), _ = corners(tab.locator("canvas"))
    drag(tab, (x + 100, y + 25), (x + 145, y + 24), (x + 118, y + 95))
    drag(tab, (x + 185, y + 24), (x + 165, y + 70), (x + 215, y + 69))
    drag(tab, (x + 203, y + 40), (x + 200, y + 97))
    expect(tab.locator(".guess").first).to_have_text("74")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375


def test_adapting_runs_in_the_background_and_reports(tab, serve, examples):
    server = serve(examples / "seven.jpg")
    tab.goto(server.url)
    tab.get_by_role("button", name="Adapt on my corrections").click()
    expect(tab.get_by_role("status")).to_contain_text("Adapting")
    expect(tab.get_by_role("status")).to_contain_text("needs at least 10 numbers")
