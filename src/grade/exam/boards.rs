//! The secret boards. Each kind targets one mistake, and is redrawn until it would expose that mistake.

use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::board::{Answer, Board, Square};
use crate::generate::plain;
use crate::solve::Solver;

const BOARDS: usize = 50;
/// The largest size in the assignment.
const LARGEST: u32 = 11;

struct Setter {
    rng: Xoshiro256PlusPlus,
    solver: Solver,
    boards: Vec<Board>,
}

fn board(size: u32, givens: Vec<Square>) -> Board {
    Board::new(size).expect("the sizes are small").with_givens(givens)
}

impl Setter {
    /// Adds a new board with `givens` random givens, unsorted, that passes `test`.
    fn add(
        &mut self,
        sizes: RangeInclusive<u32>,
        givens: usize,
        solvable: bool,
        test: impl Fn(&Board) -> bool,
    ) {
        loop {
            let size = self.rng.random_range(sizes.clone());
            let mut square = || Square::new(self.rng.random_range(1..=size), self.rng.random_range(1..=size));
            let board = board(size, (0..givens).map(|_| square()).collect());
            let is_new =
                || self.boards.iter().all(|other| (other.size(), other.queens()) != (size, board.queens()));
            if board.queens().len() == givens
                && test(&board)
                && is_new()
                && (self.solver.solve(&board) != Answer::NoSolution) == solvable
            {
                return self.boards.push(board);
            }
        }
    }

    /// A random solution, with its queens shuffled.
    fn solution(&mut self, size: u32) -> Vec<Square> {
        let mut all: Vec<_> = self.solver.completions(&board(size, Vec::new())).flatten().collect();
        let mut queens: Vec<Square> =
            all.swap_remove(self.rng.random_range(0..all.len() as u32) as usize).queens().collect();
        queens.shuffle(&mut self.rng);
        queens
    }

    fn one_queen(&mut self) {
        let in_column_1 = |board: &Board| board.givens()[0].column == 1;
        for (size, solvable) in [(1, true), (2, false), (3, false), (4, false), (6, false)] {
            self.add(size..=size, 1, solvable, in_column_1);
        }
        // No answer fits both boards of one size, nor one of them and its transpose.
        for sizes in [4..=6, 8..=8, 8..=8, 9..=10, LARGEST..=LARGEST] {
            self.add(sizes, 1, true, |board| in_column_1(board) && board.givens()[0].row > 1);
        }
        for (is_right, is_top) in [(false, false), (false, true), (true, false), (true, true)] {
            let corner = |size| Square::new(if is_right { size } else { 1 }, if is_top { size } else { 1 });
            self.add(7..=LARGEST, 1, true, |board| board.givens()[0] == corner(board.size()));
        }
        for (sizes, solvable) in [
            (2..=3, false),
            (4..=6, false),
            (5..=7, true),
            (8..=10, true),
            (8..=10, true),
            (LARGEST..=LARGEST, true),
        ] {
            self.add(sizes, 1, solvable, |board| !in_column_1(board));
        }
    }

    /// Adds boards whose givens attack each other. The empty columns can still be filled, directly or after one given
    /// has overwritten the other, so only a program that checks the givens finds the fault.
    fn attacking(&mut self) {
        let directions: [fn(Square) -> i64; 4] =
            [|queen| queen.column.into(), |queen| queen.row.into(), Square::sum, Square::difference];
        for line in directions {
            for givens in [2, 3] {
                self.add(7..=10, givens, false, |board| {
                    let queens = board.givens();
                    let without =
                        |place: usize| board.with_givens([&queens[..place], &queens[place + 1..]].concat());
                    let fills = |board: &Board| plain::search(board).is_some_and(|(_, is_filled)| is_filled);
                    line(queens[0]) == line(queens[givens - 1])
                        && [0, givens - 1].map(without).iter().all(|rest| rest.check().is_ok() && fills(rest))
                        && (fills(board) || queens[0].column == queens[givens - 1].column)
                });
            }
        }
    }

    fn many_queens(&mut self) {
        let size = self.rng.random_range(6..=9);
        let mut queens = self.solution(size);
        self.boards.push(board(size, queens.clone()));
        self.boards.push(board(size, queens[1..].to_vec()));
        while board(size, queens.clone()).check().is_ok() {
            let other = self.rng.random_range(1..size) as usize;
            (queens[0].row, queens[other].row) = (queens[other].row, queens[0].row);
        }
        self.boards.push(board(size, queens));
        for (sizes, givens) in
            [(6..=8, 2), (8..=10, 2), (8..=10, 3), (LARGEST..=LARGEST, 3), (LARGEST..=LARGEST, 4)]
        {
            self.add(sizes, givens, false, |board| board.check().is_ok());
        }
        self.add(LARGEST..=LARGEST, 2, true, |board| {
            board.givens().iter().all(|given| given.column >= LARGEST - 1)
        });
        while self.boards.len() < BOARDS {
            self.add(7..=LARGEST, 2 + self.boards.len() % 3, true, |_| true);
        }
    }
}

pub(super) fn fifty(seed: u64) -> Vec<Board> {
    let mut setter =
        Setter { rng: Xoshiro256PlusPlus::seed_from_u64(seed), solver: Solver::new(), boards: Vec::new() };
    setter.one_queen();
    setter.attacking();
    setter.many_queens();
    setter.boards.shuffle(&mut setter.rng);
    setter.boards
}
