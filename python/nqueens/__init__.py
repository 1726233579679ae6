"""Complete, list, count, explain and score N-Queens boards.

A square is (column, row), both from 1. Each function takes a Board, or a size and its givens:

>>> import nqueens
>>> nqueens.solve(4, [(1, 2)])
[2, 4, 1, 3]
>>> nqueens.count(nqueens.Board(8, blocked=[(1, 1)]))
88

Bad input raises ValueError, and a `timeout`, in seconds, TimeoutError. Long calls use all cores unless
`threads` says otherwise, release the GIL, and obey Ctrl-C.
"""

from nqueens._board import Board
from nqueens._reasons import Certificate, Explanation, Score, explain, pass_at, prove, score
from nqueens._sampling import Estimate, count_by_square, estimate, heat_map, sample
from nqueens._solving import completions, count, solve, solve_batch
from nqueens._sources import generate, read

__all__ = [
    "Board",
    "Certificate",
    "Estimate",
    "Explanation",
    "Score",
    "completions",
    "count",
    "count_by_square",
    "estimate",
    "explain",
    "generate",
    "heat_map",
    "pass_at",
    "prove",
    "read",
    "sample",
    "score",
    "solve",
    "solve_batch",
]
