import re
from itertools import combinations, pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import ggmcat

PLANTS = Path(__file__).parents[2] / "examples" / "plants.csv"
SIDES = ("left", "right"), ("top", "bottom")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def line(page, number):
    return page.get_by_role("group", name=f"Filter {number}")


def boxes(locator):
    """A redrawing may remove the elements just as they are measured, so they are sought again."""
    measure = "all => all.map(each => each.isConnected && each.getBoundingClientRect().toJSON())"
    while not all(found := locator.evaluate_all(measure)):
        pass
    return found


def vertex(page, number):
    return page.locator(f'[data-vertex="{number}"]')


def expect_mlt(page, mlt, size):
    expect(page.locator("#answer")).to_contain_text(size)
    expect(page.locator("#answer h2")).to_have_text(f"MLT {mlt}")


def expect_light_ink_only_on_a_dark_screen(page):
    for media, is_light in ("screen", True), ("print", False):
        page.emulate_media(color_scheme="dark", media=media)
        colour = page.locator("h1").evaluate("heading => getComputedStyle(heading).color")
        assert (int(re.findall(r"\d+", colour)[0]) > 128) == is_light


def fits_the_window(page):
    return page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_from_filters_through_the_chart_to_a_graph(page):
    page.goto("/")
    count = page.locator("#count")
    expect(count).to_have_text("288,266 graphs")
    number, subgraph = line(page, 1), line(page, 2)
    number.get_by_label("Column").select_option("vertices")
    expect(number).to_contain_text("The number of vertices")
    number.get_by_label("Value").fill("4")
    subgraph.get_by_label("Value").fill("4-cycle")
    expect(subgraph).to_contain_text("Read as a name: 4 vertices, 4 edges")
    page.get_by_label("Order").select_option("down")
    page.get_by_label("Sort by").select_option("edges")
    button(page, "Sort").click()  # any button sends the whole form
    expect(count).to_have_text("3 graphs")  # C4, with one chord, and with both
    expect(page.locator("#sql")).not_to_contain_text("LIMIT")
    expect(page.locator(".cards a").first).to_contain_text("4 vertices 6 edges")
    with page.expect_download() as download:
        page.get_by_role("link", name="graph6", exact=True).click()
    assert [graph.size() for graph in nx.read_graph6(download.value.path())] == [6, 5, 4]
    page.get_by_role("link", name="edges=4, mlt=3").click()
    expect(count).to_have_text("1 graph")
    page.reload()
    page.locator(".cards a").click()
    expect(page.locator(".verdict").first).to_contain_text("C4 has MLT 3")
    for part in "3 or more", "9.26105", "variables responsible", "Without ":
        expect(page.locator("main")).to_contain_text(part)


def test_a_filter_offers_what_it_takes_and_a_bad_one_is_mended_in_place(page):
    page.goto("/?where=vertices=6&where=kcore_bound>many")
    expect(page.locator("#count")).to_have_text("156 graphs")
    expect(line(page, 2).get_by_role("alert")).to_contain_text("another column")
    offered = "input => [...input.list.options].map(option => option.value)"
    assert "mlt" in line(page, 2).get_by_label("Value").evaluate(offered)
    line(page, 2).get_by_label("Value").fill("MLT")
    line(page, 3).get_by_label("Column").select_option("name")
    assert "utility" in line(page, 3).get_by_label("Value").evaluate(offered)
    line(page, 3).get_by_label("Value").fill("k3,3")
    page.get_by_label("Sort by").select_option("girth")
    line(page, 3).get_by_label("Value").press("Enter")
    expect(page.locator(".cards b").first).to_have_text("K3,3")
    page.go_back()
    expect(page.locator("#count")).to_have_text("156 graphs")
    expect(page.get_by_label("Sort by")).to_have_value("vertices")
    expect(line(page, 2).get_by_label("Value")).to_have_value("many")
    expect(line(page, 3).get_by_label("Column")).to_have_value("mlt")


def test_a_chance_that_was_simulated_is_never_a_certainty(page):
    page.goto("/graph/chance?g=C10")  # two samples fail once in 181,440 times
    expect(page.locator("tr").nth(2)).to_have_text(re.compile(r"2\s+probably over 98%\s+simulated"))


def test_a_reason_leads_to_its_method(page):
    page.goto("/graph?g=K3,3")
    expect(page.locator("main")).to_contain_text(re.compile("weak MLT is 2.*ML degree is", re.S))
    expect(page.locator(".reason").first).to_contain_text("With 2 samples each variable")
    page.get_by_role("link", name="the theorem on cycles").press("Enter")
    expect(page.locator(":target")).to_contain_text("Buhl (1993)")


def test_an_undecided_mlt_is_shown_as_its_bounds(page):
    # Two cliques, and a set with no edges of its own that is joined to both.
    graph = nx.stochastic_block_model([11, 14, 14], [[1, 1, 0], [1, 0, 1], [0, 1, 1]])
    code = ggmcat.Graph(nx.Graph(graph.edges)).graph6
    with pytest.raises(ggmcat.UndecidedThreshold) as undecided:
        ggmcat.mlt(code)
    bounds = f"{undecided.value.lower} to {undecided.value.upper}"
    page.goto("/draw")
    page.locator("#text").fill(code)
    expect_mlt(page, bounds, "39 vertices")
    page.route("**/graph/*", lambda route: route.abort())  # the slow parts take seconds
    page.get_by_role("link", name="All about this graph").click()
    expect(page.locator(".verdict").first).to_contain_text(
        f"from {bounds}, which the bounds do not"
    )
    expect(page.locator("figcaption")).to_contain_text("force the lower bound")


