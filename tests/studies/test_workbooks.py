"""Workbooks as people make them: merges, durations, hidden sheets, formulas and great sizes."""

import datetime as dt
import struct
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from studies.options import ReadOptions
from studies.table import read_table
from studies.table.workbook import Sheet, binary, xlsx
from swarm_checks import InputError

BODY = [[n, 20.5 + n, 3 * n, 7 - n] for n in range(1, 7)]
NAMES = ["id", "temperature", "pressure", "y"]
JOINED = ["id", "Inlet temperature", "Inlet pressure", "y"]
SCHEMAS = "http://schemas.openxmlformats.org"
_ = None


def save(folder, rows, merges=(), cells=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merges:
        book.active.merge_cells(area)
    for place, value in (cells or {}).items():
        book.active[place] = value
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def zipped(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def link(kind, target):
    return (
        f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        "</Relationships>"
    )


def save_xml(folder, rows, prefix="", end="</sheetData></worksheet>"):
    sheet = f'<worksheet xmlns:x="{SCHEMAS}/spreadsheetml/2006/main"><sheetData>{rows}{end}'
    parts = {
        "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{SCHEMAS}/officeDocument/2006/relationships">'
        '<sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": link("worksheet", "/xl/worksheets/s.xml"),
        "xl/worksheets/s.xml": sheet.replace("<", f"<{prefix}").replace(f"{prefix}/", f"/{prefix}"),
    }
    return zipped(folder / "t.xlsx", parts)


def save_xlsb(folder, last_row):
    def record(kind, content=b""):
        head = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
        return bytes([*head, len(content)]) + content

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, last_row, 0, 9)) + record(145)
    for row in (0, last_row):
        sheet += record(0, struct.pack("<I", row) + bytes(21))
        sheet += b"".join(record(5, struct.pack("<IId", c, 0, c + 0.5)) for c in range(10))
    listed = record(156, struct.pack("<II", 0, 1) + text("r1") + text("S"))
    parts = {
        "_rels/.rels": link("officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": listed + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": link("worksheet", "worksheets/s.bin"),
        "xl/worksheets/s.bin": sheet + record(146) + record(130),
    }
    return zipped(folder / "t.xlsb", parts)


def ods_cell(value, extra=""):
    if value is None:
        return "<table:covered-table-cell/>"
    kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
    return (
        f'<table:table-cell office:value-type="{kind}" {extra}>'
        f"<text:p>{value}</text:p></table:table-cell>"
    )


def ods_row(*cells, repeats=1):
    xml = "".join(c if str(c).startswith("<") else ods_cell(c) for c in cells)
    return f'<table:table-row table:number-rows-repeated="{repeats}">{xml}</table:table-row>'


def save_ods(folder, *rows, styles=""):
    content = (
        f"<office:document-content><office:automatic-styles>{styles}</office:automatic-styles>"
        f'<office:body><office:spreadsheet><table:table table:name="R&amp;D">{"".join(rows)}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": content,
    }
    return zipped(folder / "t.ods", parts)


def read(path, **options):
    return read_table(ReadOptions(data=path, **options))


def rows_of(path):
    chunks = Sheet(path, None).chunks(3)
    return {n: row.tolist() for chunk in chunks for n, row in chunk.iterrows()}


HEADERS = {
    "title": ([["Plant log"], NAMES], ["A1:D1"], NAMES),
    "tall title": ([["Plant log"], [], NAMES], ["A1:D2"], NAMES),
    "short title": ([["Plant log"], NAMES], ["A1:B1"], NAMES),
    "centred title": ([[_, "The log of the plant"], NAMES], ["B1:C1"], NAMES),
    "form": ([["Operator:", "Ann"], NAMES], ["B1:D1"], NAMES),
    "tall names": ([NAMES, []], ["A1:A2", "B1:B2", "C1:C2", "D1:D2"], NAMES),
    "one group": ([[_, "Inlet"], NAMES], ["B1:C1"], JOINED),
    "two rows": (
        [["id", "Inlet", _, "y"], [_, "temperature", "pressure"]],
        ["A1:A2", "B1:C1", "D1:D2"],
        JOINED,
    ),
    "title and two rows": (
        [["Plant log"], ["id", "Inlet", _, "y"], [_, "temperature", "pressure"]],
        ["A1:D1", "A2:A3", "B2:C2", "D2:D3"],
        JOINED,
    ),
    "three rows": (
        [["id", "Pump"], [_, "In", _, "Out"], [_, "T", "p", "T"]],
        ["A1:A3", "B1:D1", "B2:C2"],
        ["id", "Pump In T", "Pump In p", "Pump Out T"],
    ),
    "same names twice": (
        [["In", _, "Out"], ["T", "p", "T", "p"]],
        ["A1:B1", "C1:D1"],
        ["In T", "In p", "Out T", "Out p"],
    ),
    "years": (
        [["id", "Sales"], [_, 2019, 2020, 2021]],
        ["A1:A2", "B1:D1"],
        ["id", "Sales 2019", "Sales 2020", "Sales 2021"],
    ),
    "nothing below": ([["id", "Trial", _, "y"]], ["B1:C1"], ["id", "Trial 1", "Trial 2", "y"]),
}


@pytest.mark.parametrize("form", HEADERS)
def test_merges_above_the_data(tmp_path, form):
    top, merges, names = HEADERS[form]
    frame = read(save(tmp_path, top + BODY, merges)).frame
    assert list(frame) == names
    assert frame.to_numpy().tolist() == BODY
    assert frame.index[0] == len(top) + 1


def test_merged_values_fill_their_cells_but_a_remark_stays_a_footer(tmp_path):
    rows = [["line", "a", "b"], ["east", 1, _], [_, 2, 3], [_, 4, 5], ["west", 6, 7], [_, _, 8]]
    merges = ["A2:A4", "B2:C2", "A5:A6", "B5:B6", "A7:C7"]
    frame = read(save(tmp_path, [*rows, ["Source: the log"]], merges)).frame
    assert frame.to_dict("list") == {
        "line": ["east"] * 3 + ["west"] * 2,
        "a": [1, 2, 4, 6, 6],
        "b": [1, 3, 5, 7, 8],
    }


def test_a_column_widened_by_merges_stays_one_column(tmp_path):
    rows = [["a", _, "b"], [1, _, 2], [3, _, 4]]
    frame = read(save(tmp_path, rows, ["A1:B1", "A2:B2", "A3:B3"])).frame
    assert frame.to_dict("list") == {"a": [1, 3], "b": [2, 4]}


def test_pieces_keep_their_places_formats_text_and_merges(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "_PIECE_BYTES", 10_000)
    days = [dt.date(2020, 1, 1) + dt.timedelta(n) for n in range(1100)]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "d/m/yy"}) as book:
        page = book.add_worksheet()
        page.merge_range("B990:B1101", "")
        for n, day in enumerate(days):
            page.write_row(n + 1, 1, [f"lot {n}", day, n / 2])
    sheet = Sheet(tmp_path / "t.xlsx", None)
    expected = [["", f"lot {min(n, 988)}", f"{d} 00:00:00", n / 2] for n, d in enumerate(days)]
    assert sheet.sample == [[""] * 4, *expected[:999]]
    for _reading in range(2):
        chunks = list(sheet.chunks(500))
        assert [chunk.index[0] for chunk in chunks] == [1, 501, 1001]
        assert np.vstack(chunks).tolist() == expected


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_rows_and_cells_without_addresses(tmp_path, monkeypatch, prefix):
    monkeypatch.setattr(xlsx, "_PIECE_ROWS", 1)
    cells = "<c><v>1</v></c><c><v>2</v></c></row>"
    xml = f'<row>{cells}<row/><row>{cells}<row r="7">{cells}<row></row><row>{cells}'
    assert rows_of(save_xml(tmp_path, xml, prefix)) == {n: [1, 2] for n in (0, 2, 6, 8)}


