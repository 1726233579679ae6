//! The batch path for the commonest lines, from text to text with almost no input-dependent branches.
//!
//! It is the solution index laid out for speed, with every answer written in advance. A square is one
//! byte, and picks a row of bits; a line with fewer than four givens is padded with square 0.
//!
//! ```text
//!     line "6 1 2"             solution  0 1 2 3 | end        `end` is set for every square
//!     square 0x12 = (1, 2)               1 0 0 0 | 1
//!     square 0, three times              1 1 1 1 | 1
//!     AND                                1 0 0 0 | 1          the lowest bit picks the text
//!
//!     text 0     "1 2 2 4 3 6 4 1 5 3 6 5\n" ... 24           64 bytes, the last of them the length
//!     text end   "No Solution\n" ............... 12
//! ```

use std::fmt;
use std::sync::OnceLock;

use fearless_simd::{prelude::*, u64x4};

use crate::board::{Answer, Board, Placement};
use crate::format::parse::clean::{Numbers, WINDOW};
use crate::format::{Batch, Writer};
use crate::runtime::settings::is_on;
use crate::simd::{Vector, vectorized};
use crate::solve::Solver;
use crate::solve::small::index::Index;

/// The largest size whose tables stay in cache.
const MAX_SIZE: usize = 11;
const MAX_GIVENS: usize = 4;
/// How many boards are looked up before their answers are copied.
const STINT: usize = 64;
/// Keeps the text of one call to 64 KiB.
const MOST_AT_ONCE: u64 = 1024;

/// Solutions that are tested together: all of size 10 fit in one group.
type SolutionBits = [Vector; 3];
const GROUP_BITS: usize = 768;
/// An answer's text, with its length in the last byte.
type AnswerText = [u8; 64];

struct AnswerTable {
    /// For each group and square (16 * column + row), a bit for each solution that uses it. Square 0,
    /// which stands for no given, has every bit. After the last solution comes a bit that every square
    /// has, so that a search always ends, on `No Solution` if nothing else.
    groups: Vec<[SolutionBits; 256]>,
    /// Indexed by solution, or by the count when counting.
    texts: Vec<AnswerText>,
}

/// The fast path of [`Run`](crate::batch::Run), for batch loops of your own.
///
/// It answers the commonest lines of a [`Batch`] several times faster than taking them one by one:
/// small boards with few givens, in sizes that the solver has met often. The text is the same.
///
/// ```
/// use nqueens::format::{Content, Reader, Style, Writer};
/// use nqueens::{Express, Solver};
///
/// let (mut solver, writer, mut text) = (Solver::new(), Writer::new(Style::Pairs), Vec::new());
/// let express = Express::solving(&solver, &writer);
/// let input = "4 1 2\n".repeat(1000);
/// let mut reader = Reader::new(input.as_bytes());
/// while let Some(mut batch) = reader.next_batch()? {
///     while batch.remaining() > 0 {
///         express.answer(&mut batch, &mut text);
///         if let Some(record) = batch.next_record()
///             && let Content::Board(board) = record.content
///         {
///             writer.answer(&mut text, record.line, board, &solver.solve(board));
///         }
///     }
/// }
/// assert_eq!(text, "1 2 2 4 3 1 4 3\n".repeat(1000).as_bytes());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Express {
    solver: Solver,
    writer: Writer,
    /// Set if boards are counted, not solved.
    limit: Option<u128>,
    /// By size. `None` inside if this writer's answers cannot be written in advance.
    tables: [OnceLock<Option<AnswerTable>>; MAX_SIZE + 1],
}

impl Express {
    /// Writes what [`Writer::answer`] would for [`Solver::solve`], on this solver or its clones.
    pub fn solving(solver: &Solver, writer: &Writer) -> Self {
        Self { solver: solver.clone(), writer: writer.clone(), limit: None, tables: Default::default() }
    }

    /// Writes what [`Writer::count`] would for [`Solver::count_up_to`].
    pub fn counting(solver: &Solver, writer: &Writer, limit: u128) -> Self {
        Self { limit: Some(limit), ..Self::solving(solver, writer) }
    }

    /// Takes some of the boards at the front of `batch`, perhaps none, and appends their answers.
    /// Returns how many. It stops at the first record that needs the ordinary path.
    #[inline]
    pub fn answer(&self, batch: &mut Batch, out: &mut Vec<u8>) -> u64 {
        // Checking the size first avoids parsing the lines of larger boards.
        if !is_on("express") || !matches!(batch.unparsed(), [b'1'..=b'9', b' ', ..] | [b'1', b'0' | b'1', ..])
        {
            return 0;
        }
        let mut answered = 0;
        loop {
            let (bytes, boards) =
                vectorized!(self.solver.backend, simd => self.answer_lines(simd, batch.unparsed(), out));
            batch.skip_lines(bytes, boards);
            answered += boards;
            if boards < STINT as u64 || answered >= MOST_AT_ONCE {
                return answered;
            }
        }
    }

