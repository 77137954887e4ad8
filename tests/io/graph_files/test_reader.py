from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggmcat import GgmcatError, load_graph, log_constant
from ggmcat.graphs.convert import as_graph, graphs_of
from ggmcat.io.graph_files.source import read_file


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "graph.txt"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [graph for reading in read_file(path) for graph in graphs_of(reading)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "Dhc\n:An\n@",
        ">>graph6<<Dhc\r\n\r\n:An\r\n@\r\n",
        ">>graph6<<\nDhc\n>>sparse6<<:An\n@\n\n",
        "\ufeff# from geng, with a comment\n Dhc \n:An\n@",
    ],
)
def test_graph6_lines(text, read):
    assert read(text) == [as_graph("C5"), as_graph("K2"), as_graph("K1")]


@pytest.mark.parametrize(
    "text",
    [
        "a-b,b-c,d",
        "a-b\nb-c\nd\n",
        "a - b\r\n\r\nb - c\r\nd",
        "a b\nb c\nd",
        "a\tb\nb\tc\nd\t",
        "a;b\n;\nb;c\nd;\n",
        "From,To\na,b\nb,c\nb,a\nd,",
        'My network\n"","from","to","weight"\n"1","a","b",0.5\n"2","b","c",-2\n"3","d","",',
        "from,to,weight\na b 0.5\nb c 0.2\nd",
        "from,to\na\tb\nb\tc\nd",
        "a,b,partial_correlation\na,b,-0.3\nb,c,0.2\nd,,",
        "|a|b|c|d\na|0|1|0|0\nb|1|0|1|0\nc|0|1|0|0\nd|0|0|0|0",
        "a,b,c,d\nFalse,True,False,False\nTrue,False,True,False\n"
        "False,True,False,False\nFalse,False,False,False",
        ",a,b,c,d\na,,1,,\nb,1,,1,\nc,,1,,\nd,,,,",
        "a b {}\nb c {}\nd",
        "a b {'weight': 2, 'kind': 'x, y'}\nb c {'weight': 1}\nd",
        "a b 0.5\nb c -1e-05\nd",
        "a b {'weight': np.float64(0.5)}\nb c {'weight': 2}\nc d {'weight': 0}",
        "a|b\nb|c\nd",
        "from,to\na,b\n# b,d\n## any words, a\nfrom,to\nb,c\nd,",
        "a -- b\nb -- c\nd",
        "% from KONECT\na b  # the first edge\nb c\nd",
        "```csv\nfrom,to\na,b\nb,c\nd,\n```",
        "| from | to |\n|:---|---|\n| a | b |\n| b | c |\n| d | |",
        "sep=;\nExported;\n\nsource_id;target_id\na;b\nb;c\nd;",
        '"from" "to"\n"7" "a" "b"\n"9" "b" "c"\n"10" "d" ""',
        '"","gene","partner"\n"1","a","b"\n"2","b","c"\n"3","d",""',
        '"V1","V2"\n"a","b"\n"b","c"\n"d",""',
        "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,1.0\nb,c,Undirected,1,,1.0\nd,,,,,",
        ";a;b;c;d\na;0;1;0;0\nb;1;0;1;0\nc;0;1;0;0\nd;0;0;0;0",
        '[{"a": "a", "b": "b", "partial_correlation": 0.2}, {"a": "b", "b": "c"}, {"a": "d"}]',
        "a,b,c,d\n1.25,-0.41,0,0\n-0.4102,1.3,-0.01203,0\n0,-0.01201,1.05,0\n0,0,0,1",
        ",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,0\nd,0,0,0,0",
        "a,b,c,d\n0,1,0,0\n0,0,1,0\n0,0,0,0\n0,0,0,0",
        "a;b;c;d\n2;-0,5;1e-17;0\n-0,5;2;0,1;0\n1e-17;0,1;2;0\n0;0;0;2",
    ],
)
def test_ways_to_write_one_graph(text, read):
    assert read(text) == [as_graph("a-b,b-c,d")]