def test_durations_are_seconds_and_clock_times_are_text(tmp_path):
    rows = [["took", "at"], [dt.timedelta(hours=30), dt.time(6)], [dt.timedelta(seconds=1.5), True]]
    sheet = Sheet(save(tmp_path, rows), None)
    assert sheet.sample[1:] == [[108_000, "06:00:00"], [1.5, "True"]]
    assert sheet.notes == ["Read durations as numbers of seconds."]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, state):
    book = openpyxl.load_workbook(path := save(tmp_path, [["old", "list"], [1, 2]]))
    book.create_sheet("Cover").append(["Plant log"])
    book.create_sheet("Data").append(NAMES)
    book.worksheets[0].sheet_state, book.active = state, 2
    book.save(path)
    assert Sheet(path, None).sample == [NAMES]
    assert "Passed over as hidden: 'Sheet'." in Sheet(path, None).notes
    assert Sheet(path, "Sheet").sample[0] == ["old", "list"]
    with pytest.raises(InputError, match=r"no sheet 'Date'.*'Data'"):
        Sheet(path, "Date")


def with_formulas(folder, *results):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for row, result in enumerate(results, 1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}-1", None, *result)
    return folder / "t.xlsx"


def test_formulas_that_were_never_calculated_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"Cell C1201 .* never calculated.* save"):
        Sheet(save(tmp_path, [NAMES, *BODY * 200], cells={"C1201": "=A2*3"}), None)
    with pytest.raises(InputError, match=r"Cell B2 .* never calculated"):
        Sheet(with_formulas(tmp_path, [], []), None)
    formula = '<table:table-cell table:formula="of:=[.A1]*2"/>'
    with pytest.raises(InputError, match=r"Cell B2 .* never calculated"):
        Sheet(save_ods(tmp_path, ods_row("a", "b"), ods_row(1, formula)), None)


