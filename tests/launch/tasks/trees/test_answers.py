import openpyxl


def test_parse_gives_a_workbook_back_and_replaces_its_own_columns(tree, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["expression"])
    book.active.append(["[MAX 1 2 ]"])
    sums = book.create_sheet("Sums")
    for row in ["expression", "checked"], ["[MIN 3 4 ]", "=1+1"]:
        sums.append(row)
    book.save(tmp_path / "0.xlsx")
    for run in range(2):
        files = f"--file={tmp_path}/{run}.xlsx", f"--out={tmp_path}/{run + 1}.xlsx"
        assert "wrote 1 rows" in tree("parse", "--sheet=sums", *files).out
    again = openpyxl.load_workbook(tmp_path / "2.xlsx")
    header, row = again["Sums"].values
    assert header == ("expression", "checked", "predicted", "probability")
    assert (again.sheetnames, row[:3]) == (["Sheet", "Sums"], ("[MIN 3 4 ]", "=1+1", 3))
    assert tree("parse", "[MAX 1 2 ]", "--sheet=sums").is_refusal("--sheet needs a --file")


def test_parse_knows_its_own_columns_in_a_sheet_with_no_header(tree, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["[MAX 1 2 ]"])
    book.save(tmp_path / "0.xlsx")
    for run in range(2):
        tree("parse", f"--file={tmp_path}/{run}.xlsx", f"--out={tmp_path}/{run + 1}.xlsx")
    ((text, label, _),) = openpyxl.load_workbook(tmp_path / "2.xlsx").active.values
    assert (text, label) == ("[MAX 1 2 ]", 2)