@pytest.mark.parametrize(
    ("text", "labels", "edges"),
    [
        ("1 2\n2 3\n", ("1", "2", "3"), 2),
        ("0,1\n1,2\n2,0", ("0", "1", "2"), 3),
        ("IL-6,TNF\nTNF,CRP", ("IL-6", "TNF", "CRP"), 2),
        ("from,to\nIL-6,IL-8", ("IL-6", "IL-8"), 1),
        ("e\u0301,b\nb,c\nc,\u00e9", ("é", "b", "c"), 3),
        ("weight,to,from\n1,x,X", ("x", "X"), 1),
        ("var1,var2,var3\n0,1,0\n1,0,0\n0,0,0", ("var1", "var2", "var3"), 1),
        ("IL-6,TNF\nTNF,CRP\nalone", ("IL-6", "TNF", "CRP", "alone"), 2),
        (",7,3,5\n7,2,0.5,0\n3,0.5,2,0\n5,0,0,2", ("7", "3", "5"), 1),
        ("source,target\nage,target", ("age", "target"), 1),
        ("0 1 1\n1 0 0\n1 0 0", None, 2),
        ("2,0.5\n0.5,1", None, 1),
        ("0,1\n1,0", None, 1),
        ("from,to\n7,8.0\n8,9.0\n9,7.0\n10,", ("7", "8", "9", "10"), 3),
        ("1.0e+00 2.0e+00\n2.0e+00 3.0e+00\n3.0e+00 4.0e+00\n4.0e+00 1.0e+00", tuple("1234"), 4),
        ("from,to\n1.1,1.10\n1.10,2.0", ("1.1", "1.10", "2"), 2),
        ("#my graph\nx y\ny z", ("x", "y", "z"), 2),
        ('"from","to"\n"NA","EU"', ("NA", "EU"), 1),
        ("[(5, 6), (6, 7), (7, 5)]", ("5", "6", "7"), 3),
        ("0 1 0.5\n0 2 0.3\n1 2 0.1", ("0", "1", "2"), 3),
        ("height (cm),mass\nmass,age", ("height (cm)", "mass", "age"), 2),
        ("0,1,2\na,b,0.5\nb,c,2\nc,d,1\nd,a,3", tuple("abcd"), 4),
        ("from,kind,to\na,up,b\nb,up,c", ("a", "b", "c"), 2),
        ('"IL-6"-"TNF"\n"TNF"-"IL-8"', ("IL-6", "TNF", "IL-8"), 2),
        ('"IL-6"-"TNF","TNF"-"IL-8"', ("IL-6", "TNF", "IL-8"), 2),
        ('"IL-6","IL-8"\n"IL-8","TNF"', ("IL-6", "IL-8", "TNF"), 2),
        ('"V1" "V2"\n"1" "V1" "V3"\n"2" "V2" "V3"', ("V1", "V3", "V2"), 2),
        (",V1,V2,V3\n1,0,1,1\n2,1,0,0\n3,1,0,0", ("V1", "V2", "V3"), 2),
        (",V1,V2\nV1,2,0.5\nV2,0.5,1", ("V1", "V2"), 1),
        ("from,to\nab,AB", ("ab", "AB"), 1),
        ("3 1\n1 2\n2 3\n3 4", ("3", "1", "2", "4"), 4),
        ("1,3\n1,2\n2,3", ("1", "3", "2"), 3),
        ("from,to\n1.0E+00,2\n2E+00,3", ("1", "2", "3"), 2),
        ("0,0\n0,0", None, 0),
        ('[{"0": 1, "1": 2}, {"0": 2, "1": 3}]', ("1", "2", "3"), 2),
        ("from,to\nabc,ab\nAB,abc", ("abc", "ab", "AB"), 2),
        ('from,to\n"#x",y', ("#x", "y"), 1),
        ("0,1\na,b\nb,c", ("a", "b", "c"), 2),
        ('"gene" "partner"\n"1" "a" "b"', ("a", "b"), 1),
        ("Var1,Var2,Freq\na,b,3\nb,c,0", ("a", "b", "c"), 1),
        ("x y z\n2 1 0\n1 3 1\n0 1 2", ("x", "y", "z"), 2),
        ("0 1 1\n1 2 1\n2 3 1\n3 4 1", tuple("01234"), 4),
        ("x,y\n0,1\n1,0", ("x", "y"), 1),
    ],
)
def test_numbers_and_dashes_as_names(text, labels, edges, read):
    (graph,) = read(text)
    assert (graph.labels, graph.size) == (labels, edges)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dhc\n\nDh\n", "line 3.*cut short"),
        ("Dhc\nDhcc", "line 2.*too long"),
        ("Dhc\nDh!\nDhc", "line 2.*outside"),
        ("Dhc\nDh,\nDhc", "line 2.*outside"),
        ("Dhc\nD c\nDhc", "line 2.*outside"),
        ("Dhc\nD-c", "line 2.*outside"),
        ("Dhc\nC5", "line 2"),
        ("My network\na,b\nb,c", "line 1.*start it with #"),
        ("Network\na,b\nb,c", "line 1.*could be a heading"),
        ("a,b\nc,d", "line 1.*could be a heading"),
        ("Exported;2024\nfrom;to\na;b", "line 1.*could be a heading"),
        ("(a, b)\n(b, c)", "line 1"),
        ("from,to\na-b\nb-c", "line 2.*not separated as the other lines"),
        ("from,to\na-b,\nb-c,", "No line is an edge"),
        ("from,to\na,b\nb-c,", "looks like an edge"),
        ("from,to\nage,sex\nsex.,pay", "may be one vertex"),
        ("from,to\nage,sex\nｓｅｘ,pay", "may be one vertex"),
        ("from,to\nabc,ABC", "may be one vertex"),
        ("from,to\n#a,b\n#a,c\nb,c", "could be a missing end or a comment"),
        ("id,left,right\n1,5,6\n2,6,7\n3,7,8\n4,8,5\n5,9,7", "id,from,to if the rows are numbered"),
        ("1,2,up\n2,3,down", "more than the ends"),
        ("K4-e\nco-C4", "a graph's name, or part"),
        ("Network\na-b\nb-c", "line 1.*could be a heading"),
        ("gene,partner\na,b\nb,c", "line 1.*could be a heading"),
        ("gene,partner\nTP53,MDM2\nMYC,MAX", "line 1.*could be a heading"),
        ("u,v\na,b\nc,d", "line 1.*could be a heading"),
        ("0,1\n5,6\n6,7\n7,5", "line 1.*could be a heading"),
        ("0,1,2\n1,2,0.5\n2,3,0.25\n3,4,2.0\n4,1,1.5", "line 1.*could be a heading"),
        ('"V1","V2"\n"V1","V3"\n"V2","V3"', "line 1.*could be a heading"),
        ("a,b,1\nb,c,0\nc,d,x\nd,e,0", "line 3.*more than the ends"),
        ("NaN,1,0\n1,0,1\n0,1,0", "Row 1, column 1 .*NaN"),
        ("age,sex\nsex,pay\npay,Age", "'Age', 'age' may be one vertex"),
        ('a,b\nb,"c\nd"', "line 2.*quotes"),
        ("IL-6,IL-8\nIL-8,TNF", "pairs of names with dashes"),
        ("IL-6,TNF\nTNF,CRP\nCRP,IL-6\nIL-8", "line 4: 'IL-8' is not separated"),
        ("a-b\nb-c\nc a", "not separated as the other lines"),
        ("a-b\nb-c\nc–a", "looks like an edge"),
        ("a,b\nb,c\nc;a", "line 3.*not separated"),
        ("from,to\nx y", "line 2.*not separated as the other lines"),
        ("K3,3\nK3,4", "a graph's name, or part"),
        ("a,b\nb,b", "loop at 'b'"),
        ("a-b\nb->c", "line 2.*directed"),
        ("a-b\nb -> c", "line 2.*directed"),
        ("0,1,0\n0,0,1\n1,0,0", "directed"),
        ("0,1,0,0\n1,0,1,0\n0,1,0,1", "square"),
        ("from,to\na,b\nc,NA", "'NA' could be a missing end"),
        ("from,to\na,b\n#c,a", "could be a missing end or a comment"),
        ("from,to\na,b\n#c,d", "could be a missing end or a comment"),
        ("from,to\n% fat,age\nage,sex", "could be a missing end or a comment"),
        ("from,to\n1,2\n3,.", "'.' could be a missing end"),
        ("from,to\n1,2\n01,3", "may be one vertex"),
        ("Id,Label\n0,x\n1,y\n2,z", "line 1.*could be a heading"),
        ('"x"\n"y"', "line 1.*could be a heading"),
        ("5 3\n1 2\n2 3\n3 4", "line 1.*counts"),
        ("4 2\n1 2\n2 1\n2 3\n3 2", "line 1.*counts"),
        ("4\n0 1\n1 2\n2 3", "line 1.*counts"),
        ("0 1 3\n1 0 2\n2 1 3\n3 0 2\n4 0 1", "line 1"),
        ("a b c\nb a\nc a", "line 1.*more than the ends"),
        ("a: b\na: c\nc: a", "'a:' does not look like a name"),
        ("(0, 0) (0, 1) {}\n(0, 0) (1, 0) {}", "line 1"),
        ("Source,Target,Type\na,b,Directed", "line 2.*directed"),
        ("a,b,probability\nx,y,0.01", "no one graph"),
        ("1.5,2.5\n2.5,1.1\n2.2,0.7\n4,1", "'1.5' does not look like a name"),
        ('"1" "a" "b"\n"2" "b" "c"', "id,from,to if the rows are numbered"),
        ('"from","to"\n"a","b",0.5\n"b","c",2', "a heading for each column"),
        ("from to\n1 1 2\n2 2 3", "line 2.*a heading for each column"),
        ("gene,partner,score\na,b,0.9\nb,c,0.8", "line 1.*from,to,weight"),
        ("u,v\n1,2\n2,3", "line 1.*header_row=1"),
        ("V1,V2\nV1,V3", "line 1.*header_row=0"),
        ("from,to\n#x,y\ny,z\nz,#x", "put a name in quotes"),
        ("('a', 'b')\n('b', 'c')", "line 1.*from,to"),
        ("[(1, 2, {'weight': 4})]", r"an edge, as \[1, 2\]"),
        ("0 2 0\n3 0 1\n0 1 0", "a matrix or three weighted edges"),
        ("2 1 0\n1 3 1\n0 1 2", "a matrix or three weighted edges"),
        (">>digraph6<<&DI?AO?", "line 1.*digraph6"),
        (":An\n;n", "line 2.*incremental sparse6"),
        ("\n\n", "no graph"),
        (">>graph6<<", "no graph"),
        (b"\xff\xfe", "no graph"),
    ],
)
def test_refusals(text, cause, read):
    with pytest.raises(GgmcatError, match=cause):
        read(text)


