import pytest

from ggmcat import GgmcatError
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.file_options import checked
from ggmcat.io.tables.square import matrix_of


def parse_matrix(text, **options):
    options = checked(options)
    return matrix_of(delimited_sheet(text.encode(), options), options)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2,3\n2,5.5,1\n3,1,9\n", None),
        ("0,1,2\n1,2,3\n2,5.5,1\n3,1,9\n", ("0", "1", "2")),
        (",0,1,2\n0,1,2,3\n1,2,5.5,1\n2,3,1,9\n", ("0", "1", "2")),
        ('"";"a";"b";"c"\n"c";3;1;9\n"a";1;2;3\n"b";2;5,5;1\n', ("a", "b", "c")),
        ("a 1 2 3\nb 2 5.5 1\nc 3 1 9\n", ("a", "b", "c")),
        ("a,b,c\n1\n2,5.5\n3,1,9\n", ("a", "b", "c")),
        ("Title\n,a,b,c,note\na,1,2,3,x\nb,2,5.5,1,y\nc,3,1,9,z\nSource: me\n", ("a", "b", "c")),
        ("a,b,c,\n3,1,9,c\n2,5.5,1,b\n1,2,3,a\n", ("a", "b", "c")),
        ("Variable,1,2,3\na,1\nb,2,5.5\nc,3,1,9\n", ("a", "b", "c")),
        ("1,2,3\n,5.5,1\n,,9\n", None),
    ],
)
def test_matrices(text, names):
    matrix = parse_matrix(text)
    assert (matrix.names, matrix.is_named) == (names or ("V1", "V2", "V3"), bool(names))
    assert matrix.values.tolist() == [[1, 2, 3], [2, 5.5, 1], [3, 1, 9]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1,2,3\n2,2,5.5,1\n3,3,1,9\n", "3 rows and 4 columns.*exclude"),
        ("a,b\n1,0\n", "1 row and 2 columns"),
        ("a,b\n1,NaN\nNaN,1\n", "Row 1, column 'b'"),
    ],
)
def test_bad_matrices(text, message):
    with pytest.raises(GgmcatError, match=message):
        parse_matrix(text)


def test_the_options_apply_to_a_matrix():
    matrix = parse_matrix(":a:b:c\na:1:-:-\nb:2:5:-\nc:3:1:9\n", sep=":", na="-", exclude="b")
    assert (matrix.names, matrix.values.tolist()) == (("a", "c"), [[1, 3], [3, 9]])
