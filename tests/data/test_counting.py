import gzip
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings, strategies
from scipy import sparse

import pvboot
from helpers import cli, reference
from pvboot import InputError, count_fasta, count_text
from pvboot.cli.count import count
from pvboot.data.counting.words import Lexicon, split_words
from pvboot.errors import PvbootWarning


def tallies(table):
    return {label: Counter(row[row > 0].to_dict()) for label, row in table.to_frame().iterrows()}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def test_words(write):
    path = write("a.txt", "Þæt wæs gōd cyning! þæt, &thorn;&aelig;t ⁊ ÐA—go\u0304d; it’s 'it's' NA".encode("utf-16"))
    expected = {"þæt": 3, "wæs": 1, "gōd": 2, "cyning": 1, "⁊": 1, "ða": 1, "it's": 2, "na": 1}
    assert tallies(count_text(path)) == {"a": expected}
    assert tallies(count_text(path, fold_case=False))["a"]["Þæt"] == 1
    stopped = count_text(path, stop_words=write("stop", "ÞÆT, wæs\nna"))
    assert set(stopped.features) == set(expected) - {"þæt", "wæs", "na"}
    assert stopped.metadata.loc["a", ["start", "end"]].tolist() == [3, 11]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("it's it’s it\u02bcs it\u2018s \u2018so\u2019 \u02bctis", ["it's"] * 4 + ["so", "tis"]),
        ("ex\u00adample ex\u00ad\n  ample ex&shy;ample ex-ample", ["example"] * 3 + ["ex", "ample"]),
        ('צה״ל צה"ל "שלום" ג׳ון a"b', ["צה״ל", "צה״ל", "שלום", "ג'ון", "a", "b"]),
        ("كت\u0640\u0640اب \u0640\u0640 كتاب", ["كتاب"] * 2),
    ],
)
def test_marks_inside_words(write, text, words):
    assert split_words(text) == words
    assert tallies(count_text(write("a.txt", text)))["a"] == Counter(words)


PIECES = [
    *"aZ9 \n\t\x1c.,-_'\"<=>&;#’‘ʼ”ßİΣŉ⁊日かאל״׳\u0301\u0338\u00ad\u0640\u00a0\u200d",
    "&thorn;",
    "&#39;",
    "&shy;",
]


@settings(max_examples=300, deadline=None)
@given(strategies.lists(strategies.lists(strategies.sampled_from(PIECES)).map("".join)), strategies.booleans())
def test_the_fast_words_are_those_of_the_rule(texts, fold_case):
    lexicon = Lexicon(fold_case)
    for text in texts:
        assert [lexicon.words[number] for number in lexicon.numbered(text)] == split_words(text, fold_case)


def test_no_word_of_a_long_text_is_cut(write):
    assert tallies(count_text(write("a.txt", "Wīdsīð maðolade " * 5000)))["a"] == {"wīdsīð": 5000, "maðolade": 5000}