def test_a_table_with_a_column_of_graph6_is_a_list(read):
    assert read("name,graph6,mlt\nC5,Dhc,3\n,@,1\n") == [as_graph("C5"), as_graph("K1")]


def test_a_long_list_is_read_as_it_is_needed_and_keeps_count_of_lines(tmp_path):
    (path := tmp_path / "long.g6").write_text("Dhc\n" * 300_000 + "Dh\n")
    readings = read_file(path)
    assert len(next(readings).codes) < 300_000
    with pytest.raises(GgmcatError, match=r"line 300001.*cut short"):
        list(readings)


def test_a_huge_network_is_refused(read):
    with pytest.raises(GgmcatError, match="5,000"):
        read("".join(f"{k} {k + 1}\n" for k in range(6000)))


def test_options_override_the_guesses(tmp_path):
    (path := tmp_path / "edges.txt").write_text("gene:partner\na:b\nb:c\nd:NA\nTotal: 3\n")
    assert load_graph(path, sep=":", header_row=1, na="NA", skip_rows=5) == as_graph("a-b,b-c,d")


def test_a_header_may_have_titles_above_it(read):
    assert read("title\n" * 11 + "from,to,kind\na,b,up") == [as_graph("a-b")]


def test_a_guess_is_a_warning_in_python(tmp_path):
    (path := tmp_path / "edges.csv").write_text("from,to\na,b\nTotal,")
    with pytest.warns(UserWarning, match="'Total' as isolated"):
        load_graph(path)
    with pytest.warns(UserWarning, match="vertices have no names"):
        log_constant("P3", scale=pd.DataFrame(np.eye(3), columns=[*"xyz"]))


