import copy
import dataclasses
import doctest
import itertools
import multiprocessing
import os
import pickle
import random
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
import pytest

import nqueens as nq

ROOT = Path(__file__).parents[2]


def oracle(board):
    def is_right(rows):
        queens = {*enumerate(rows, 1)}
        diagonals = {c + r for c, r in queens}, {c - r for c, r in queens}
        return (
            all(len(used) == board.n for used in diagonals)
            and queens >= {*board.queens}
            and queens.isdisjoint(board.blocked)
        )

    return [[*rows] for rows in itertools.permutations(range(1, board.n + 1)) if is_right(rows)]


def test_each_call_agrees_with_the_oracle():
    dice = random.Random(1)
    for n in dice.choices(range(1, 8), k=80):
        squares = [(dice.randint(1, n), dice.randint(1, n)) for _ in range(3)]
        board = nq.Board(n, squares[: dice.randint(0, 2)], squares[dice.randint(2, 3) :])
        expected = oracle(board)
        assert nq.solve(board) == nq.solve(board, timeout=60) == next(iter(expected), None)
        assert (nq.count(board), [*nq.completions(board)]) == (len(expected), expected)
        assert nq.explain(board).status == ("solved" if expected else "unsolvable")
        assert bool(nq.score(board, "No Solution")) == (not expected)
        assert all(
            nq.score(board, form)
            for rows in expected
            for form in (rows, np.array(rows) - 1, {*enumerate(rows, 1)})
        )
    assert len([*nq.completions(8, fundamental=True)]) == 12
    assert len({tuple(rows) for rows in nq.completions(500, limit=3)}) == 3


