//! Grades `queens<n>.txt` files.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use super::exported_board;
use super::layout::{marks_line, rule, title};
use crate::batch::Error;
use crate::board::{Board, Fault, Placement};
use crate::format::printable;
use crate::solve::Solver;

/// How many faults of each kind are spelled out for one file.
const SHOWN: u64 = 3;
/// Bytes past this length are skipped: such a line is wrong anyway.
const LONGEST_LINE: u64 = 1024;

/// Grades a file that should be what [`export`](crate::export) writes for this size. It returns nothing for
/// a right one. Otherwise it gives a few faults of each kind and then their totals, in lines that start with
/// `name`. `progress` is called for each solution read.
///
/// ```
/// let solver = nqueens::Solver::new();
/// let faults = nqueens::check_export(&solver, 1, "mine", &b"1 Queens Solutions\n"[..], || {})?;
/// assert_eq!(faults.last().unwrap(), "mine: wrong: 1 missing");
/// # Ok::<(), nqueens::batch::Error>(())
/// ```
pub fn check_export(
    solver: &Solver,
    size: u32,
    name: &str,
    file: impl Read,
    mut progress: impl FnMut(),
) -> Result<Vec<String>, Error> {
    let (board, name) = (exported_board(size)?, printable(name));
    let mut on_grid = || {
        progress();
        if solver.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    };
    let Grader { faults, messages, .. } = Grader::grade(solver, &board, file, &mut on_grid)?;
    let totals: Vec<String> = faults.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    let verdict = (!totals.is_empty()).then(|| format!(": wrong: {}", totals.join(", ")));
    Ok(messages.into_iter().chain(verdict).map(|message| name.clone() + &message).collect())
}

type OnGrid<'a> = &'a mut dyn FnMut() -> Result<(), Error>;

/// Packs a solution at four bits a line, first line highest, so that numeric order is the file's order.
fn pack(positions: impl Iterator<Item = u32>) -> u64 {
    positions.fold(0, |packed, position| packed << 4 | u64::from(position - 1))
}

struct Grader<'a> {
    board: &'a Board,
    solutions: Vec<u64>,
    seen: Vec<bool>,
    /// The index of the last solution met.
    last: Option<usize>,
    /// The line that the current grid starts on, and its queens' positions; `None` for a line without exactly one.
    grid: (u64, Vec<Option<u32>>),
    faults: BTreeMap<&'static str, u64>,
    messages: Vec<String>,
}

impl<'a> Grader<'a> {
    fn grade(solver: &Solver, board: &'a Board, file: impl Read, on_grid: OnGrid) -> Result<Self, Error> {
        let solutions: Vec<u64> = solver
            .completions(board)
            .map(|found| found.map(|found| pack(found.rows())))
            .collect::<Result<_, _>>()
            .map_err(|_| Error::Cancelled)?;
        let seen = vec![false; solutions.len()];
        let mut grader = Self {
            board,
            solutions,
            seen,
            last: None,
            grid: (0, Vec::new()),
            faults: BTreeMap::new(),
            messages: Vec::new(),
        };
        grader.read(BufReader::new(file), on_grid)?;
        let size = board.size();
        for index in 0..grader.solutions.len() {
            if !grader.seen[index] {
                let packed = grader.solutions[index];
                let positions = || {
                    (0..size)
                        .rev()
                        .map(|line| ((packed >> (4 * line) & 15) + 1).to_string())
                        .collect::<Vec<_>>()
                        .join(" ")
                };
                grader.fault("missing", None, || {
                    format!("the solution whose queens, from the top line down, are at {}", positions())
                });
            }
        }
        Ok(grader)
    }