    #[inline(always)]
    fn answer_lines<S: Simd>(&self, simd: S, text: &[u8], out: &mut Vec<u8>) -> (usize, u64) {
        // Lookup and copying are separate loops, so that no lookup waits for the length of the last answer.
        let mut answers = [&[0; 64]; STINT];
        let (mut rest, mut boards) = (text, 0);
        while boards < STINT
            && let Some(window) = rest.first_chunk::<WINDOW>()
            && let Some(mut numbers) = Numbers::read(simd, window)
            && let Some((table, squares)) = self.board(simd, &mut numbers)
        {
            let index =
                if self.limit.is_some() { table.count(simd, squares) } else { table.first(simd, squares) };
            answers[boards] = &table.texts[index];
            rest = &rest[numbers.line_len..];
            boards += 1;
        }
        for answer in &answers[..boards] {
            let start = out.len();
            out.extend_from_slice(*answer);
            out.truncate(start + usize::from(answer[63]));
        }
        (text.len() - rest.len(), boards as u64)
    }

    /// The line's table and squares, if it is a valid board that has one.
    #[inline(always)]
    fn board<S: Simd>(&self, simd: S, numbers: &mut Numbers) -> Option<(&AnswerTable, [u8; MAX_GIVENS])> {
        let size = numbers.take();
        let slot = self.tables.get(usize::from(size))?;
        let count = numbers.left();
        if !count.is_multiple_of(2) || count > 2 * MAX_GIVENS as u32 || !numbers.all_from_1_to(simd, size) {
            return None;
        }
        let table = slot.get().or_else(|| self.prepare(size.into()))?.as_ref()?;
        let mut squares = [0; MAX_GIVENS];
        for square in &mut squares {
            *square = numbers.take() << 4 | numbers.take();
        }
        Some((table, squares))
    }

    #[cold]
    fn prepare(&self, size: usize) -> Option<&Option<AnswerTable>> {
        let index = self.solver.built_index(size)?;
        Some(self.tables[size].get_or_init(|| self.build(size, index)))
    }

    fn build(&self, size: usize, index: &Index) -> Option<AnswerTable> {
        let board = Board::new(size as u32).ok().filter(|_| self.writer.is_one_fixed_line())?;
        let solutions: Vec<Placement> = index.solutions().collect();
        let mut groups = vec![[SolutionBits::default(); 256]; solutions.len() / GROUP_BITS + 1];
        let mut mark = |solution: usize, square: u32| {
            let bytes: &mut [u8] =
                bytemuck::cast_slice_mut(&mut groups[solution / GROUP_BITS][square as usize]);
            bytes[solution % GROUP_BITS / 8] |= 1 << (solution % 8);
        };
        for (i, solution) in solutions.iter().enumerate() {
            solution
                .queens()
                .map(|queen| 16 * queen.column + queen.row)
                .chain([0])
                .for_each(|square| mark(i, square));
        }
        (0..256).for_each(|square| mark(solutions.len(), square));

        let mut line = Vec::new();
        let texts = (0..=solutions.len()).map(|i| {
            line.clear();
            match (self.limit, solutions.get(i)) {
                (Some(limit), _) => self.writer.count(&mut line, 0, &board, limit.min(i as u128)),
                (None, Some(solution)) => self.writer.placement(&mut line, 0, &board, solution),
                (None, None) => self.writer.answer(&mut line, 0, &board, &Answer::NoSolution),
            }
            let mut text = [line.len() as u8; 64];
            text[..63].get_mut(..line.len())?.copy_from_slice(&line);
            Some(text)
        });
        Some(AnswerTable { groups, texts: texts.collect::<Option<_>>()? })
    }
}

impl AnswerTable {
    #[inline(always)]
    fn first<S: Simd>(&self, simd: S, squares: [u8; MAX_GIVENS]) -> usize {
        // Every group is tested: stopping at the first hit would be mispredicted, which costs more.
        let mut empty = 0;
        for (i, group) in self.groups.iter().enumerate() {
            for (j, vector) in common(simd, group, squares).into_iter().enumerate() {
                empty |= vector.simd_eq(0).to_bitmask() << (12 * i + 4 * j);
            }
        }
        debug_assert!(12 * self.groups.len() <= 64, "a bit for each word of 64 solutions");
        let word = empty.trailing_ones() as usize;
        let group = &self.groups[word / 12];
        let mut bits = u64::MAX;
        for square in squares {
            bits &= bytemuck::cast_ref::<SolutionBits, [u64; 12]>(&group[usize::from(square)])[word % 12];
        }
        64 * word + u64::from_le(bits).trailing_zeros() as usize
    }

    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, squares: [u8; MAX_GIVENS]) -> usize {
        let mut counts = u64x4::splat(simd, 0);
        for group in &self.groups {
            for vector in common(simd, group, squares) {
                counts += vector.count_ones();
            }
        }
        counts.reduce_sum() as usize - 1
    }
}

/// The solutions of a group that use all of these squares.
#[inline(always)]
fn common<S: Simd>(simd: S, group: &[SolutionBits; 256], squares: [u8; MAX_GIVENS]) -> [u64x4<S>; 3] {
    let mut common = [u64x4::splat(simd, u64::MAX); 3];
    for square in squares {
        for (common, vector) in common.iter_mut().zip(&group[usize::from(square)]) {
            *common &= vector.load(simd).bitcast::<u64x4<S>>();
        }
    }
    common
}

impl fmt::Debug for Express {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Express").field("writer", &self.writer).finish_non_exhaustive()
    }
}
