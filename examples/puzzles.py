"""Make 10,000 distinct graded puzzles, load them into pandas, and score a column of answers in free forms."""

import sys

import pandas as pd

import nqueens

boards = [*nqueens.generate(size=(9, 12), unique=True, distinct=True, boards=10_000, seed=1)]
puzzles = pd.DataFrame({"board": boards, "difficulty": [board.difficulty for board in boards]})
puzzles["grade"] = pd.qcut(puzzles["difficulty"], 3, labels=["easy", "medium", "hard"])


def pupil(number: int, board: nqueens.Board) -> str:
    """Simulate answers: three right spellings, a mirror image, a refusal and a blank, in turn."""
    rows = nqueens.solve(board) or []
    return [
        " ".join(map(str, rows)),
        f"Answer: {[row - 1 for row in rows]}",
        ", ".join(f"{chr(ord('a') + column)}{row}" for column, row in enumerate(rows)),
        str(rows[::-1]),
        "I give up",
        "",
    ][number % 6]


puzzles["answer"] = [pupil(number, board) for number, board in enumerate(boards)]
puzzles["verdict"] = [nqueens.score(row.board, row.answer).verdict for row in puzzles.itertuples()]
sys.stdout.write(f"{pd.crosstab(puzzles['grade'], puzzles['verdict'])}\n")
