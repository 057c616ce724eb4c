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
from helpers import MADE, cli, need_r, reference, rscript
from pvboot import InputError, PvbootWarning, read_table
from pvboot.base import limits
from pvboot.data.reading import read_labels, read_mapping, read_metadata
from pvboot_compat import trueTree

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
    message = cli("run", stylo, "--objects", "columns", "-o", tmp_path, ok=False).stderr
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
        (gzip.compress(RAW.encode())[:-20], "damaged or unfinished gzip"),
        (SAVED["xlsx"][:900], "damaged"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_broken_file_names_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_thousands_and_the_decimal_option(tmp_path):
    assert read(tmp_path, ',a,b\nx,"1,234",2\ny,3,4\n').values[0, 0] == 1234
    assert read(tmp_path, ";a;b\nx;1.234,5;2\ny;3;4\n").values[0, 0] == 1234.5
    assert [read(tmp_path, "\ta\tb\nx\t1.234\t2\n", decimal=mark).values[0, 0] for mark in ".,"] == [1.234, 1234]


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
