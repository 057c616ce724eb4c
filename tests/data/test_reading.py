import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pvboot
from helpers import FIXTURES, MADE, cli, need_r, reference, rscript
from pvboot import InputError, PvbootWarning
from pvboot.base import limits
from pvboot.data.reading import bulk, read_labels, read_mapping, read_metadata, read_table
from pvboot.data.reading.source import read_text
from pvboot_compat import trueTree

FIELD = FIXTURES / "field"
WORDS = ["the", "NA", "null", "007", '"', "#", "it's", "þæt", '"go', 'home"', "Total"]
LABELS = ["Dan 1", "café", "NA", "#3"]
VALUES = np.arange(44).reshape(4, 11) * 37 % 23


def text_of(rows, delimiter="\t", **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def rows_of(labels, features, values):
    return [["", *features], *([label, *row] for label, row in zip(labels, values.tolist(), strict=True))]


def workbook_of(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for row in book.active.iter_rows():
        for cell in row:
            cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    book.save(out)
    return out.getvalue()


def read(tmp_path, content, *arguments, reader=read_table, **options):
    path = tmp_path / "table"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return reader(path, *arguments, **options)


ROWS = rows_of(LABELS, WORDS, VALUES)
RAW = "".join("\t".join(map(str, row)) + "\n" for row in ROWS)
SAVED = {
    "unquoted tabs": RAW,
    "commas": text_of(ROWS, ","),
    "all quoted": text_of(ROWS, ";", quoting=csv.QUOTE_ALL),
    "decimal commas": text_of([ROWS[0], *([row[0], *(f"{n},0" for n in row[1:])] for row in ROWS[1:])], ";"),
    "short header": text_of([WORDS, *ROWS[1:]], " ", quoting=csv.QUOTE_NONNUMERIC),
    "gzip": gzip.compress(RAW.encode()),
    "xlsx": workbook_of([["Counts"], [], *ROWS]),
    "bom": RAW.encode("utf-8-sig"),
    "utf-16": RAW.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": RAW.encode("cp1252"),
    "blank rows": RAW.replace("\n", "\n\t\t\n\n"),
    "trailing separators": RAW.replace("\n", "\t\t\n"),
    "title": "Word counts, 2012\n\n" + text_of(ROWS, ","),
}


@pytest.mark.filterwarnings("ignore:.*read as windows-1252")
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_one_table(tmp_path, name):
    table = read(tmp_path, SAVED[name])
    assert (table.labels, table.features) == (LABELS, WORDS)
    np.testing.assert_array_equal(table.values, VALUES)


def test_two_quote_words_do_not_swallow_the_rows_between(tmp_path):
    table = read(tmp_path, "".join("\t".join(map(str, row)) + "\n" for row in zip(*ROWS, strict=True)), "columns")
    assert table.features == WORDS
    table = read(tmp_path, '\ta\tb\n"so\t1\t2\nbe\t3\t4\nit"\t5\t6\n', "columns")
    assert table.features == ['"so', "be", 'it"']


def test_what_r_writes(tmp_path):
    need_r()
    (tmp_path / "raw.tsv").write_text(RAW)
    code = """x <- read.delim("raw.tsv", quote = "", row.names = 1, check.names = FALSE, na.strings = "") / 4
        write.table(x, "a"); write.csv(x, "b"); write.csv2(x, "c"); write.table(x, "d", sep = "\\t")"""
    rscript(code, tmp_path)
    for name in "abcd":
        table = read_table(tmp_path / name)
        assert (table.labels, table.features) == (LABELS, WORDS)
        np.testing.assert_array_equal(table.values, VALUES / 4)


awkward = st.one_of(
    st.sampled_from([*WORDS, "1e5", "=1+1", "a,b", "a;b", "a\tb", "a\nb", '""', "\\", '\\"', "TRUE", "x: y"]),
    st.text("ab1,;\t\n \"'#\\þ𝔘|", min_size=1, max_size=6).map(str.strip).filter(bool),
)


@pytest.mark.filterwarnings("ignore:.*kept 'Total'")
@pytest.mark.parametrize("form", ["\t", ",", ";", "xlsx", "own"])
@pytest.mark.parametrize("objects", ["rows", "columns"])
@given(
    labels=st.lists(awkward, min_size=4, max_size=4, unique=True), features=st.lists(awkward, min_size=5, max_size=5)
)
def test_awkward_labels_make_the_round_trip(tmp_path_factory, form, objects, labels, features):
    values, folder = VALUES[:, :5] + 1, tmp_path_factory.mktemp("round")
    rows = rows_of(labels, features, values) if objects == "rows" else rows_of(features, labels, values.T)
    if form == "own":
        pvboot.Table(values, labels, features).save(folder / "table.gz")
        table = read_table(folder / "table.gz")
    else:
        table = read(folder, workbook_of(rows) if form == "xlsx" else text_of(rows, form), objects)
    assert (table.labels, table.features) == (labels, features)
    np.testing.assert_array_equal(table.values, values)


def test_divitext_trailer(words):
    pd.testing.assert_frame_equal(read_table(MADE / "words_divitext.tsv").to_frame(), words.to_frame())
    runs = [trueTree(MADE / name, seed=1, plotOut=False) for name in ("words.tsv", "words_divitext.tsv")]
    assert runs[0].count.equals(runs[1].count)


@pytest.mark.parametrize(
    ("name", "objects", "shape", "total"),
    [
        ("lexos_2018_margins.csv", "columns", (4, 4), 10),
        ("lexos_documents_in_columns.csv", "columns", (4, 4), 10),
        ("lexos_documents_in_rows.csv", "rows", (4, 11), 50),
    ],
)
def test_lexos_margins(name, objects, shape, total):
    with pytest.warns(PvbootWarning, match="set aside 'Total', 'Average'"):
        table = read_table(reference(f"exports/{name}"), objects)
    assert (table.shape, table.values.sum()) == (shape, total)


def test_a_word_total_survives_beside_the_margin(tmp_path):
    with pytest.warns(PvbootWarning, match="set aside 'Total'"):
        table = read(tmp_path, ",Total,a,average,Total\nx,1,5,0,6\ny,0,7,1,8\nz,2,3,0,5\n")
    assert table.to_frame().to_dict("list") == {"Total": [1, 0, 2], "a": [5, 7, 3], "average": [0, 1, 0]}


def test_stylo_and_qiime(tmp_path):
    stylo = reference("exports/stylo_table_with_frequencies.txt")
    np.testing.assert_array_equal(
        read_table(stylo, "columns").values.T, pd.read_csv(stylo, sep=" ", float_precision="round_trip")
    )
    message = cli("run", stylo, "--objects", "columns", "--resample", "intra-chunk", "-o", tmp_path, ok=False).stderr
    assert "raw counts" in message
    assert "--resample row" in message
    qiime = reference("exports/qiime_otu_table.txt.gz")
    expected = pd.read_csv(qiime, sep="\t", skiprows=1, index_col=0).iloc[:, :-1].T.rename(columns=str)
    pd.testing.assert_frame_equal(
        read_table(qiime, "columns").to_frame(), expected, check_dtype=False, check_names=False
    )


def test_metadata_columns():
    with pytest.warns(PvbootWarning, match="'chunk', 'temperature' as metadata"):
        found = read_table(MADE / "tetramers.tsv")
    expected = pd.read_csv(MADE / "tetramers.tsv", sep="\t", index_col=0)
    for asked in 8, "the last 8", "chunk,temperature", list(expected)[-8:]:
        for table in found, read_table(MADE / "tetramers.tsv", metadata_columns=asked):
            np.testing.assert_array_equal(table.values, expected.iloc[:, :-8])
            pd.testing.assert_frame_equal(table.metadata, expected.iloc[:, -8:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b\nx,1,2\ny,3,4O\nz,5,6\n", r"line 3, column 3: '4O' \(y, b\) is not a number"),
        (',a,b\n"x\nx",1,2\ny,3,4\nz,5,?\n', "line 5, column 3"),
        (",a,b\nx,1,2\ny,3,4\nz,5\n", "line 4, column 3: the line ends"),
        (",a,b\nx,1,2\ny,3,4\nz\n", "line 4, column 2: the line ends"),
        (",a,b\nx,1,2\ny,3,,4\nz,5,6\n", "line 3, column 4: '4' lies beyond"),
        ("x,1,2\ny,3,4\nz,5,6\n", "line 1, column 2: expected the header"),
        ("a,b,c\n7,1,2\n3,3,4\n5,5,6\n", "first column must name the rows"),
        (",a,b\nx,1,2\ny,3,4\nx,5,6\n", "line 4, column 1: duplicate labels: 'x'; the first is also on line 2"),
        ("\ta\tb\nx\t1.234\t2\ny\t3\t4\n", "line 2, column 2: '1.234' .* decimal or a number of thousands"),
        (workbook_of([["", "a", "b"], ["x", "1.234", 2]]), "decimal or a number of thousands"),
        ("\ta\tb\nx\t1.234\t2,345\n", "line 2, column 2: '1.234' .* decimal or a number of thousands"),
        (",a,b\nx,1,2\ny,3,4\nz,5,1e999\n", "line 4, column 3: '1e999' .* is not finite"),
        (",a,b\nx,1,2\ny,3,4\nz,TRUE,6\n", "line 4, column 2: 'TRUE' .* is not a number"),
        (";a;b\nx;1,5;2,5\ny;3.5;4\n", "line 3, column 2: '3.5'"),
        (",a,k,b\nx,1,p,2\ny,3,q,4\n", "line 2, column 3: .*unclear which are data"),
        (",a,,b\nx,1,2,3\ny,3,4,5\n", "line 1, column 3: this column holds numbers but has no name"),
        ("Once upon a time\nthere was a text\n", "pvboot count text"),
        ("doc,a,b,\nx,1,2,3\ny,3,4,7\n", "line 1, column 4: this column holds numbers but has no name"),
        ("x,5,NA,3\ny,3,4,1\nz,5,6,1\n", "line 1, column 2: expected the header"),
        ("group,ctl,ctl,trt\ngene,1,2,3\ng1,5,6,1\n", "line 2, column 1: this looks like a second header"),
        ("# a b c\n1 2 3\n4 5 6\n", "each line needs a name"),
        ("a,b\n,1\n,2\n", "line 2"),
        ("\n \n", "is empty"),
        (b"\x89PNG\0\0\1", "not text"),
        (gzip.compress(RAW.encode(), mtime=0)[:-20], "damaged or unfinished gzip"),
        (SAVED["xlsx"][:900], "damaged"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_broken_file_names_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_thousands_and_the_decimal_option(tmp_path):
    assert read(tmp_path, workbook_of([["", "a", "b"], ["x", 1.234, 2]])).values[0, 0] == 1.234
    assert read(tmp_path, ',a,b\nx,"1,234",2\ny,3,4\n').values[0, 0] == 1234
    assert read(tmp_path, ";a;b\nx;1.234,5;2\ny;3;4\n").values[0, 0] == 1234.5
    assert [read(tmp_path, "\ta\tb\nx\t1.234\t2\n", decimal=mark).values[0, 0] for mark in ".,"] == [1.234, 1234]
    table = read(tmp_path, "\ta\tb\tmeta:c\nx\t1.001\t1,001\t8.193\ny\t2\t1,5e2\t0,5\n")
    assert (table.values.tolist(), table.metadata["c"].tolist()) == ([[1001, 1.001], [2, 150]], [8193, 0.5])


def test_limits(tmp_path, monkeypatch):
    assert read(tmp_path, f",a\nx,{2**31}\ny,1\nz,2\n").values[0, 0] == 2**31
    with pytest.raises(InputError, match=r"100,001 is past the limit of 100,000.*columns"):
        read(tmp_path, ",a\n" + "".join(f"x{row},1\n" for row in range(100_001)))
    with pytest.raises(InputError, match=r"limit of 2\^40"):
        pvboot.bootstrap([[2.0**41, 1], [1, 2], [3, 4]])
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="past the limit"):
        read_table(tmp_path / "huge")
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked bytes"):
        read(tmp_path, gzip.compress(b"0," * 10_000))


@pytest.mark.filterwarnings("ignore:.*read as windows-1252")
@pytest.mark.parametrize(
    "content",
    [
        "Dan 1\t1\ncafé\t1\nNA\t007\n#3\tNA\n",
        "My clades\nchunk;clade;note\nNA;007;\n#3;NA;x\nDan 1;1;\ncafe\u0301;1;\n".encode("utf-16"),
        "clade,label\r\n1,Dan 1\r\n1,café\r\n007,NA\r\nNA,#3\r\n".encode("cp1252"),
        "Dan 1 1\ncafé 1\nNA 007\n#3 NA\n",
        "1\n1\n007\nNA\n",
        "1,1,007,NA\n",
        workbook_of([["Dan 1", 1], ["café", 1], ["NA", "007"], ["#3", "NA"]]),
    ],
    ids=range(7),
)
def test_clade_files(tmp_path, content):
    assert read(tmp_path, content, LABELS, reader=read_mapping) == dict(
        zip(LABELS, ["1", "1", "007", "NA"], strict=True)
    )


def test_label_and_metadata_files(tmp_path):
    for content in "\ufeffDan 1\r\n\r\nNA\r\n", "label;\nDan 1;\nNA;\n", '"Dan 1","NA"':
        assert read(tmp_path, content, LABELS, reader=read_labels) == ["Dan 1", "NA"]
    assert read(tmp_path, "Smith, J\nJones, K\n", reader=read_labels) == ["Smith, J", "Jones, K"]
    metadata = read(tmp_path, "Sheet\n\nt;id;code\n1,5;NA;007\n;café;NA\n", LABELS, reader=read_metadata)
    pd.testing.assert_frame_equal(metadata, pd.DataFrame({"t": [1.5, np.nan], "code": ["007", "NA"]}, ["NA", "café"]))


def test_headings_stay_over_their_columns(tmp_path):
    assert read(tmp_path, "doc,s1,s2,s3,\nA,1,2,3,x\nB,4,2,1,y\n", "columns").labels == ["s1", "s2", "s3"]
    stray = "label,author,genre,\nA,Ann,verse,\nB,Bob,prose,check this\nC,Cy,verse,\n"
    assert read(tmp_path, stray, list("ABC"), reader=read_metadata)["author"].tolist() == ["Ann", "Bob", "Cy"]
    numbered = '"","paper","author"\n"1",3,"Jay"\n"2",1,"Hamilton"\n"3",2,"Madison"\n'
    assert read(tmp_path, numbered, list("123"), reader=read_metadata)["author"]["1"] == "Hamilton"
    from_r = '"author" "year"\n"A" "Ann" 1850\n"B" "Bob" 1900\n'
    assert read(tmp_path, from_r, list("AB"), reader=read_metadata)["year"].tolist() == [1850, 1900]


def test_a_sheet_with_a_row_for_each_source(tmp_path):
    table = pvboot.Table(np.eye(3), ["a_1", "a_2", "b_1"], metadata=pd.DataFrame({"source": list("aab")}))
    sheet = read(
        tmp_path, "Kingdom,File\nArchaea,b.fna.gz\nBacteria,a.fa\n", table.labels, table.metadata, reader=read_metadata
    )
    assert table.with_metadata(sheet).metadata["Kingdom"].tolist() == ["Bacteria", "Bacteria", "Archaea"]


any_name = st.one_of(
    st.sampled_from(
        ["-dox", "'-dox", "'", "'tis", "", " ", "=1+1", " @a", "+", "meta:x", "#q2:types", "a\r\nb", "%09", "x,=1", "7"]
    ),
    st.text(st.characters(), max_size=4),
)


@given(names=st.lists(any_name, min_size=7, max_size=7, unique=True), scale=st.sampled_from([1, 1.234]))
def test_a_saved_table_keeps_every_name_and_runs_no_formula(tmp_path_factory, names, scale):
    path, labels, features = tmp_path_factory.mktemp("saved") / "t.tsv", names[:3], names[3:]
    values, notes = VALUES[:3, :4] * scale, pd.DataFrame({"note": ["-a", "'b", "c\rd"]}, labels)
    for metadata in None, notes:
        pvboot.Table(values, labels, features, metadata=metadata).save(path)
        table = pvboot.read_table(path)
        assert (table.labels, table.features) == (labels, features)
        np.testing.assert_array_equal(table.values, values)
        with path.open(newline="", encoding="utf-8") as file:
            cells = [cell for row in csv.reader(file, delimiter="\t") for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert table.metadata["note"].tolist() == ["-a", "'b", "c\rd"]


def test_apostrophes_stay_in_other_programs_files(tmp_path):
    assert read(tmp_path, "\t'-dox\t'\t-dox\nx\t1\t2\t3\n").features == ["'-dox", "'", "-dox"]
    assert read(tmp_path, "'-dox\tA\nb\tB\n", ["-dox", "b"], reader=read_mapping) == {"-dox": "A", "b": "B"}


@pytest.mark.parametrize("missing", ["", "NA", "null"])
@pytest.mark.parametrize(("delimiter", "decimal"), [("\t", "."), (";", ","), (",", ".")])
def test_blocks_of_numbers_are_read_exactly(tmp_path, monkeypatch, delimiter, decimal, missing):
    monkeypatch.setattr(bulk, "BLOCK_CELLS", 30)
    values = np.random.default_rng(0).normal(size=(40, 6))
    values[10:25] = (values[10:25] * 1000).round()
    values[[3, 3, 12, 39], [0, 1, 5, 5]] = np.nan
    frame = pd.DataFrame(values).add_prefix("s").add_prefix("g, ", axis=0).assign(**{"meta:code": "007", "kind": "a;b"})
    table = read(
        tmp_path, frame.to_csv(sep=delimiter, decimal=decimal, na_rep=missing).replace(".0" + delimiter, delimiter)
    )
    np.testing.assert_array_equal(table.values, values)
    assert (table.labels, table.metadata.to_numpy().tolist()) == (list(frame.index), [["007", "a;b"]] * 40)


@pytest.mark.parametrize(
    ("content", "options", "labels", "values"),
    [
        ('"a" "b"\n"x" 1,5 2,25\n"y" 3 4,5\n', {}, ["x", "y"], [[1.5, 2.25], [3, 4.5]]),
        ("a b\ngi|123|x 1 2\ngi|456|y 3 4\n", {}, ["gi|123|x", "gi|456|y"], [[1, 2], [3, 4]]),
        (",a,b\ngi|1|x,1,2\ngi|4|y,3,4\n", {}, ["gi|1|x", "gi|4|y"], [[1, 2], [3, 4]]),
        (":a:b\nx,1:1:2\ny,2:3:4\n", {"delimiter": ":"}, ["x,1", "y,2"], [[1, 2], [3, 4]]),
        ("a,b\n7,1\n3,4\n", {"names": False}, ["row 1", "row 2"], [[7, 1], [3, 4]]),
        (",a,b\n0,7,1\n1,3,4\n", {"names": False}, ["row 1", "row 2"], [[7, 1], [3, 4]]),
        ("a,b\n7,1\n3,4\n", {"names": 1}, ["7", "3"], [[1], [4]]),
        ("a,n,b\n7,01,1\n3,02,4\n5,03,6\n", {"names": "n"}, ["01", "02", "03"], [[7, 1], [3, 4], [5, 6]]),
        ("a,n,b\n7,p,1\n3,q,4\n", {"names": "2"}, ["p", "q"], [[7, 1], [3, 4]]),
        ("7,1\n3,4\n", {"names": False, "header": False}, ["row 1", "row 2"], [[7, 1], [3, 4]]),
        ("dose,5,0.5\nx,1,2\ny,3,4\n", {"header": True}, ["x", "y"], [[1, 2], [3, 4]]),
        (",a,b\nмир,1,2\nдом,3,4\n".encode("cp1251"), {"encoding": "cp1251"}, ["мир", "дом"], [[1, 2], [3, 4]]),
        ("id\ta\tb\n#q2:types\tnumeric\tnumeric\nx\t1\t2\ny\t3\t4\n", {}, ["x", "y"], [[1, 2], [3, 4]]),
    ],
    ids=range(13),
)
def test_no_valid_file_is_unreadable(tmp_path, content, options, labels, values):
    table = read(tmp_path, content, **options)
    assert (table.labels, table.values.tolist()) == (labels, values)


def test_a_file_with_no_header_or_no_names():
    with pytest.raises(InputError, match=r"line 1.*--no-header"):
        read_table(FIELD / "headerless.csv")
    table = read_table(FIELD / "headerless.csv", header=False)
    assert (table.labels, table.shape) == (["wt", "mutA", "mutB", "mutC"], (4, 6))
    for name in "no_row_names.csv", "no_row_names_sorted.csv":
        with pytest.warns(PvbootWarning, match="took 'height' as data"):
            table = read_table(FIELD / name, "columns")
        assert table.labels == ["height", "mass", "width", "age"]
        np.testing.assert_array_equal(table.values.T, np.loadtxt(FIELD / name, delimiter=",", skiprows=1))


@pytest.mark.parametrize("objects", ["rows", "columns"])
def test_a_distance_matrix_is_refused(tmp_path, objects):
    whole = (FIELD / "distance_matrix.tsv").read_text()
    for content in whole, ",A,B,C\nA,0,,\nB,2,0,\nC,3,4,0\n", "A,B,C\n0,.2,.1\n.2,0,.4\n.1,.4,0\n":
        with pytest.raises(InputError, match="distance matrix"):
            read(tmp_path, content, objects)
    assert read(tmp_path, whole.replace("\t20\t", "\t7\t", 1), objects).shape == (5, 5)


@pytest.mark.parametrize("objects", ["rows", "columns"])
@pytest.mark.parametrize("cells", [["#REF!", 4, 6], ["#DIV/0!"] * 3])
def test_a_failed_formula_is_no_missing_value(tmp_path, objects, cells):
    rows = [["", "a", "b"], *zip("xyz", [1, 3, 5], cells, strict=True)]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(out := io.BytesIO())
    for content in out.getvalue(), text_of(rows):
        with pytest.raises(InputError, match=f"line 2, column 3: '{cells[0]}'.*formula"):
            read(tmp_path, content, objects)


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("old").sheet_state = "hidden"
    for sheet, rows in (book.active, ROWS[:3]), (book["old"], ROWS):
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    assert read(tmp_path, out.getvalue()).labels == LABELS[:2]
    assert read(tmp_path, out.getvalue(), sheet="old").labels == LABELS


def test_qiime_types_are_no_row_of_metadata(tmp_path):
    content = "sample-id\tdepth\tsite\n#q2:types\tnumeric\tcategorical\nA\t1.5\tgut\nB\t2\tskin\n"
    metadata = read(tmp_path, content, list("AB"), reader=read_metadata)
    pd.testing.assert_frame_equal(metadata, pd.DataFrame({"depth": [1.5, 2], "site": ["gut", "skin"]}, list("AB")))


@pytest.mark.parametrize(
    "content",
    [
        "hwæt þæt\nwe".encode() + b"\x92s",
        "\ufeffhwæt\nwe".encode() + b"\x81",
        "one\nмир и дом".encode("cp1251"),
        "one\nλόγος".encode("cp1253"),
        "one\n日本語の文章".encode("shift_jis"),
        "one\n中文文本".encode("gbk"),
    ],
    ids=range(6),
)
def test_text_that_would_turn_to_rubbish_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"table, line 2: .*--encoding"):
        read(tmp_path, content, reader=read_text)


def test_an_encoding_other_than_utf8_is_named(tmp_path):
    text = "café oððæt „groß“ þýða"
    with pytest.warns(PvbootWarning, match="read as windows-1252. If 'café'"):
        assert read(tmp_path, text.encode("cp1252"), reader=read_text) == text
    assert "read as utf-16le" in read(tmp_path, SAVED["utf-16"]).notes
    with pytest.raises(InputError, match="encoding 'klingon'"):
        read(tmp_path, RAW, encoding="klingon")


@pytest.mark.parametrize(
    ("reader", "content", "expected"),
    [
        (read_labels, "мир\nдом\n", ["мир", "дом"]),
        (read_mapping, "мир,да\nдом,нет\n", {"мир": "да", "дом": "нет"}),
        (read_mapping, "один\nдва\n", {"мир": "один", "дом": "два"}),
        (read_metadata, "имя,год\nмир,1\nдом,2\n", {"год": {"мир": 1, "дом": 2}}),
    ],
    ids=range(4),
)
def test_files_beside_the_table_take_an_encoding(tmp_path, reader, content, expected):
    found = read(tmp_path, content.encode("cp1251"), ["мир", "дом"], reader=reader, encoding="cp1251")
    assert (found.to_dict() if reader is read_metadata else found) == expected
    for unreadable in content.encode("cp1251"), content.encode("utf-16-le") + b"\0\0":
        with pytest.raises(InputError, match=r"save the file as UTF-8$"):
            read(tmp_path, unreadable, ["мир", "дом"], reader=reader)


def test_a_warning_about_labels_promises_no_flag(tmp_path):
    with pytest.warns(PvbootWarning, match=r"'café' is wrong, save the file as UTF-8$"):
        read(tmp_path, "café\n".encode("cp1252"), reader=read_labels)


def test_an_export_read_as_a_plain_table_gets_no_advice(tmp_path, recwarn):
    assert read(tmp_path, "# Constructed from biom file\n#OTU ID\ta\tb\n7\t1\t2\n3\t4\t5\n").labels == ["7", "3"]
    assert not recwarn


@pytest.mark.parametrize("names", [["007", "12", "3", "9" * 25], ["007", "12", "x", "1.5"]])
def test_names_that_are_numbers_stay_as_written(tmp_path, names):
    table = read(tmp_path, text_of(rows_of(names, WORDS, VALUES)))
    assert (table.labels, table.values.tolist()) == (names, VALUES.tolist())


def test_a_block_of_truth_values_is_not_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "BLOCK_CELLS", 3)
    with pytest.raises(InputError, match="line 2, column 2: 'TRUE'"):
        read(tmp_path, ",a,b\nx,TRUE,FALSE\ny,3,4\nz,5,6\n")
