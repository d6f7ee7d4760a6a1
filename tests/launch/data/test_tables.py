import pytest

from launch import UserError
from launch.data import files
from launch.data.tables import read_table

ROWS = [("null", "NA"), ("007", "čaj"), ("fill", "")]
CLEAN = "input,output\nnull,NA\n007,čaj\nfill,\n"


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ("input", "output"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "; "),
        "null,NA\n007,čaj\nfill",
        "null\tNA\t\n\n007\tčaj\n\t\nfill\n",
        'My words, 2nd try\n\n"Input"; "OUTPUT"\n"null"; "NA"\n;\n007;čaj\nfill;\n',
        "id,output,input\n1,NA,null\n2,čaj,007\n3,,fill\n4,,\n",
        "input,output\nnull,NA\ninput,output\n007,čaj\nfill,\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content)] == ROWS


def test_rows_know_their_lines(tmp_path):
    assert [row.line for row in read(tmp_path, "\na,b\n\nc,d\n")] == [2, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "empty"),
        ("a,b\nc,d,e\n", "line 2: more than 2 cells"),
        ("input,output\nc,d,e\n", "line 2: more cells than the header"),
        ("input,output,output\n", "two columns are named output"),
        ('a,b\n"c,d\ne,f\n', "line 2: a quote is not closed"),
        ('a,b\nc,"d', "line 2: a quote is not closed"),
        ("a,b;c\n", "commas or semicolons"),
        ("a,b\ncafé,x\n".encode("cp1252"), "line 2: not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("a,b".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(UserError, match="larger than the limit"):
        read(tmp_path, CLEAN)