def test_calculated_formulas_read_even_as_zero_empty_or_an_error(tmp_path):
    path = with_formulas(tmp_path, [0], [1], ["#DIV/0!"])
    np.testing.assert_equal(read(path).frame["b"].tolist(), [0, 1, np.nan])
    xml = (
        '<row><c><f>1-1</f><v>0</v></c><c t="str"><f>""</f><v></v></c><c t="str"><f>""</f><v/></c>'
        '<c><f t="shared" si="0"/><v>4</v></c></row>'
    )
    assert rows_of(save_xml(tmp_path, xml)) == {0: [0, "", "", 4]}


@pytest.mark.parametrize("text", ["#DIV/0!", "#N/A", "#NAME?", "Err:502"])
def test_ods_error_stored_as_zero_is_missing(tmp_path, text):
    zero = ods_cell(0, 'table:formula="of:=A1"')
    error = zero.replace(">0<", f">{text}<").replace(
        "table:formula", 'table:number-columns-repeated="2" table:formula'
    )
    rows = ods_row("a", "b", "c"), ods_row(1, error, repeats=2), ods_row(2, zero, 3)
    assert Sheet(save_ods(tmp_path, *rows), None).sample[1:] == [
        [1, "", ""],
        [1, "", ""],
        [2, 0, 3],
    ]


def test_ods_merges_and_durations(tmp_path):
    def time(value, style):
        return (
            f'<table:table-cell table:style-name="{style}" office:value-type="time" '
            f'office:time-value="{value}"/>'
        )

    styles = (
        '<number:time-style style:name="N1" number:truncate-on-overflow="false"/>'
        '<style:style style:name="long" style:data-style-name="N1"/>'
    )
    east = ods_cell("east", 'table:number-rows-spanned="2"')
    blank = '<table:table-cell table:number-columns-repeated="16384"/>'
    path = save_ods(
        tmp_path,
        ods_row("line", "took", "waited", "at"),
        ods_row(east, *(time("PT06H00M00S", style) for style in ("other", "long", "clock"))),
        ods_row(_, time("PT30H00M01S", "other"), time("PT00H01M30S", "long"), "late"),
        ods_row(blank, repeats=1_000_000),
        styles=styles,
    )
    assert Sheet(path, "R&D").sample[1:] == [
        ["east", 21_600, 21_600, "06:00:00"],
        ["east", 108_001, 90, "late"],
    ]