TEI = """<?xml version="1.0"?><!DOCTYPE TEI SYSTEM "tei.dtd"><TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><title>Header</title></teiHeader><text><body><!-- remark --><l><hi rend="big">O</hi>ne</l><l>t-
<lb break="no"/>wo<note>gloss</note> <choice><sic>tree</sic><corr>three</corr></choice><lb/><w>&thorn;e</w><w>end</w>
</l></body></text></TEI>"""
HTML = """<!DOCTYPE html><html><head><title>Header</title><style>p {color: red}</style><script>if (a < b) {}</script>
<body><!-- remark --><p class="x"><b>O</b>ne<p>t&shy;wo<br>three<table><td>&thorn;e<td>end</table>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", TEI),
        ("a.txt", TEI),
        ("a.html", HTML),
        ("a.txt", HTML.encode("utf-16")),
        ("a.txt", "<doc id=1>One two</doc><doc id=2>three þe end</doc>"),
        (
            "a.xml",
            '<?xml version="1.0" encoding="ISO-8859-1"?><r><a>One two</a><p>three þe</p>end</r>'.encode("latin1"),
        ),
    ],
    ids=range(6),
)
def test_markup_is_not_counted(write, name, content):
    assert tallies(count_text(write(name, content).parent))["a"] == Counter(["one", "two", "three", "þe", "end"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (r"{\rtf1\ansi One two}", "RTF"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        (b"PK\x03\x04\0\0", "Word"),
        ("% draft\n\\documentclass{article}", "LaTeX"),
        ('<?xml version="1.0"?><w:wordDocument xmlns:w="w"/>', "word processor"),
        ("<TEI>\n<p>One</TEI>", "not valid XML.*line 2"),
    ],
)
def test_other_formats_are_refused(write, content, message):
    with pytest.raises(InputError, match=f"a.txt.*{message}"):
        count_text(write("a.txt", content))


def test_angle_brackets_in_plain_text(write):
    assert count_text(write("a.txt", "<Hwæt> we a < b")).features == ["hwæt", "we", "a", "b"]
    with pytest.warns(PvbootWarning, match="</i>"):
        count_text(write("a.txt", "One <i>two</i>"))


@pytest.mark.parametrize("text", ["ภาษาไทยไม่มีช่องว่าง", "吾輩は猫である。名前はまだ無い。"])
def test_scripts_without_spaces_are_pointed_to_characters(write, text):
    with pytest.warns(PvbootWarning, match="--unit character"):
        count_text(write("a.txt", text))
    assert text[:2] in count_text(write("a.txt", text), unit="character", ngram=2).features


def test_text_that_a_segmenter_has_split_gets_no_warning(write):
    assert count_text(write("a.txt", "ภาษา ไทย ไม่ มี ช่อง ว่าง")).totals == 6


def test_encoding(write, tmp_path):
    text, stop = write("a.txt", "Война и мир".encode("cp1251")), write("stop", "и".encode("cp1251"))
    cli("count", "text", text, "--encoding", "cp1251", "--stop-words", stop, "-o", tmp_path / "t.npz")
    assert pvboot.read_table(tmp_path / "t.npz").features == ["война", "мир"]
    genome = write("g.fa", ">ген\nACGT".encode("cp1251"))
    assert count_fasta(genome, window=4, encoding="cp1251").metadata["record"].tolist() == ["ген"]


def test_skipped_files_are_named(write, tmp_path):
    for name in "a.txt", "a.xml", "sub/b.docx", ".hidden":
        write(name, "word")
    with pytest.warns(PvbootWarning, match=r"other files.*a\.xml', '[^']*b\.docx'$"):
        assert count_text(tmp_path).labels == ["a"]


@pytest.mark.parametrize(("kind", "name", "content"), [("text", "a.txt", "word"), ("fasta", "a.fa", ">r\nACGT")])
def test_force_spares_an_input_in_a_folder(write, tmp_path, kind, name, content):
    path = write(name, content)
    assert "is an input" in cli("count", kind, tmp_path, "-o", path, "--force", ok=False).stderr
    assert path.read_text() == content


def test_earlier_output_is_not_counted(write, tmp_path):
    for name in "abc":
        write(f"{name}.txt", f"word {name}")
    for output in "t.txt", "t.txt", "t.txt.gz", "t.npz":
        assert (
            CliRunner().invoke(count, ["text", str(tmp_path), "-o", str(tmp_path / output), "--force"]).exit_code == 0
        )
    for files in tmp_path, sorted(tmp_path.iterdir()):
        assert tallies(count_text(files)) == {name: {"word": 1, name: 1} for name in "abc"}


@pytest.fixture
def texts(write):
    return [write("1984.txt", "a a a b b c NA"), write("007.txt", "a b b total e"), write("-x.txt", "a c c 12")]


@pytest.mark.parametrize("name", ["t.tsv", "t.tsv.gz", "t.npz"])
def test_what_is_written_is_read(texts, tmp_path, name):
    cli("count", "text", *texts, "-o", tmp_path / name)
    table, expected = pvboot.read_table(tmp_path / name), count_text(texts)
    assert table.kind == expected.kind == "counts"
    pd.testing.assert_frame_equal(table.to_frame(), expected.to_frame())
    pd.testing.assert_frame_equal(table.metadata, expected.metadata)


def test_the_sparse_file_opens_in_scipy_and_reports_damage(texts, tmp_path):
    path = tmp_path / "t.npz"
    CliRunner().invoke(count, ["text", *map(str, texts), "-o", str(path)])
    assert sparse.load_npz(path).toarray()[:, :3].tolist() == [[3, 2, 1], [1, 2, 0], [1, 0, 2]]
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        pvboot.read_table(path)


def test_a_vocabulary_cut_keeps_the_lengths(texts):
    table = count_text(texts, max_features=2)
    assert table.features == ["a", "b", "(all the rest)"]
    assert table.dense.tolist() == [[3, 2, 2], [1, 2, 2], [1, 0, 3]]
    assert "(all the rest)" not in count_text(texts, max_features=7).features


@pytest.mark.parametrize(("resample", "mfw"), [("intra-chunk", None), ("intra-chunk", 2), ("row", None)])
@pytest.mark.filterwarnings("ignore::pvboot.errors.PvbootWarning")
def test_distances_after_a_cut_are_of_shares_of_the_true_lengths(texts, resample, mfw):
    table = count_text(texts, max_features=2)
    result = pvboot.bootstrap(table, mfw=mfw, resample=resample, linkage="single", nboot=5, seed=1, support=False)
    shares = np.array([[3 / 7, 2 / 7], [1 / 5, 2 / 5], [1 / 4, 0]])
    np.testing.assert_allclose(result.linkage[:, 2], np.linalg.norm(shares[0] - shares[1:], axis=1))


def test_no_text_file_is_written_past_the_limit(texts, write, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["pvboot.cli.count"], "TEXT_CELLS", 6)
    with pytest.warns(PvbootWarning, match="2 commonest.*npz"):
        CliRunner().invoke(count, ["text", *map(str, texts), "-o", str(tmp_path / "t.tsv")])
    assert pvboot.read_table(tmp_path / "t.tsv").dense.tolist() == [[3, 2, 2], [1, 2, 2], [1, 0, 3]]
    genome = write("g.fa", ">r\n" + "ACGT" * 3)
    refused = CliRunner().invoke(count, ["fasta", str(genome), "--window", "4", "-o", str(tmp_path / "k.tsv")])
    assert "npz" in str(refused.exception)
    assert not (tmp_path / "k.tsv").exists()


def test_a_window_that_is_mostly_n_is_dropped(write):
    windows = ["ACGTACGTAC", "ACGTNNNNNN", "ACGTANNNNN", "nnnnnnnnnn"]
    table = count_fasta(write("g.fa", ">r\n" + "".join(windows)), k=2, window=10)
    assert table.labels == ["g_1", "g_3"]
    assert table.kind == "counts"
    assert "'g_2', 'g_4'" in table.notes[0]


def test_ngrams(write):
    path = write("a.txt", "to be, to be")
    assert tallies(count_text(path, ngram=2))["a"] == {"to be": 2, "be to": 1}
    assert tallies(count_text(path, unit="character", ngram=4))["a"] == Counter(
        "to_be_to_be"[k : k + 4] for k in range(8)
    )


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"chunk_words": 10}, [10, 14]),
        ({"chunk_words": 10, "last_proportion": 0.4}, [10, 10, 4]),
        ({"chunk_words": 10, "short_last": "keep"}, [10, 10, 4]),
        ({"chunk_words": 10, "short_last": "drop"}, [10, 10]),
        ({"chunk_words": 100}, [24]),
        ({"chunks": 5}, [4, 5, 5, 5, 5]),
    ],
)
def test_cutting(write, options, sizes):
    table = count_text(write("a.txt", "word " * 24), **options)
    assert table.totals.tolist() == sizes
    assert table.metadata["end"].tolist() == np.cumsum(sizes).tolist()


def test_from_a_folder_of_texts_to_a_tree(write, tmp_path):
    for name in "x/10.txt", "x/9.txt", "y/9.txt":
        write(name, f"the source and the start of {name} is the total")
    cli("count", "text", tmp_path, "-o", tmp_path / "t.tsv")
    table, expected = pvboot.read_table(tmp_path / "t.tsv"), count_text(tmp_path)
    assert table.labels == ["x/9", "x/10", "y/9"]
    pd.testing.assert_frame_equal(table.to_frame(), expected.to_frame())
    pd.testing.assert_frame_equal(table.metadata, expected.metadata)
    assert "--force" in cli("count", "text", tmp_path, "-o", tmp_path / "t.tsv", ok=False).stderr


@pytest.mark.parametrize(("k", "merge"), [(1, False), (3, True), (4, True)])
def test_kmers_against_a_naive_count(write, k, merge):
    rng = np.random.default_rng(k)
    records = ["".join(rng.choice(list("ACGTacgtNR"), size, p=[0.12] * 8 + [0.02] * 2)) for size in (250, 30, 137)]
    text = "".join(
        f">r{n} x>y\r\n" + "\r\n".join(r[at : at + 60] for at in range(0, len(r), 60)) + "\r\n"
        for n, r in enumerate(records)
    )
    table = count_fasta(
        write("g.fa.gz", gzip.compress(text.encode())), k=k, window=100, merge_strands=merge, short_last="keep"
    )
    expected = []
    for window in (record.upper()[at : at + 100] for record in records for at in range(0, len(record), 100)):
        kmers = [kmer for at in range(len(window) - k + 1) if set(kmer := window[at : at + k]) <= set("ACGT")]
        expected.append(
            Counter(min(m, m.translate(str.maketrans("ACGT", "TGCA"))[::-1]) if merge else m for m in kmers)
        )
    assert list(tallies(table).values()) == expected
    assert table.metadata.loc["g_6"].tolist() == ["g", "r2", 6, 101, 137]
    assert table.shape[1] == {1: 4, 3: 32, 4: 136}[k]


@pytest.mark.parametrize(
    ("content", "message"),
    [("ACGT", "not FASTA"), (">p\nACG\nMKEL", "line 3, column 3: 'E' is not a base"), (">s\nACGT", "shorter --window")],
)
def test_bad_fasta(write, content, message):
    with pytest.raises(InputError, match=message):
        count_fasta(write("g.fa", content))


def test_five_genomes_in_two_commands(tmp_path):
    cli("count", "fasta", *sorted(reference("genomes").iterdir()), "-o", tmp_path / "t.tsv")
    cli("run", tmp_path / "t.tsv", "-o", tmp_path / "out", "--nboot", 5)
    result = pvboot.load(tmp_path / "out")
    sources = result.metadata["source"].to_numpy()
    assert len(set(sources)) == 5
    cherries = result.linkage[result.linkage[:, 3] == 2, :2].astype(int)
    assert (sources[cherries[:, 0]] == sources[cherries[:, 1]]).mean() > 0.95
