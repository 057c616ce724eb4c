"""The built-in readers. Expected values are those written into the files, or in fixtures/field/README.md."""

import csv
import gzip
import json
import os
import re
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from helpers import FIXTURES, MADE, cli, need_module, reference
from pvboot import InputError, PvbootWarning, bootstrap, load, read_table

FIELD = FIXTURES / "field"
EXPRESSION = [
    [1.0, 2.0, -1.0, 0.3, 1.5, -0.7],
    [1.1, 2.1, -1.2, 0.2, 1.4, -0.6],
    [-1.0, 0.1, 1.5, 2.2, -0.5, 0.9],
    [-0.9, 0.2, 1.4, 2.0, -0.4, 1.0],
]
SAMPLES = ["S1", "S2", "S3", "S4"]
# A file's format, kind, labels and first object.
FILES = {
    "annotated.gct": ("gct", "measurements", SAMPLES, EXPRESSION[0]),
    "weights.cdt": ("cdt", "measurements", SAMPLES, EXPRESSION[0]),
    "geo_series_matrix.txt": ("geo-series", "measurements", ["GSM1", "GSM2", "GSM3", "GSM4"], EXPRESSION[0]),
    "mothur.shared": ("mothur", "counts", ["pondA", "pondB", "soilA", "soilB"], [30, 2, 5, 1, 0]),
    "htseq_merged.tsv": ("htseq", "counts", ["ctl1", "ctl2", "trt1", "trt2"], [500, 100, 200, 200]),
    "paired_num_frac.tsv": ("bracken", "counts", list("ABCD"), [300, 20, 50, 10, 0]),
    "nested_ranks.tsv": ("metaphlan", "measurements", list("ABCD"), [40.5, 0, 59.5, 0]),
}
SAVED = {
    "as it is": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "padded": lambda text: padded(text).encode(),
    "commas": lambda text: padded(text).replace("\t", ",").encode(),
    "semicolons": lambda text: padded(text).replace("\t", ";").encode(),
}


def padded(text):
    """A spreadsheet makes every line as wide as the widest."""
    width = max(line.count("\t") for line in text.splitlines())
    return "".join(line + "\t" * (width - line.count("\t")) + "\n" for line in text.splitlines())


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, name="file", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, *arguments, **options)

    return read


def format_of(table):
    return next((note.split()[2].rstrip(",") for note in table.notes if note.startswith("read as ")), None)


def cells(table):
    return dict(zip(table.labels, table.dense.tolist(), strict=True))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_needs_no_flags(read, name, saved):
    table = read(SAVED[saved]((FIELD / name).read_text()))
    assert (format_of(table), table.kind, table.labels, table.dense[0].tolist()) == FILES[name]


@pytest.mark.parametrize("name", FILES)
def test_saved_as_a_workbook(tmp_path, name):
    from openpyxl import Workbook

    workbook = Workbook()
    for row in csv.reader((FIELD / name).read_text().splitlines(), delimiter="\t"):
        workbook.active.append([float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell for cell in row])
    workbook.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert (format_of(table), table.kind, table.labels, table.dense[0].tolist()) == FILES[name]


@pytest.mark.parametrize("name", FILES)
def test_either_dimension(name):
    rows, columns = (read_table(FIELD / name, objects).to_frame() for objects in ("rows", "columns"))
    pd.testing.assert_frame_equal(rows, columns.T)
    assert list((rows if name == "mothur.shared" else columns).index) == FILES[name][2]