@pytest.mark.parametrize(
    "module", ["nqueens", "nqueens._board", "nqueens._solving", "nqueens._reasons", "nqueens._sources"]
)
def test_docstrings_are_true(module, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = doctest.testmod(sys.modules[module], extraglobs=vars(nq) | {"tempfile": tempfile})
    assert result.failed == 0
    assert result.attempted > 0 or module == "nqueens._board"


def test_the_manual_is_true():
    result = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert (result.failed, result.attempted > 3) == (0, True)


def test_a_board_is_a_value():
    board = nq.Board(8, iter([(6, 3), [4, 4], np.array([4, 4])]), {(1, 1)})
    assert (
        pickle.loads(pickle.dumps(board))
        == copy.deepcopy(board)
        == eval(repr(board), vars(nq))
        != nq.Board(8)
    )
    assert len({board, nq.Board(8, board.queens, board.blocked)}) == 1
    with pytest.raises(AttributeError):
        board.n = 9
    for drawn in board, nq.explain(board), nq.explain(5):
        assert ET.fromstring(drawn._repr_svg_()).tag.endswith("svg")
    assert str(nq.explain(board)).startswith("Size 8 has no solution.")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: nq.solve(0), "at least 1"),
        (lambda: nq.solve(-1), "-1"),
        (lambda: nq.solve(10**30), "10,000,000"),
        (lambda: nq.solve(4.0), "whole number"),
        (lambda: nq.solve(4, [(0, 1)]), "count from 1"),
        (lambda: nq.solve(4, [1, 2]), "column, row"),
        (lambda: nq.solve(4, [(1, 2, 3)]), "column, row"),
        (lambda: nq.solve(4, 5), "list of squares"),
        (lambda: nq.solve(nq.Board(4), [(1, 2)]), "not both"),
        (lambda: nq.solve(4, timeout=float("nan")), "seconds"),
        (lambda: nq.solve(4, timeout="1"), "seconds"),
        (lambda: nq.solve(4, threads=0), "threads"),
        (lambda: nq.count(40), "32"),
        (lambda: nq.count(4, limit=-1), "limit"),
        (lambda: nq.completions(4, [(1, 2)], fundamental=True), "empty|no given"),
        (lambda: nq.prove(5000), "4,000,000"),
        (lambda: nq.generate(size=(9, 8)), "least"),
        (lambda: [*nq.generate(size=4, givens=1, distinct=True)], "only 3 distinct"),
        (lambda: nq.solve_batch([1, 2]), "shape"),
        (lambda: nq.solve_batch([[1.0]]), "integers"),
        (lambda: nq.solve_batch(np.zeros((2, 0), int)), "at least 1"),
        (lambda: nq.solve_batch([[0] * 4] * 2000 + [[-1, 0, 0, 0]]), "board 2000"),
        (lambda: nq.solve_batch([[2**32 + 1]]), "board 0"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_odd_answers_get_a_verdict():
    answers = [None, float("nan"), "\ud800", b"2413", 2413, object(), {"rows": [2, 4, 1, 3]}, range(1, 5)]
    assert "".join(nq.score(4, answer).verdict[0] for answer in answers) == "mmgrrgrw"


LONG_CALLS = [
    lambda **limits: nq.count(24, **limits),
    lambda **limits: nq.solve(126, first=True, **limits),
    lambda **limits: next(nq.completions(126, first=True, **limits)),
    lambda **limits: nq.prove(126, first=True, **limits),
    lambda **limits: nq.solve_batch(np.zeros((99, 126), int), first=True, **limits),
]


@pytest.mark.parametrize("call", LONG_CALLS)
def test_a_long_call_obeys_a_timeout_and_ctrl_c(call):
    with pytest.raises(TimeoutError):
        call(timeout=0.01)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can run only if the call releases the GIL.
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert nq.count(9) == 352


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_it_works_in_other_processes(method):
    expected = [nq.count(n) for n in (15, 8, 14)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(nq.count, [15, nq.Board(8), 14]).get(120) == expected
        assert pool.apply_async(nq.solve_batch, [[[0]]]).get(120).tolist() == [[1]]


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_a_batch_takes_any_type_and_layout(kind):
    dice = np.random.default_rng(1)
    givens = (dice.integers(1, 10, (3000, 9)) * (dice.random((3000, 9)) < 0.2)).astype(kind)
    expected = np.array(
        [nq.solve(9, [(c, r) for c, r in enumerate(rows, 1) if r]) or [0] * 9 for rows in givens]
    )
    unaligned = np.frombuffer(b" " + givens.tobytes(), kind, offset=1).reshape(givens.shape)
    for array in givens, np.asfortranarray(givens), unaligned:
        assert np.array_equal(nq.solve_batch(array), expected)
    assert np.array_equal(nq.solve_batch(givens[::-3], threads=3), expected[::-3])
    assert nq.solve_batch(givens[:0]).shape == (0, 9)
    assert nq.score(300, nq.solve_batch(np.zeros((1, 300), kind))[0])


def test_files_are_read_and_written(tmp_path):
    path = tmp_path / "boards"
    path.write_text("Title\n4 0 1\n")
    with (
        pytest.warns(UserWarning, match="heading"),
        pytest.raises(ValueError, match=r"boards:2:3: column.*`zero_based=True`"),
    ):
        [*nq.read(path)]
    path.write_text("1 -1 -1 -1")
    assert [*nq.read(path, format="rows", zero_based=True)] == [nq.Board(4, [(1, 2)])]
    with pytest.raises(FileNotFoundError):
        nq.read(tmp_path / "absent")
    assert nq.prove(4, output=tmp_path / "a").model is None
    assert ">= 1" in nq.prove(3, output=tmp_path / "b.1").model.read_text()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["b.1.opb", "b.1.pbp", "boards"]
    with pytest.warns(UserWarning, match="parts of solutions"):
        assert len([*nq.generate(size=300, givens=300, boards=2, seed=1)]) == 2


def test_an_explanation_has_the_fields_of_the_json_and_is_printed_without_solving(monkeypatch):
    why = nq.explain(4, [(1, 1), (2, 3)])
    assert why.proof == {"kind": "weights", "columns": {"3": 1}, "rows": {}, "sums": {}, "differences": {}}
    assert nq.explain(4, [(1, 1), (2, 2)]).proof == {"kind": "attack", "queens": [(1, 1), (2, 2)]}
    assert nq.explain(nq.Board(1, [(1, 1)], [(1, 1)])).proof["blocked"] is True
    assert nq.explain(4, [(1, 2)]).viable == [(2, 4), (3, 1), (4, 3)]
    assert str(dataclasses.replace(why)) == str(why)
    monkeypatch.delattr("nqueens._native.explain")
    assert str(pickle.loads(pickle.dumps(why))).startswith("Size 4 has no solution.\nColumn 3")


def test_reading_a_pipe_obeys_ctrl_c():
    source, sink = os.pipe()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(nq.read(f"/dev/fd/{source}"))
    os.close(source)
    os.close(sink)


def test_a_board_reads_back_from_its_text():
    board, holed = nq.Board(9, [(1, 2), (9, 5)]), nq.Board(5, [(1, 2)], [(3, 3)])
    for form in "lines", "rows", "grid", "json", "fen":
        assert nq.Board.parse(board.to_text(form), format=form) == board
    assert nq.Board.parse(holed.to_json()) == nq.Board.parse(holed.to_text("grid")) == holed
    with pytest.warns(UserWarning, match="unknown keys"):
        assert nq.Board.parse('{"n": 4, "level": 1}', other_keys="ignore") == nq.Board(4)
    for call, cause in [
        (holed.to_text, "blocked squares"),
        (lambda: nq.Board.parse("4\n5"), "found 2"),
        (lambda: nq.Board.parse('{"n": 4, "level": 1}'), "other_keys='ignore'"),
        (lambda: nq.pass_at(3, [True]), "needs 3 answers"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_a_reply_is_scored():
    reply = {"output": {"text": "<think>1234</think>Final answer: (2, 4), (3, 1), (4, 3)"}}
    options = {"queens": [(1, 2)], "extract": True, "answer_key": "/output/text"}
    assert "add_givens" in nq.score(4, reply, **options).reason
    assert nq.score(4, reply, add_givens=True, **options)
    assert nq.score(4, [1, 2, 3, 4]).attacks == 6


def test_only_a_batch_needs_numpy():
    code = (
        "import sys; sys.modules['numpy'] = None; import nqueens; print(nqueens.count(6), nqueens.solve(1))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "4 [1]\n"


def test_the_example():
    puzzles = runpy.run_path(str(ROOT / "examples/puzzles.py"))["puzzles"]
    assert puzzles["board"].nunique() == 10_000
    assert puzzles["verdict"].value_counts().to_dict() == {
        "right": 5001,
        "wrong": 1667,
        "garbled": 1666,
        "missing": 1666,
    }


def test_draws_estimates_and_squares():
    assert nq.sample(8, [(4, 4), (6, 3)]) == []
    with pytest.warns(UserWarning, match="approximately"):
        (rows,) = nq.sample(60, [(1, 5)], seed=1)
    assert nq.score(60, str(rows), queens=[(1, 5)]).verdict == "right"
    found = nq.estimate(30, error=1e-5, timeout=1)
    assert not found.finished
    assert abs(found.log10 - 20.53) < 0.3
    assert nq.estimate(4, squares=True).squares[0] == [0, 0.5, 0.5, 0]
    with pytest.raises(ValueError, match="10,000"):
        nq.estimate(10_001)
    with pytest.raises(ValueError, match="columns"):
        nq.heat_map(8, [[1]])
    puzzles = nq.generate(size=9, unique=True, even=True, difficulty=(20, 40), boards=5, seed=1)
    assert all(20 <= puzzle.difficulty <= 40 for puzzle in puzzles)