    /// Checks each line's exact form, but parses it leniently, so that a slip in the layout does
    /// not hide whether the solutions are right.
    fn read(&mut self, mut file: impl BufRead, on_grid: OnGrid) -> Result<(), Error> {
        let size = self.board.size();
        let exact_lines: Vec<String> = (1..=size).map(|position| marks_line(size, position)).collect();
        let (title, rule) = (title(size), rule(size));
        let (mut line, mut number, mut after_rule) = (Vec::new(), 0, false);
        loop {
            line.clear();
            if (&mut file).take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(Error::Read)? == 0 {
                break;
            }
            if !line.ends_with(b"\n") {
                file.skip_until(b'\n').map_err(Error::Read)?;
            }
            number += 1;
            let marks = || line.iter().filter(|byte| b"*-Q._".contains(byte));
            let is_rule = line.trim_ascii_start().starts_with(b"#");
            let is_row = !is_rule
                && marks().count() > 0
                && !line.iter().any(|byte| byte.is_ascii_alphanumeric() && *byte != b'Q');
            if is_rule || (is_row && self.grid.1.len() == size as usize) {
                on_grid()?;
                self.end_grid();
            }
            let mut expected = if is_rule { Some(&rule) } else { None };
            if is_row {
                if self.grid.1.is_empty() {
                    self.grid.0 = number;
                    if !after_rule {
                        self.fault("misformatted", Some(number), || {
                            format!("expected `{rule}` before this line")
                        });
                    }
                }
                let mut queens =
                    marks().zip(1..).filter(|(mark, _)| b"*Q".contains(mark)).map(|(_, position)| position);
                let position =
                    queens.next().filter(|_| queens.next().is_none() && marks().count() == size as usize);
                self.grid.1.push(position);
                expected = position.map(|position| &exact_lines[position as usize - 1]);
            } else if is_rule && after_rule {
                self.fault("misformatted", Some(number), || {
                    "expected a solution after the line of `#`".into()
                });
            }
            match if number == 1 { Some(&title) } else { expected } {
                Some(expected) if line.strip_suffix(b"\n") != Some(expected.as_bytes()) => {
                    let found = || printable(String::from_utf8_lossy(&line[..line.len().min(60)]));
                    self.fault("misformatted", Some(number), || {
                        format!("expected `{expected}\\n`, found `{}`", found())
                    });
                }
                None if !is_row => {
                    self.fault("misformatted", Some(number), || "this line does not belong".into())
                }
                _ => {}
            }
            after_rule = is_rule;
        }
        self.end_grid();
        if number == 0 || after_rule {
            let lacking = if number == 0 { format!("`{title}`") } else { "a solution".into() };
            self.fault("misformatted", Some(number + 1), || {
                format!("expected {lacking}, found the end of the file")
            });
        }
        Ok(())
    }

    fn end_grid(&mut self) {
        let (line, positions) = (Some(self.grid.0), std::mem::take(&mut self.grid.1));
        let size = self.board.size();
        if positions.is_empty() {
            return;
        }
        let Some(positions) = positions
            .into_iter()
            .collect::<Option<Vec<u32>>>()
            .filter(|positions| positions.len() == size as usize)
        else {
            return self.fault("wrong", line, || {
                format!("this is not {size} lines of {size} cells with one queen each")
            });
        };
        let Ok(index) = self.solutions.binary_search(&pack(positions.iter().copied())) else {
            let lines = match self.board.verify(&Placement::from_rows(positions)) {
                Err(Fault::Attack(a, b)) => {
                    format!(" in lines {} and {} of this grid", a.column, b.column)
                }
                _ => String::new(),
            };
            return self.fault("wrong", line, || format!("the queens{lines} attack each other"));
        };
        if std::mem::replace(&mut self.seen[index], true) {
            self.fault("repeated", line, || "this solution came earlier too".into());
        } else if self.last.replace(index).is_some_and(|last| last > index) {
            self.fault("out of order", line, || "this solution belongs before the previous one".into());
        }
    }

    fn fault(&mut self, kind: &'static str, line: Option<u64>, detail: impl FnOnce() -> String) {
        let count = self.faults.entry(kind).or_default();
        *count += 1;
        if *count <= SHOWN {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            self.messages.push(format!("{line}: {kind}: {}", detail()));
        }
    }
}