@pytest.mark.parametrize("name", FILES)
def test_a_wrong_format_or_a_cut_file_gets_a_message(read, name):
    text = (FIELD / name).read_text()
    format = FILES[name][0]
    for content in "", text[:3], text.split("\n")[0], text[: len(text) // 2].rpartition("\t")[0]:
        with pytest.raises(InputError):
            read(content, format=format).require_clusterable()


def test_gct_annotations():
    samples, genes = read_table(FIELD / "annotated.gct"), read_table(FIELD / "annotated.gct", "rows")
    assert samples.dense.tolist() == EXPRESSION
    assert samples.metadata.to_dict("list") == {
        "tissue": ["leaf", "leaf", "root", "root"],
        "lot": [5000, 90000, 5001, 90001],
    }
    assert genes.metadata.loc["g2"].to_dict() == {"symbol": "SYM2", "is_core": 0}


def test_gct_versions(read):
    old = '#1.2\n2\t3\nName\tDescription\t1\t2\t3\n007\t"5 end\t1\t\t3\nNA\t12\t4\t5\tNA\n'
    table = read(old)
    assert (table.labels, table.features) == (["1", "2", "3"], ["007", "NA"])
    np.testing.assert_array_equal(table.dense, [[1, 4], [np.nan, 5], [3, np.nan]])
    assert table.kind is None  # whole numbers may be reads or intensities
    assert cells(read("#1.3\n1\t2\t0\t0\nid\ta\tb\ng\t1\t2\n")) == {"a": [1], "b": [2]}
    doses = read("#1.3\n1\t2\t0\t1\nid\ta\tb\ndose\t-666\t10\ng\t1\t2\n").metadata.dose
    np.testing.assert_array_equal(doses, [np.nan, 10])
    assert cells(read("#1.2\n1\t2\nName\tDescription\ta\tb\ng\tna\t1,5\t2\n", decimal=",")) == {"a": [1.5], "b": [2]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("6\t4\t2\t2", "7\t4\t2\t2", "line 2: the file declares 7 rows and 4 columns of values, but has 6 and 4"),
        ("6\t4\t2\t2", "6\t4\t1\t2", "but has 6 and 5"),
        ("\t2.1", "\t#DIV/0!", "line 7: '#DIV/0!' in column 5 is not a number"),
        ("\t2.1", "\t2,1", "--decimal ,"),
        ("\t2.1", "", "line 7: expected 7 cells, but found 6"),
        ("\t2.1", "\t2.1\t3", "line 7: expected 7 cells, but found 8"),
    ],
)
def test_damaged_gct(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read((FIELD / "annotated.gct").read_text().replace(old, new))


def test_cdt_as_biopython_writes_it(tmp_path):
    from Bio import Cluster

    text = "ID\tNAME\tGWEIGHT\tGORDER\ta\tb\tc\nEWEIGHT\t\t\t\t1\t1\t1\nEORDER\t\t\t\t1\t2\t3\n"
    (tmp_path / "in.pcl").write_text(text + "x\tX\t1\t1\t1\t2\t9\ny\tY\t1\t2\t4\t6\t5\nz\tZ\t1\t3\t0\t7\t8\n")
    with (tmp_path / "in.pcl").open() as file:
        record = Cluster.read(file)
    record.save(str(tmp_path / "out"), record.treecluster(), record.treecluster(transpose=True))
    for name in "in.pcl", "out.cdt":
        found = read_table(tmp_path / name).to_frame().loc[list("abc"), list("xyz")]
        assert found.to_numpy().tolist() == [[1, 4, 0], [2, 6, 7], [9, 5, 8]]


def test_cdt_weights_are_not_ignored_in_silence(read):
    with pytest.warns(PvbootWarning, match="GWEIGHT are not used"):
        read((FIELD / "weights.cdt").read_text().replace("g1\t1\t", "g1\t2\t"))


def test_geo_series(read):
    text = (FIELD / "geo_series_matrix.txt").read_text()
    first = '!Sample_characteristics_ch1\t"age: 3"\t"age: 4"\t"tissue: root"\t"age: 6"\n'
    second = '!Sample_characteristics_ch1\t"tissue: leaf"\t"tissue: leaf"\t""\t"tissue: root"\n'
    table = read(text.replace("!Sample_data", first + second + "!Sample_data").replace("-0.9", "null"))
    assert table.metadata.tissue.tolist() == ["leaf", "leaf", "root", "root"]
    assert table.metadata.title.tolist() == ["plant 1", "plant 2", "plant 3", "plant 4"]
    np.testing.assert_array_equal(table.metadata.age, [3, 4, np.nan, 6])
    assert np.isnan(table.dense[3, 0])
    with pytest.raises(InputError, match="supplementary files"):
        read(text[: text.index('"p1"')] + "!series_matrix_table_end\n")
    with pytest.raises(InputError, match="download complete"):
        read(text[: text.index('"p5"')])


def test_geo_dataset(read):
    subsets = "".join(
        f"^SUBSET = GDS1_{n}\n!subset_description = {state}\n!subset_sample_id = {members}\n!subset_type = state\n"
        for n, state, members in [(1, "well", "GSM1,GSM3"), (2, "ill", "GSM2")]
    )
    table = read(
        f"^DATABASE = Geo\n^DATASET = GDS1\n!dataset_value_type = count\n{subsets}^DATASET = GDS1\n"
        "#GSM1 = Value for GSM1: first\n!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\tGene ID\n"
        "1_at\tA\t1\t2\t3\t780\n2_at\tB\t4\t5\t6\t\n!dataset_table_end\n"
    )
    assert (cells(table), table.kind) == ({"GSM1": [1, 4], "GSM2": [2, 5], "GSM3": [3, 6]}, "measurements")
    assert (table.metadata.state.tolist(), table.metadata.title["GSM1"]) == (["well", "ill", "well"], "first")


@pytest.mark.parametrize("again", ["", "label\tGroup\tnumOtus\tOtu1\tOtu2\n"])
def test_mothur_cutoffs(read, again):
    text = "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\t\nunique\t01\t3\t1\t2\t3\t\nunique\t02\t3\t4\t5\t6\t\n"
    text += again + "0.03\t01\t2\t3\t3\t\n0.03\t02\t2\t9\t6\t\n"
    assert cells(read(text, format="mothur:unique")) == {"01": [1, 2, 3], "02": [4, 5, 6]}
    assert cells(read(text, format="mothur:0.03")) == {"01": [3, 3], "02": [9, 6]}
    for format in None, "mothur:0.05":
        with pytest.raises(InputError, match=r"'unique', '0\.03'. Choose one, as in --format mothur:0\.03"):
            read(text, format=format)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_htseq_counters_at_the_end_of_a_long_file(read, pack):
    genes = "".join(f"ENSG{n:011}\t{n}\t2\t7\n" for n in range(20_000))
    table = read(pack(f"gene\ta\tb\tc\n{genes}__no_feature\t9\t9\t9\n".encode()))
    assert (table.labels, len(table.features)) == (list("abc"), 20_000)


def test_htseq_variants(read):
    table = read("g1\t5\t3\t9\ng2\t1\t2\t4\n__no_feature\t9\t9\t9\n")
    assert (table.features, table.dense.tolist()) == (["g1", "g2"], [[5, 1], [3, 2], [9, 4]])
    assert read("id a b\n__no_feature 9 9\ng1 5 3\n").features == ["g1"]
    assert read("id\t7\t3\ng1\t5\t3\nno_feature\t9\t9\ntoo_low_aQual\t0\t0\n").features == ["g1"]
    assert cells(read("id,g1,g2,__no_feature\na,1,2,9\nb,3,4,9\n")) == {"a": [1, 2], "b": [3, 4]}


def test_featurecounts(read):
    text = '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "x.gtf"\n'
    text += "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam\tc.bam\n"
    text += "101\t1;1\t1;50\t20;90\t+;+\t61\t3\t4\t5\n102\t2\t7\t99\t-\t93\t6\t7\t8\n"
    for objects in None, "columns":
        table = read(text, objects)
        assert (cells(table), table.kind) == ({"a.bam": [3, 6], "b.bam": [4, 7], "c.bam": [5, 8]}, "counts")
    assert read(text, "rows").metadata.Length.tolist() == [61, 93]
    for given in "c.bam", ["c.bam"], "last 1", 1:
        assert read(text, metadata_columns=given).labels == ["a.bam", "b.bam"]
    assert read(text.replace("\t8\n", "\t8.5\n")).kind == "measurements"


def heights(name, **options):
    return bootstrap(read_table(FIELD / name), resample="row", nboot=10, seed=1, support=False, **options).linkage[:, 2]


@pytest.mark.filterwarnings("ignore::pvboot.errors.PvbootWarning")
def test_heights_from_the_field():
    np.testing.assert_allclose(heights("nested_ranks.tsv", distance="bray-curtis"), [0.42, 0.44, 0.62])
    found = heights("ranked_frequencies.txt", distance="delta", mfw=3)
    np.testing.assert_allclose(found, [0.732137, 0.786510, 1.454918], atol=5e-7)


def test_metaphlan_ranks(read):
    assert cells(read_table(FIELD / "nested_ranks.tsv", format="metaphlan:phylum"))["C"] == [38.5, 19.5, 42]
    with pytest.raises(InputError, match="no line is of the rank genus"):
        read_table(FIELD / "nested_ranks.tsv", format="metaphlan:genus")
    body = "UNKNOWN\t-1\t10\t20\nk__K\t2\t90\t80\nk__K|s__a\t2|5\t90\t80\nk__K|s__a|t__SGB1\t2|5|\t90\t80\n"
    table = read(f"#mpa_v30\nclade_name\tNCBI_tax_id\ta\tb\n{body}")
    assert (cells(table), table.features) == ({"a": [90], "b": [80]}, ["k__K|s__a"])
    assert "'UNKNOWN'" in table.notes[-1]
    second = "ID\ta\tb\n#SampleID\tMetaphlan2_Analysis\tMetaphlan2_Analysis\nk__K\t100\t100\nk__K|g__g\t70\t60\n"
    assert cells(read(second)) == {"a": [70], "b": [60]}


def test_one_sample_is_not_a_table(read):
    with pytest.raises(InputError, match="merge_metaphlan_tables"):
        read("#SampleID\tx\n#clade_name\tNCBI_tax_id\trelative_abundance\nk__K\t2\t100\nk__K|p__P\t2|3\t100\n")
    with pytest.raises(InputError, match="combine_bracken_outputs"):
        read("name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\tnew_est_reads\nx\t1\tS\t1\t2\t3\n")


def test_qiime2_types_are_no_sample(read, tmp_path):
    text = "sample-id\tplot\tph\tdepth\n#q2:types\tcategorical\tnumeric\tnumeric\na\t1\t7\t2\n# moved\nb\t2\t6\t3\n"
    table = read(text)
    assert (cells(table), table.metadata["plot"].tolist()) == ({"a": [7, 2], "b": [6, 3]}, [1, 2])


def test_qiime2_types_in_a_metadata_file(tmp_path):
    from pvboot.data.reading import read_metadata

    (tmp_path / "m.tsv").write_text("sample-id\tsite\tph\n#q2:types\tcategorical\tnumeric\na\tgut\t7\nb\tskin\t6\n")
    assert read_metadata(tmp_path / "m.tsv", ["a", "b"]).to_dict() == {
        "site": {"a": "gut", "b": "skin"},
        "ph": {"a": 7, "b": 6},
    }


@pytest.mark.parametrize("form", ["json", "dense", "hdf5", "tsv"])
def test_biom(read, tmp_path, form):
    biom, h5py = need_module("biom"), need_module("h5py")
    taxa = [{"taxonomy": ["k__K", "p__P"]}, {"taxonomy": ["k__K", "p__Q"]}]
    counts = [[1, 0, 3], [4, 5, 0]]
    made = biom.Table(np.array(counts), ["10", "7"], ["30", "4", "12"], taxa, [{"site": site} for site in "xxy"])
    with h5py.File(tmp_path / "made", "w") as file:
        made.to_hdf5(file, "test")
    content = {
        "json": made.to_json("test"),
        "dense": json.dumps(json.loads(made.to_json("test")) | {"matrix_type": "dense", "data": counts}),
        "hdf5": (tmp_path / "made").read_bytes(),
        "tsv": made.to_tsv(header_key="taxonomy", header_value="taxonomy", metadata_formatter="; ".join),
    }[form]
    table = read(content)
    assert (cells(table), table.features) == ({"30": [1, 4], "4": [0, 5], "12": [3, 0]}, ["10", "7"])
    assert table.kind == "counts"
    assert read(content, "rows").metadata.taxonomy.tolist() == ["k__K; p__P", "k__K; p__Q"]
    if form != "tsv":
        assert table.metadata.site.tolist() == ["x", "x", "y"]
        with pytest.raises(InputError, match="damaged"):
            read(content[: len(content) // 2], name="cut.biom")


def test_h5ad(read, tmp_path):
    anndata = need_module("anndata")
    counts = np.array([[1, 0], [4, 5], [0, 9]])
    cell_types = pd.DataFrame({"type": pd.Categorical(["T", "T", "B"])}, list("abc"))
    made = anndata.AnnData(counts / 2, cell_types, pd.DataFrame(index=["g", "h"]))
    made.layers["counts"] = sparse.csc_matrix(counts)
    made.raw = made
    with anndata.settings.override(allow_write_nullable_strings=True):
        made[:, ["h"]].copy().write_h5ad(tmp_path / "made.h5ad")
    content = (tmp_path / "made.h5ad").read_bytes()
    table = read(content)
    assert (cells(table), table.kind) == ({"a": [0], "b": [2.5], "c": [4.5]}, "measurements")
    assert table.metadata.type.tolist() == ["T", "T", "B"]
    layer = read(content, "columns", format="h5ad:counts")
    assert (cells(layer), layer.kind) == ({"h": [0, 5, 9]}, "counts")
    assert read(content, format="h5ad:raw").features == ["g", "h"]
    with pytest.raises(InputError, match="can take 'X', 'raw', 'counts'"):
        read(content, format="h5ad:spliced")
    with pytest.raises(InputError, match="damaged"):
        read(content[:2000], name="cut.h5ad")


@pytest.mark.parametrize(("module", "extra"), [("biom", "biom"), ("anndata", "h5ad")])
def test_a_missing_library_is_named(read, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"pip install 'pvboot\[{extra}\]'"):
        read(b"\x89HDF\r\n\x1a\n", name=f"x.{extra}")


@pytest.mark.filterwarnings("ignore:.*set aside 'Total', 'Average'")
@pytest.mark.parametrize(
    ("name", "objects", "format", "kind", "shape"),
    [
        ("exports/lexos_2018_margins.csv", "columns", "lexos", "counts", (4, 4)),
        ("exports/lexos_documents_in_columns.csv", "columns", "lexos", "counts", (4, 4)),
        ("exports/lexos_documents_in_rows.csv", "rows", "lexos", "counts", (4, 11)),
        ("exports/qiime_otu_table.txt.gz", "columns", "biom-tsv", "counts", (28, 500)),
        ("exports/stylo_table_with_frequencies.txt", "columns", "stylo", "measurements", (13, 5000)),
        ("thesis/danile-azarius.txt", "columns", "divitext", "counts", (11, 1990)),
    ],
)
def test_real_exports(read, name, objects, format, kind, shape):
    content = reference(name).read_bytes()
    table = read(content)
    assert (format_of(table), table.kind, table.shape, table.ranked) == (format, kind, shape, format == "stylo")
    for other in read(content, objects), read(content, objects, format="table"):
        pd.testing.assert_frame_equal(table.to_frame(), other.to_frame())


def test_divitext(words):
    table = read_table(MADE / "words_divitext.tsv")
    assert (table.kind, cells(table)) == ("counts", cells(words))


@pytest.mark.filterwarnings("ignore::pvboot.errors.PvbootWarning")
@pytest.mark.parametrize(
    "text",
    [
        '"a" "b" "c"\n"x" 0.5 0.4 0.3\n"y" 0.3 0.3 0.3\n"z" 0.2 0.3 0.4\n',  # alleles, from R
        '"a" "b" "c"\n"x" 1.5 1.4 1.3\n"y" 4.3 4.3 4.3\n"z" 2.2 2.3 2.4\n',
        '"a" "b" "c"\n"x" 9 8 7\n"y" 6 5 4\n"z" 3 2 1\n',
        "pupil,Total,Average,maths,art\nx,3,1.5,1,2\ny,7,3.5,3,4\nz,4,2,2,2\n",
        ",Total,Average,height,age\nx,30,1.5,1,2\ny,70,3.5,3,4\nz,40,2,2,2\n",
        "label,Group,number,size\nx,1,2,3\ny,4,5,6\nz,7,8,9\n",
        "name,a_num,a_frac\nx,1,0.5\ny,4,0.5\nz,7,0.5\n",
        "taxon,a,b\nk__K|s__a,1,2\nk__K|s__b,3,4\nk__K|s__c,5,6\n",
        "key,ambiguous,not_aligned\nx,1,2\ny,3,4\nz,5,7\n",
        "#1.2 litres each\nid,a,b\nx,1,2\ny,3,4\nz,5,7\n",
    ],
)
def test_an_ordinary_table_is_left_alone(read, text):
    table = read(text, name="frequencies.txt")
    assert (format_of(table), table.kind, len(table.labels)) == (None, None, 3)


def test_a_pipe_loses_nothing_to_recognition(tmp_path, words):
    os.mkfifo(tmp_path / "pipe")
    content = (MADE / "words.tsv").read_bytes()
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[content], daemon=True).start()
    assert cells(read_table(tmp_path / "pipe")) == cells(words)


def test_options_that_cannot_apply():
    with pytest.raises(InputError, match="leave out metadata_columns="):
        read_table(FIELD / "annotated.gct", metadata_columns="S1")
    with pytest.raises(InputError, match="takes no option"):
        read_table(FIELD / "annotated.gct", format="gct:2")
    with pytest.raises(InputError, match="Did you mean 'metaphlan'"):
        read_table(FIELD / "annotated.gct", format="MetaPhlAn")


def test_from_the_command_line(tmp_path):
    done = cli("run", FIELD / "htseq_merged.tsv", "--nboot", 20, "-o", tmp_path / "out")
    assert "read as htseq" in done.stderr + done.stdout
    result = load(tmp_path / "out" / "result.pvboot")
    assert {frozenset(result.members(edge)) for edge in (1, 2)} == {
        frozenset(["ctl1", "ctl2"]),
        frozenset(["trt1", "trt2"]),
    }


def test_the_flags_reach_the_reader(tmp_path):
    (tmp_path / "t").write_bytes("1 2 юг\n5 3 север\n9 1 запад\n".encode("cp1251"))
    flags = "--encoding", "cp1251", "--delimiter", "space", "--no-header", "--nboot", 10, "-o", tmp_path / "out"
    cli("run", tmp_path / "t", "--names", 3, *flags)
    assert "север" in (tmp_path / "out" / "tree.nwk").read_text()
    assert "not both" in cli("run", tmp_path / "t", "--names", 3, "--no-names", *flags, ok=False).stderr
