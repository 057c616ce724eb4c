import csv
import io

import numpy as np
import pandas as pd
from Bio import Phylo

from helpers import AWKWARD, made_up_result, need_module, need_r, random_tree, rscript
from pvboot.data.writing import write_frame


def test_biopython_reads_the_newick():
    result = made_up_result(random_tree(7), AWKWARD)
    tree = Phylo.read(io.StringIO(result.to_newick()), "newick")
    found = {frozenset(leaf.name for leaf in clade.get_terminals()): clade for clade in tree.get_nonterminals()}
    for edge, row in result.edges[:-1].iterrows():
        clade = found[frozenset(result.members(edge))]
        assert clade.confidence == (round(row.au, 4) if row.reliable else None)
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
