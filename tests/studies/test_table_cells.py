"""Cells and rows that must not change on the way in."""

import numpy as np
import pandas as pd
import pytest

from rvm.tabular import Reading
from studies.options import ReadOptions
from studies.table import TableFile, read_table
from swarm_checks import InputError

SPREAD = [round(1 + 0.37 * n, 2) for n in range(40)]


@pytest.fixture
def options(tmp_path):
    def write(content, **chosen):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ReadOptions(data=path, **chosen)

    return write


@pytest.fixture
def read(options):
    return lambda content, **chosen: read_table(options(content, **chosen))


def one_column(cells):
    return "v,x\n" + "".join(f"{cell},{n}\n" for n, cell in enumerate(cells))


def cells_of(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize(
    "counts",
    [
        {"AA": 77, "Aa": 20, "aa": 2},
        {"AABBCC": 40, "AaBbCc": 9, "aabbcc": 2},
        {"CO": 30, "Co": 2},
        {"MPa": 30, "mPa": 2},
        {"K": 9, "Na": 9, "Calcium": 9},
        {"EU": 9, "NA": 9, "APAC": 9},
        {"A1": 9, "B2": 9, "010": 3, "10": 3},
    ],
    ids=str,
)
def test_labels_stay_as_written(read, counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    assert read(one_column(labels)).frame["v"].tolist() == labels
    assert read_table(ReadOptions(data=pd.DataFrame({"v": labels}))).frame["v"].tolist() == labels


@pytest.mark.parametrize(
    ("labels", "missing"),
    [(["male", "female"], None), (["M", "F"], None), (["YES", "NO"], None), (["EU", "US"], ["NA"])],
)
def test_na_among_other_labels_is_missing(read, labels, missing):
    table = read(one_column([*labels, "NA"]), missing=missing)
    assert cells_of(table.frame["v"]) == [*labels, None]


def test_labels_that_begin_as_numbers_for_a_whole_chunk(read, monkeypatch):
    monkeypatch.setattr("studies.table.reader._CHUNK_CELLS", 1)
    labels = ["010"] * 1100 + ["A"] * 1500
    assert read(one_column(labels)).frame["v"].tolist() == labels


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.1", "1.10", "", "1.2"], ["1.1", "1.10", None, "1.2"]),
        (["010", "020", "NA"], ["010", "020", None]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["1", "2.0", "2.5", ""], [1.0, 2.0, 2.5, None]),
    ],
)
def test_numbers_as_labels(read, cells, expected):
    assert cells_of(read(one_column(cells)).as_written("v")) == expected


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    "marks",
    [
        {(3, 1): '"', (9, 1): '"'},
        {(3, 1): '"', (4, 1): '"', (5, 1): '"'},
        {(3, 2): '"', (9, 1): '"'},
        {(3, 1): '"', (3, 2): '"'},
        {(3, 1): '"', (9, 2): '12"'},
        {(3, 1): '"big', (9, 1): '12"'},
        {(3, 1): '12" pipe', (9, 1): '3" pipe'},
        {(11, 1): '"'},
    ],
    ids=str,
)
def test_a_stray_quote_swallows_nothing(read, marks, delimiter):
    rows = [[str(n), "steel", "red", str(2 * n)] for n in range(12)]
    for (row, place), mark in marks.items():
        rows[row][place] = mark
    frame = read("\n".join(map(delimiter.join, [list("abcd"), *rows]))).frame
    assert frame.to_numpy().tolist() == [[int(a), b, c, int(d)] for a, b, c, d in rows]


@pytest.mark.parametrize(
    "text",
    ["two\nlines", "\nlate", 'a "b",\n\nc, d, e\nf', "x,\ny", ",", '"', "long " * 30_000],
    ids=lambda text: text[:9],
)
def test_quoted_cells_are_whole(read, text):
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": ["p", text, "q"], "c": ["r", text, "s"]})
    table = read(frame.to_csv(index=False, lineterminator="\n"))
    assert table.frame.to_dict("list") == frame.replace(text, text.strip()).to_dict("list")
    assert ("Quoted cells run over several lines in row 3." in table.notes) == ("\n" in text)