def test_length_counts_only_rows_that_hold_something(tmp_path):
    xml = "<row><c><v>1</v></c></row>" * 50 + '<row><c s="0"/></row>' * 500
    sheet = Sheet(save_xml(tmp_path, xml), None)
    assert sheet.is_far_longer_than(40)
    assert not sheet.is_far_longer_than(49)


def test_a_stray_cell_does_not_make_calamine_fill_the_gap(tmp_path, monkeypatch):
    heights, filled_rows = [], xlsx.filled_rows
    monkeypatch.setattr(xlsx, "filled_rows", lambda s: heights.append(s.height) or filled_rows(s))
    rows = rows_of(save(tmp_path, [NAMES, *BODY], cells={"A1048576": "x"}))
    assert rows[1_048_575] == ["x", "", "", ""]
    assert heights == [7, 1]
    with pytest.raises(InputError, match=r"cell XFD900000.* limit is 1,000 columns"):
        Sheet(save(tmp_path, [NAMES, *BODY], cells={"XFD900000": "x"}), None)
    only_formatted = '<row><c r="A1"><v>1</v></c><c r="XFC1" s="0"></c><c r="XFD1" s="0"/></row>'
    assert rows_of(save_xml(tmp_path, only_formatted)) == {0: [1]}


def test_what_cannot_be_streamed_has_a_limit(tmp_path, monkeypatch):
    assert rows_of(save_xlsb(tmp_path, 4))[4] == [column + 0.5 for column in range(10)]
    with pytest.raises(InputError, match=r"cell J900001; the limit for \.xlsb is 8,000,000"):
        Sheet(save_xlsb(tmp_path, 900_000), None)
    gap = ods_row("<table:table-cell/>", repeats=900_000)
    with pytest.raises(InputError, match=r"cell J900002; the limit for \.ods is 8,000,000"):
        Sheet(save_ods(tmp_path, ods_row(*range(10)), gap, ods_row("x")), None)
    monkeypatch.setattr(binary, "_MAX_XLS_BYTES", 10**6)
    (tmp_path / "t.xls").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(2 * 10**6))
    with pytest.raises(InputError, match=r"2\.0 MB; the limit for \.xls is 1 MB"):
        Sheet(tmp_path / "t.xls", None)
    monkeypatch.setattr(xlsx, "_MAX_TEXT_BYTES", 20_000)
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write("A1", "x" * 30_000)
    with pytest.raises(InputError, match="distinct text"):
        Sheet(tmp_path / "t.xlsx", None)


def test_damage_is_blamed_on_the_file(tmp_path):
    whole = save(tmp_path, [NAMES, *BODY]).read_bytes()
    place = whole.index(b"xl/worksheets/sheet1.xml") + 60
    contents = [b"", b"a,b\n1,2\n", whole[:-200], whole[:place] + bytes(40) + whole[place + 40 :]]
    contents.append(b"\xd0\xcf\x11\xe0" + bytes(600))
    contents.append(zipped(tmp_path / "z", {"notes.txt": "x"}).read_bytes())
    contents.append(save_xml(tmp_path, "<row><c><v>1</v></c></row>", end="<row><c>").read_bytes())
    for content in contents:
        (tmp_path / "bad.xlsx").write_bytes(content)
        with pytest.raises(InputError, match=r"Cannot read .* as a table"):
            rows_of(tmp_path / "bad.xlsx")


def test_a_wrong_suffix_does_no_harm(tmp_path):
    assert rows_of(save(tmp_path, [NAMES]).rename(tmp_path / "t.xls")) == {0: NAMES}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the address space")
def test_reading_under_a_cap_does_not_reserve_the_address_space(tmp_path):
    script = """
import pathlib, resource, sys, psutil
from studies.options import ReadOptions
from studies.table import read_table
before = psutil.Process().memory_info().vms
resource.setrlimit(resource.RLIMIT_AS, (before + 2**31,) * 2)
read_table(ReadOptions(data=pathlib.Path(sys.argv[1])))
print(psutil.Process().memory_info().vms - before)
"""
    command = [sys.executable, "-c", script, save(tmp_path, [NAMES, *BODY])]
    assert int(subprocess.check_output(command)) < 2**29