def test_a_wheel_has_its_hub_in_the_middle(page):
    page.goto("/draw?g=W7")
    expect_mlt(page, 4, "7 vertices")
    hub, *rim = (complex(box["x"], box["y"]) for box in boxes(page.locator(".vertex")))
    assert abs(hub - sum(rim) / 6) < 2 and min(abs(hub - each) for each in rim) > 100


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
    dragged = boxes(vertex(page, 0))
    button(page, "Undo").click()
    assert boxes(vertex(page, 0)) != dragged and page.locator(".edge").count() == 5
    button(page, "Redo").click()
    assert boxes(vertex(page, 0)) == dragged
    button(page, "Undo").click(click_count=2)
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
    page.keyboard.press("y")
    expect_mlt(page, 2, "2 vertices, 1 edge")


def test_typing_is_undone_at_once_and_long_names_keep_apart(page):
    page.goto("/draw?g=C5")
    expect_mlt(page, 3, "5 vertices")
    names = [f"how often did you feel tired on day {day}" for day in range(9)]
    for count in 3, 9:
        page.locator("#text").fill(",".join(map("-".join, pairwise(names[:count]))))
        expect_mlt(page, 2, f"{count} vertices")
    (canvas,), found = boxes(page.locator("#canvas")), boxes(page.locator(".vertex text"))
    assert all(canvas["left"] <= box["left"] and box["right"] <= canvas["right"] for box in found)
    for a, b in combinations(found, 2):
        gaps = (max(a[low], b[low]) - min(a[high], b[high]) for low, high in SIDES)
        assert max(gaps) > -0.5
    button(page, "Undo").click()
    expect_mlt(page, 3, "5 vertices")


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
    expect(page.get_by_role("alert")).to_have_text(re.compile("^Write a graph.*mean petersen"))
    expect(page.locator("#answer")).to_be_empty()


def test_a_part_that_fails_says_why(page):
    page.goto("/graph?g=C17")
    expect(page.locator(".problem")).to_contain_text(["up to 16 vertices"] * 2)


@pytest.mark.parametrize(
    "address", ["/", "/?where=mlt=99&where=x", "/graph?g=K3,3", "/draw?g=C5", "/glossary", "/no"]
)
def test_each_page_suits_a_phone_the_dark_and_paper(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address)
    expect(page.locator(".waiting")).to_have_count(0)
    assert fits_the_window(page)
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Skip to the content")
    expect_light_ink_only_on_a_dark_screen(page)
    expect(page.get_by_role("navigation").first).to_be_hidden()


def test_a_report_of_few_rows_warns_first_and_can_be_read_on_a_phone(page, tmp_path):
    names = [f"睡眠の質 {number}" for number in range(14)]
    values = np.random.default_rng(0).normal(size=(7, 14)).cumsum(axis=1)
    ggmcat.fit(pd.DataFrame(values, columns=names), alpha=0.7, report=tmp_path / "r.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("h2")).to_contain_text(["was found", "trust it", "analysed", "fewest rows"])
    expect(page.locator(".warning")).to_contain_text(re.compile("Do not rely.*shrinks them", re.S))
    assert not re.search(r"--\w|\w=|ggmcat plan", page.locator("article").inner_text())
    drawn = page.locator("figure").first.locator("text", has_text="睡眠の質")
    assert len(found := boxes(drawn)) == 14 and min(box["height"] for box in found) >= 10
    assert max(box["right"] for box in boxes(page.locator("td"))) <= 360 and fits_the_window(page)
    expect_light_ink_only_on_a_dark_screen(page)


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


def test_the_least_p_value_sorts_first_and_words_sort_too(page, tmp_path):
    ggmcat.compare(PLANTS.with_name("gardens.csv"), "soil", report=tmp_path / "compare.html")
    page.goto((tmp_path / "compare.html").as_uri())
    page.get_by_role("button", name="adjusted p").click()
    expect(page.locator("tbody td:last-child").first).to_contain_text("≤")
    ggmcat.fit(PLANTS, report=tmp_path / "fit.html")
    page.goto((tmp_path / "fit.html").as_uri())
    page.get_by_role("button", name="doubtful").click(click_count=2)
    expect(page.locator("[data-name=doubtful]").first).to_have_text("yes")


def test_a_vertex_that_is_removed_in_hand_leaves_the_others_alone(page):
    page.goto("/draw?g=Bw&name=&name=second&name=third")  # a name may be empty
    expect_mlt(page, 3, "3 vertices")
    vertex(page, 1).locator("circle").last.hover()
    page.mouse.down()
    page.keyboard.press("Delete")
    expect_mlt(page, 2, "2 vertices")
    place = vertex(page, 1).get_attribute("transform")
    page.mouse.move(200, 400)
    page.mouse.up()
    assert vertex(page, 1).get_attribute("transform") == place
