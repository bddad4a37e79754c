"""One small table, saved in many ways."""

import numpy as np
import pandas as pd
import pytest

from studies.options import ReadOptions
from studies.table import TableFile, read_table
from swarm_checks import InputError

CLEAN = "size,kind,load\n1.5,rain,-20\n2.25,sun,1300\n,rain,7\n0.125,sun,8\n"
EXPECTED = {
    "size": [1.5, 2.25, np.nan, 0.125],
    "kind": ["rain", "sun", "rain", "sun"],
    "load": [-20, 1300, 7, 8],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEAD, BODY = CLEAN.split("\n", 1)
SAME = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace("\n,", "\nNA,").replace(",", "   ").replace("\n", "  \n"),
    "decimal commas": GERMAN,
    "thousands": GERMAN.replace("1300", "1.300"),
    "quoted thousands": CLEAN.replace("1300", '"1,300.0"'),
    "excel's hint": "sep=;\n" + GERMAN,
    "titles": 'Plant 7\nRows,4\n"Loads, by size",,\n\n' + CLEAN,
    "comments": "# exported\n# " + CLEAN.replace(",rain,7", ",rain,7\n# a pause"),
    "units": f"{HEAD}\nm,,kN\n{BODY}",
    "units as dashes": f"{HEAD}\n-,-,-\n{BODY}",
    "empty rows and columns": ",,,,\n" + "".join(f",{line},\n\n" for line in CLEAN.splitlines()),
    "stray spaces": CLEAN.replace(",", " , "),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "stars": CLEAN.replace("\n,", "\n***,"),
    "spreadsheet error": CLEAN.replace("\n,", "\n#DIV/0!,"),
    "typeset minus": CLEAN.replace("-20", "\u221220"),
    "accountant": CLEAN.replace("-20", "($20)"),
    "totals": CLEAN + ",Total,1295\n",
    "remark": CLEAN + "\nSource: the plant's log\n",
    "header twice": CLEAN.replace(",rain,7", f"{HEAD}\n,rain,7"),
}


def read(tmp_path, content, name="t.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(ReadOptions(data=tmp_path / name, **options))


def assert_clean(table):
    np.testing.assert_equal(table.frame.to_dict("list"), EXPECTED)


@pytest.mark.parametrize("form", SAME)
def test_text_as_people_save_it(tmp_path, form):
    assert_clean(read(tmp_path, SAME[form]))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_binary_files(tmp_path, suffix):
    path, frame = tmp_path / f"t{suffix}", pd.DataFrame(EXPECTED)
    if suffix == ".xlsx":
        frame.to_excel(path, index=False, startrow=2, startcol=1)
    else:
        frame.set_axis([5, 3, 8, 1]).to_parquet(path)
    assert_clean(read_table(ReadOptions(data=path)))
    with pytest.raises(InputError, match="Cannot read"):
        read(tmp_path, path.read_bytes()[:200], path.name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Größe und Température", "cp1252"),
        ("质量等级和日期", "gb18030"),
        ("温度 °C", "utf-16"),
        ("Gue\u0308", "utf-8"),
    ],
)
def test_encodings(tmp_path, name, encoding):
    content = CLEAN.replace("size", name).encode(encoding)
    for options in ({}, {"encoding": encoding}):
        assert read(tmp_path, content, **options).frame.columns[0] == name.replace("e\u0308", "ë")


def test_headers_that_are_absent_numeric_or_one_short(tmp_path):
    assert list(read(tmp_path, BODY).frame) == ["column 1", "column 2", "column 3"]
    assert len(read(tmp_path, "A title\n" + BODY).frame) == 4
    assert list(read(tmp_path, "400,410,fat\n1,2,3\n4,5,6\n7,8,9\n").frame) == ["400", "410", "fat"]
    assert read(tmp_path, 'a b\n"1" 5 6\n"2" 7 8\n').frame["a"].tolist() == [5, 7]
    assert list(read(tmp_path, "5,6\n1,2\n3,4\n", header_row=1).frame) == ["5", "6"]


def test_marks_for_missing_values(tmp_path):
    frame = read(tmp_path, "a;b\n-200,0;none\n1;wear\n-;none\n2;wear\n", missing=["-200"]).frame
    np.testing.assert_equal(
        frame.to_dict("list"), {"a": [np.nan, 1, np.nan, 2], "b": ["none", "wear"] * 2}
    )


def test_a_rare_spelling_joins_the_common_one(tmp_path):
    labels = ["rain"] * 8 + ["Rain."] + ["Aa", "AA"] * 4
    frame = read(tmp_path, "x,kind\n" + "".join(f"1,{label}\n" for label in labels)).frame
    assert frame["kind"].value_counts().to_dict() == {"rain": 9, "Aa": 4, "AA": 4}


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%y", "%Y%m%d"]
)
def test_dates(tmp_path, form):
    days = pd.date_range("2023-12-01", periods=60)
    frame = read(tmp_path, "date,x\n" + "".join(f"{day:{form}},1\n" for day in days)).frame
    assert frame["date"].tolist() == days.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,b\n"1,234",2\n"2,500",3\n', r"Row 2, column 'a' has 1,234.*--decimal"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", "Row 4 has more cells"),
        ("a,b\n1,5,2\n3,5,4\n", "Row 2 has more cells"),
        ("a,b\n" + "1,2\n" * 2000 + "1,2,3\n", "Row 2002 has more cells"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n1 1 1\n", "Row 3 has fewer cells"),
        ("a,a\n1,2\n", "Two columns are named 'a'"),
        ("a,b\n", "no rows"),
        ("", "empty"),
        (",".join("x" * 1001) + "\n", "limit is 1,000"),
        ("a,b\n" + "1,2\n" * 200_001, "more than 200,000 rows"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_ambiguous_or_too_large_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_sample_may_end_at_any_byte(tmp_path, monkeypatch, encoding, newline):
    cities = ["上海市", "北京市", "广州市", "深圳市"] * 100  # in UTF-16, 上 has the byte of "\n"
    lines = ["温度,城市", *(f"{number}.5,{city}" for number, city in enumerate(cities))]
    for sample_bytes in range(4000, 4024):
        monkeypatch.setattr("studies.table.text._SAMPLE_BYTES", sample_bytes)
        table = read(tmp_path, newline.join(lines).encode(encoding))
        assert table.frame["城市"].tolist() == cities


def test_row_limit_counts_decoded_lines(tmp_path):
    (tmp_path / "t.csv").write_text("x,city\n" + "1,上上上\n" * 100, encoding="utf-16")
    file = TableFile(ReadOptions(data=tmp_path / "t.csv"))
    assert file.is_far_longer_than(80)
    assert not file.is_far_longer_than(100)
