import re
from itertools import combinations
from pathlib import Path

import networkx as nx
import pytest
from playwright.sync_api import expect

import ggmcat

PLANTS = Path(__file__).parents[2] / "examples" / "plants.csv"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def vertex(page, number):
    return page.locator(f'[data-vertex="{number}"]')


def expect_mlt(page, mlt, size):
    expect(page.locator("#answer")).to_contain_text(size)
    expect(page.locator("#answer h2")).to_have_text(f"MLT {mlt}")


def fits_the_window(page):
    return page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_from_filters_through_the_chart_to_a_graph(page):
    page.goto("/")
    count = page.locator("#count")
    expect(count).to_have_text("288,266 graphs")
    page.get_by_label("Column").select_option("vertices")
    expect(page.locator("#meaning")).to_contain_text("The number of vertices")
    page.get_by_label("Value").fill("4")
    button(page, "Add filter").click()
    expect(count).to_have_text("11 graphs")
    page.get_by_label("The subgraph").fill("C4")
    button(page, "Search").click()
    expect(count).to_have_text("3 graphs")  # C4, with one chord, and with both
    page.get_by_label("Order").select_option("down")
    page.get_by_label("Sort by").select_option("edges")
    button(page, "Sort").click()
    expect(page.locator(".cards a").first).to_contain_text("6 edges")
    with page.expect_download() as download:
        page.get_by_role("link", name="graph6", exact=True).click()
    assert [graph.size() for graph in nx.read_graph6(download.value.path())] == [6, 5, 4]
    page.get_by_role("link", name="edges=4, mlt=3").click()
    expect(count).to_have_text("1 graph")
    page.reload()
    page.locator(".cards a").click()
    expect(page.locator(".verdict")).to_contain_text("C4 has MLT 3")
    for part in "3 or more", "9.26105", "One edge fewer":
        expect(page.locator("main")).to_contain_text(part)


def test_drawing_with_the_pointer(page):
    page.goto("/draw")
    expect(page.locator("#answer")).to_contain_text("No vertices yet")
    for x, y in (150, 100), (400, 100), (400, 330), (150, 330):
        page.locator("#canvas").click(position={"x": x, "y": y})
    expect_mlt(page, 1, "4 vertices, 0 edges")
    for pair in combinations(range(4), 2):
        for end in pair:
            vertex(page, end).click()
    expect_mlt(page, 4, "6 edges")
    expect(page.locator(".edge.marked")).to_have_count(6)
    page.locator("#canvas").click(position={"x": 275, "y": 100})
    expect_mlt(page, 3, "5 edges")
    vertex(page, 0).drag_to(page.locator("#canvas"), target_position={"x": 100, "y": 200})
    button(page, "Undo").click()
    expect_mlt(page, 4, "6 edges")
    page.reload()
    expect_mlt(page, 4, "6 edges")
    button(page, "Clear").click()
    expect(page.locator("#answer")).to_contain_text("No vertices yet")


def test_drawing_with_the_keyboard(page):
    page.goto("/draw")
    expect(page.locator("#answer")).to_contain_text("No vertices yet")
    keys = "n n n Enter Shift+Tab Enter Enter Shift+Tab Enter Space Tab Tab Space ArrowUp"
    for key in keys.split():
        page.keyboard.press(key)
    expect_mlt(page, 3, "3 vertices, 3 edges")
    page.keyboard.press("Delete")
    expect_mlt(page, 2, "2 vertices, 1 edge")
    page.keyboard.press("z")
    expect_mlt(page, 3, "3 vertices, 3 edges")


def test_a_pasted_graph_keeps_its_names_and_edges_through_an_edit(page):
    page.goto("/draw")
    page.locator("#text").fill("<img src=x>-b-c-d-e-f-g-b,c-g")
    expect_mlt(page, 3, "7 vertices, 8 edges")
    button(page, "Add vertex").click()
    expect_mlt(page, 3, "8 vertices, 8 edges")
    page.reload()
    expect(vertex(page, 0)).to_have_text("<img src=x>")
    expect(vertex(page, 2)).to_have_accessible_name("Vertex c, joined to b, d, g")
    page.locator("#text").fill("petersn")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean petersen?")
    expect(page.locator("#answer")).to_be_empty()


def test_a_part_that_fails_says_why(page):
    page.goto("/graph?g=C17")
    expect(page.locator(".problem")).to_contain_text(["up to 16 vertices"] * 2)


@pytest.mark.parametrize(
    "address", ["/", "/?where=mlt=99", "/?where=x", "/graph?g=K3,3", "/draw?g=C5", "/nothing"]
)
def test_no_page_is_wider_than_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address)
    expect(page.locator(".waiting")).to_have_count(0)
    assert fits_the_window(page)


def test_a_report_sorts_offline_and_fits_a_phone(page, tmp_path):
    result = ggmcat.fit(PLANTS, graph="sunlight-water-root_mass-height", report=tmp_path / "r.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.context.set_offline(True)
    page.goto((tmp_path / "r.html").as_uri())
    values = sorted(edge.partial_correlation for edge in result.edges)
    assert values[0] < 0 < values[1]
    for expected in values, values[::-1]:
        page.get_by_role("button", name=re.compile("partial correlation")).click()
        expect(page.locator("tbody td:nth-child(3)")).to_have_text([f"{v:+.3f}" for v in expected])
    assert fits_the_window(page)
