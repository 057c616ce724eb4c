"""The products of every pair of objects, and when they are exact."""

from collections.abc import Iterator

import numpy as np

from pvboot.base.arrays import Array, Workspace, pair_count
from pvboot.batches import EXACT_IN_FLOAT32
from pvboot.compiled.simd import WIDTH, lane_tag
from pvboot.folding.layouts import Cells
from pvboot.metrics import Metric, Vec
from pvboot_plugins.distances.kernels import dense, products

EXACT_IN_FLOAT64 = 2**53
GRAM_ROWS = 192


class Product(Metric):
    """Σxy, in R's order of operations."""

    def term(self, x: Vec, y: Vec) -> Vec:
        return x * y


def are_exact(cells: Cells, below: int = EXACT_IN_FLOAT64) -> Array:
    """For each replicate, whether it holds counts whose products add up to less than `below`."""
    # No pair's product exceeds the largest sum of squares.
    return ((cells.moments.fractions == 0) & (cells.moments.squares < below)).all(axis=1).reshape(-1)


def of_cells(cells: Cells) -> Array:
    """Each pair's weighted product, `[group, pair, lane]`, in float32 where that is exact."""
    request, pattern, n = cells.request, cells.pattern, cells.pattern.shape[0]
    narrow = cells.values.dtype == np.float32 and are_exact(cells, EXACT_IN_FLOAT32).all()
    out = request.lanes("products", pair_count(n), np.float32 if narrow else np.float64)
    shape = (2, n + products.TILE, products.BLOCK + 1, request.width)
    blocks, lanes = request.workspace.empty("blocks", shape, out.dtype), lane_tag(request.width)
    products.sparse_products(pattern.shared_features, cells.values, cells.weights, lanes, blocks, out)
    return out


def of_rows(values: Array, out: Array, workspace: Workspace) -> Array:
    """The condensed products of any rows, rounded alike on every processor, as BLAS's are not."""
    panels = workspace.empty("panels", (dense.OBJECT_BLOCK // WIDTH, dense.FEATURE_BLOCK, WIDTH))
    out[:] = 0
    dense.add_row_products(np.ascontiguousarray(values), lane_tag(WIDTH), panels, out)
    return out


def gram_blocks(counts: Array, workspace: Workspace) -> Iterator[tuple[int, Array]]:
    """The rows' products on and above the diagonal, a few rows at a time, each block with its first row.

    Only for exact products, where the order in which BLAS sums them cannot matter.
    """
    for first in range(0, len(counts) - 1, GRAM_ROWS):
        rows = counts[first : first + GRAM_ROWS]
        block = workspace.empty("gram", (len(rows), len(counts) - first), counts.dtype)
        yield first, np.matmul(rows, counts[first:].T, out=block)
