import csv
import io

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo

from helpers import AWKWARD, made_up_result, need_module, need_r, random_tree, rscript
from pvboot.data.writing import write_frame


def test_biopython_reads_the_newick():
    result = made_up_result(random_tree(7), AWKWARD)
    tree = Phylo.read(io.StringIO(result.to_newick()), "newick")
    found = {frozenset(leaf.name for leaf in clade.get_terminals()): clade for clade in tree.get_nonterminals()}
    for edge, row in result.edges[:-1].iterrows():
        clade = found[frozenset(result.members(edge))]
        assert clade.confidence == (round(row.au, 4) if row.reliable else 0)
        np.testing.assert_allclose(clade.distance(clade.get_terminals()[0]), row.height)


def test_ape_reads_the_newick(tmp_path):
    need_r("ape")
    labels = [label for label in AWKWARD if "'" not in label]  # ape 5.7 cannot read Newick's doubled apostrophe
    result = made_up_result(random_tree(6), labels)
    (tmp_path / "tree.nwk").write_text(result.to_newick("bp"))
    code = """tree <- ape::read.tree("tree.nwk"); stopifnot(ape::is.ultrametric(tree))
        writeLines(c(gsub("^'|'$", "", tree$tip.label), sort(tree$node.label[-1])))"""
    supports = sorted(f"{bp:.4f}" for bp in result.edges.bp[:-1])
    assert rscript(code, tmp_path).stdout.splitlines() == [labels[leaf] for leaf in result.tree.order] + supports


SAMPLES = ["245-97_SCC", "fetal_lung", "Þe.é", "gi|123|x", "a/b#1", "007"]


def test_ordinary_names_reach_every_reader_as_they_are(tmp_path):
    need_r("ape")
    result = made_up_result(random_tree(6), SAMPLES)
    result.edges.loc[1, "reliable"] = False
    text, tips = result.to_newick(), [SAMPLES[leaf] for leaf in result.tree.order]
    supports = sorted([*result.edges["au"].where(result.edges["reliable"], 0)[:-1].round(4), 1])
    (tmp_path / "tree.nwk").write_text(text)
    code = 'tree <- ape::read.tree("tree.nwk"); writeLines(c(tree$tip.label, sort(tree$node.label)))'
    assert rscript(code, tmp_path).stdout.splitlines() == tips + [f"{value:.4f}" for value in supports]

    ete = need_module("ete3").Tree(text)
    assert ete.get_leaf_names() == tips
    assert sorted(node.support for node in ete.traverse() if not node.is_leaf()) == supports
    assert [leaf.name for leaf in Phylo.read(io.StringIO(text), "newick").get_terminals()] == tips
    skbio = need_module("skbio").TreeNode.read([text], convert_underscores=False)
    assert [leaf.name for leaf in skbio.tips()] == tips
    assert next(skbio.tips()).distance(skbio) == pytest.approx(result.linkage[-1, 2])


def test_seaborn_takes_the_linkage(result, words, pyplot):
    grid = need_module("seaborn").clustermap(words.to_frame(), row_linkage=result.linkage, col_cluster=False)
    assert grid.dendrogram_row.reordered_ind == result.tree.order.tolist()


def test_no_cell_can_become_a_formula(tmp_path):
    texts = ["=1+1", "+a", "-b", "@c", " =d", "x\t=e", "y\r=f"]
    write_frame(tmp_path / "t.tsv", pd.DataFrame({"=h": texts, "v": -1.5}, texts))
    with (tmp_path / "t.tsv").open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter="\t") for cell in row]
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-1.5"}
    assert "'=1+1" in cells