def test_a_list_is_graph6_if_half_of_its_lines_are(read):
    with pytest.raises(GgmcatError, match=r"line 3.*graph6"):
        read("Dhc\nDhc\na-b\nb-c")
    assert read("a-b\nb-c\nc-d\nDhc\nDhc") == [as_graph("a-b-c-d,Dhc")]


def test_a_signature_is_sought_only_near_the_top(read):
    gml = 'Creator "{}"\ngraph [ node [ id 0 ] ]'
    assert read(gml.format("x" * 19_000)) == [as_graph("K1")]
    with pytest.raises(GgmcatError):
        read(gml.format("x" * 20_000))


def test_three_numbers_on_a_line_are_an_edge_and_four_a_matrix(read):
    assert read("1 2 7\n1 3 7\n1 4 7\n2 3 7\n2 4 7")[0].size == 5
    with pytest.raises(GgmcatError, match="square"):
        read("1 2 7 7\n1 3 7 7\n1 4 7 7\n2 3 7 7\n2 4 7 7\n3 4 7 7")


@pytest.mark.parametrize(
    ("text", "names", "caveat"),
    [
        ("from,to\na,b\nTotal,", (), "'Total' as isolated"),
        ("left,right\na,b", "ab", "line 1 as its header"),
        ("gene,partner,score\na,b,0.5", "ab", "line 1 as its header"),
        ("0,1\n1,2\n2,3", (), "line 1 as an edge and not a header"),
        ("0,1,2\n1,2,5\n1,3,4\n2,3,7\n3,4,2", (), "line 1 as an edge and not a header"),
        ("0 1\n1 2\n2 3", (), None),
        ("from,to\na,b\nc,", "abc", None),
    ],
)
def test_a_choice_is_reported(text, names, caveat, tmp_path):
    (path := tmp_path / "edges.csv").write_text(text)
    (reading,) = read_file(path, names=names)
    assert reading.caveats == ((caveat,) if caveat else ())


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[None, "from", "to", "weight"], [None, 1, 2, 0.5], [None, 2, 3, 0]], "1-2,3"),
        ([["IL-6", "IL-8"], ["IL-8", "TNF"]], '"IL-6"-"IL-8"-TNF'),
        ([[None, "a", "b", "c"], ["a", 0, 1, 0], ["b", 1, 0, 0], ["c", 0, 0, 0]], "a-b,c"),
    ],
)
def test_the_cells_of_a_workbook(rows, expected, tmp_path):
    pd.DataFrame(rows).to_excel(path := tmp_path / "graph.xlsx", header=False, index=False)
    assert load_graph(path) == as_graph(expected)


