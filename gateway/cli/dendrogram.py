"""Ward's merges as a tree in text."""

from collections.abc import Sequence

from gateway.model.days import Merge

WIDTH = 48


def dendrogram(names: Sequence[str], merges: Sequence[Merge]) -> list[str]:
    """A line for each name, and a scale. Branches join further to the right the more they differ."""
    leaves = [[leaf] for leaf in range(len(names))]
    for merge in merges:
        leaves.append(leaves[merge.left] + leaves[merge.right])
    order, top = leaves[-1], merges[-1].height
    cells = [[" "] * (WIDTH + len(merges)) for _ in names]
    ends = [(order.index(leaf), -1) for leaf in range(len(names))]
    for merge in merges:
        (upper, upper_end), (lower, lower_end) = ends[merge.left], ends[merge.right]
        column = max(round(merge.height / (top or 1) * (WIDTH - 1)), upper_end + 1, lower_end + 1)
        for row, end in ((upper, upper_end), (lower, lower_end)):
            cells[row][end + 1 : column] = "─" * (column - end - 1)
        for row in range(upper + 1, lower):
            cells[row][column] = "│"
        cells[upper][column], cells[lower][column] = "┐" if merge is merges[-1] else "┬", "┘"
        ends.append((upper, column))
    width = max(map(len, names))
    lines = [f"{names[leaf]:{width}} {''.join(row)}".rstrip() for leaf, row in zip(order, cells, strict=True)]
    return [*lines, f"{'':{width}} 0{top:>{WIDTH - 1}.0f}"]