def test_every_line_is_a_row_or_in_a_note(read):
    table = read("id,a,y\n# 1,1,\n# a pause, for tea\n# 2,2,\n,,\nid,a,y\n#3,3,\n# 4,4,\n\n")
    assert table.frame["id"].tolist() == ["# 1", "# 2", "#3", "# 4"]
    assert sorted(table.notes) == [
        "Skipped as a comment: row 3.",
        "Skipped as a repeated header: row 6.",
        "Skipped as empty: row 5.",
    ]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (SPREAD, [-999]),
        (SPREAD, [-200]),
        (SPREAD, [9999]),
        (SPREAD, [-9999, -999, 999.9]),
        ([1000 * value for value in SPREAD], [-999]),
        ([0, 1], [-99]),
    ],
)
def test_codes_are_missing(read, values, codes):
    table = read(one_column(values + codes * 300))
    assert cells_of(table.frame["v"]) == values + [None] * 300 * len(codes)
    assert table.reading.codes == {"v": tuple(codes)}
    assert f"Took {codes[0]} as a code" in table.notes[0]
    assert read(one_column(values + codes * 300), missing=[""]).frame["v"].notna().all()


@pytest.mark.parametrize(
    "values",
    [
        [0] * 50 + [1000 + value for value in SPREAD],
        [*range(0, 999, 20)] + [999] * 30,
        [0.001, 0.01, 0.1, 1, 10, 1000] * 5,
        [-200, -100, 0, 100] * 5,
        [2**n for n in range(16)] * 3,
        [9.99, 19.99, 49.99, 99.99] * 5,
        [*range(-200, 50, 5)] * 2,
    ],
    ids=["zeros", "cap", "grid", "negative grid", "skewed", "prices", "cold"],
)
def test_real_values_are_no_codes(read, values):
    assert read(one_column(values)).frame["v"].tolist() == values


@pytest.mark.parametrize("value", [850, -150])
def test_an_unconventional_value_stays_and_is_named(read, value):
    values = SPREAD * 2 + [value] * 5
    table = read(one_column(values))
    assert table.frame["v"].tolist() == values
    assert f"{value} in 'v'" in table.notes[0] and f"--missing {value}." in table.notes[0]
    assert read(one_column(values), missing=[str(value)]).frame["v"].isna().sum() == 5
    assert read(one_column(values), missing=[""]).frame["v"].tolist() == values


def test_a_code_that_is_plain_in_one_column_settles_another():
    frame = pd.DataFrame({"a": [*SPREAD, -200, -200], "b": [-200, -200, *range(0, 2000, 50)]})
    assert read_table(ReadOptions(data=frame)).reading.codes == {"a": (-200,), "b": (-200,)}


@pytest.mark.parametrize(
    "above", ["Sample,{}\n", "# A title\n#\n# Sample,{}\n", "Sample,{0}\nnm,{0}\n"]
)
@pytest.mark.parametrize("n_bands", [4, 30])
def test_wavelengths_above_sample_names(read, above, n_bands):
    bands = [str(900 + 2 * n) for n in range(n_bands)]
    spectra = pd.DataFrame(np.random.default_rng(0).random((20, n_bands))).rename("S{}".format)
    body = spectra.to_csv(header=False)
    frame = read(above.format(",".join(bands)) + body).frame
    assert list(frame) == ["Sample", *bands]
    assert frame["Sample"].tolist() == spectra.index.tolist()
    assert len(read(body).frame) == 20


@pytest.mark.parametrize("delimiter", [",", " "])
def test_wavelengths_behind_a_hash(tmp_path, delimiter):
    spectra, bands = np.random.default_rng(0).random((20, 6)), [*map(str, range(900, 906))]
    np.savetxt(tmp_path / "t.txt", spectra, delimiter=delimiter, header=delimiter.join(bands))
    frame = read_table(ReadOptions(data=tmp_path / "t.txt")).frame
    assert list(frame) == bands
    assert np.array_equal(frame, spectra)