def test_a_workbook_needs_a_column_for_each_end(tmp_path):
    pd.DataFrame(["a-b", "b-c"]).to_excel(path := tmp_path / "g.xlsx", header=False, index=False)
    with pytest.raises(GgmcatError, match="a heading for each column"):
        load_graph(path)


def test_the_csv_of_a_fit_is_said_to_lack_isolated_variables(tmp_path):
    (path := tmp_path / "fit.csv").write_text("a,b,partial_correlation\nx,y,0.5\n")
    (alone,), (with_data,) = read_file(path), read_file(path, names=["x", "y", "z"])
    assert alone.has_caveat and "isolated" in alone.form and not with_data.has_caveat


@settings(max_examples=400)
@given(text=st.text() | st.text('01a,;-. \n"\tDhc:#', max_size=30))
def test_any_file_gives_graphs_or_our_error(text, read):
    with suppress(GgmcatError):
        assert read(text)


def test_a_solver_may_leave_the_triangles_a_little_apart(read):
    matrix = "a,b,c\n1,0.5,{}\n0.5,1,0\n0,0,1"
    assert read(matrix.format(0.0009)) == [as_graph("a-b,a-c")]
    with pytest.raises(GgmcatError, match="directed"):
        read(matrix.format(0.0011))


@pytest.mark.parametrize(("entry", "edges"), [(5e-9, 1), (2e-8, 2)])
def test_a_tiny_partial_correlation_is_no_edge(entry, edges, read):
    assert read(f"a,b,c\n1,0.5,{entry}\n0.5,1,0\n{entry},0,1")[0].size == edges