def test_nested_columns_and_a_stored_index(tmp_path):
    frame = pd.DataFrame({"id": ["p", "q"], "l": [[1], [2]], "s": [{"a": 1}] * 2, "y": [3, 4]})
    frame.set_index("id").to_parquet(tmp_path / "t.parquet")
    for data in (tmp_path / "t.parquet", frame):
        table = read_table(ReadOptions(data=data))
        assert list(table.frame.to_dict("list").items()) == [("id", ["p", "q"]), ("y", [3, 4])]
        assert table.notes == ["Left out, as their cells hold lists or records: 'l', 's'."]


HEADERS = {
    "cp1252": "Température;Pression;Débit Größe;Länge;Höhe Año;Presión;Tamaño Öl;Übung;Maß "
    "Pressão;Vazão;Concentração °C;Druck;Zeit µm;load;y m²;Preis€;y Durée;Coût;Qualité "
    "Densità;Velocità;Umidità Höjd;Längd;År Størrelse;Vægt;Måling Lämpötila;Paine;Määrä "
    "Efficiëntie;Druk;y Dichte;Wärme;Stärke Résistance;Âge;Béton",
    "gb18030": "温度;压力;流量 日期;风速;功率 强度;a;b "
    "Time;Speed(m/s);Direction(°) 水泥;粉煤灰;抗压强度",
    "cp932": "温度;圧力;流量 日付;風速;出力 サンプル;重さ;長さ 強度;a;b",
}


@pytest.mark.parametrize("encoding", HEADERS)
def test_a_short_header_above_many_numbers_keeps_its_letters(read, encoding):
    for header in HEADERS[encoding].split():
        table = read((header + "\n1,5;22,3;100" * 200).encode(encoding))
        assert ";".join(table.frame) == header
        assert "--encoding" in table.encoding_advice
    assert read(header + "\n1;2;3").encoding_advice == ""


def test_the_reading_is_recorded(read):
    expected = Reading(
        columns=("column 1", "column 2"), has_header=False, decimal=",", missing=("7",)
    )
    assert read("1,5;2\n3;4\n", missing=["7"]).reading == expected


@pytest.mark.parametrize(
    ("other", "chosen", "expected"), [("5", None, 2500), ("0.5", None, 2.5), ("5", ".", 2.5)]
)
def test_training_settles_only_what_is_open(options, other, chosen, expected):
    trained = Reading(columns=("a", "b"), decimal=",", missing=("7",))
    file = TableFile(options(f"a\tb\n2.500\t{other}\n7\t1\n", decimal=chosen), trained)
    assert cells_of(file.numbers(next(file.chunks())["a"])) == [expected, None]


def test_known_names_are_a_header_even_as_numbers(options):
    trained = Reading(columns=("id", "410", "400", "fat"), target="fat")
    assert TableFile(options("id,410,400\np,1,2\n"), trained).names == ["id", "410", "400"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (",1,5,9", ["", "1", "5", "9"]),
        (",1,5,9,", ["", "1", "5", "9"]),
        ("8,1,,9", ["8", "1", "", "9"]),
        (",8,1,5,9,", ["8", "1", "5", "9"]),
        ("1,5,9,", None),
    ],
)
def test_a_blank_column_keeps_its_place_without_a_header(options, line, expected):
    names = tuple(f"column {n}" for n in (1, 2, 3, 4))
    trained = Reading(columns=names, has_header=False, target="column 1")
    if expected is None:
        with pytest.raises(InputError, match="Add a header"):
            TableFile(options(f"{line}\n" * 3), trained)
    else:
        chunk = next(TableFile(options(f"{line}\n" * 3), trained).chunks())
        assert chunk.iloc[0].to_dict() == dict(zip(names, expected, strict=True))


def test_cells_find_their_levels(options):
    file = TableFile(options("a;b\n1,5;007\n"))
    found = {"1.10": "1.10", "1.1": "1.1", "1.0": "1", "10": "010", "NA": "NA", "new": "new"}
    cells = pd.Series([*found, "", "n/a"], dtype=object)
    levels = ["1.1", "1.10", "1", "010", "NA"]
    assert cells_of(file.labels(cells, levels)) == [*found.values(), None, None]
    assert [file.echo(column) for _, column in next(file.chunks()).items()] == [[1.5], ["007"]]
