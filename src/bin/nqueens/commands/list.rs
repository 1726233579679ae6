use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use nqueens::format::{Content, Style, Writer};
use nqueens::{Answer, Board, CountError, Placement, Solver};

use crate::cli::List;
use crate::input::Extent;
use crate::machine;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{Findings, Report};
use crate::signals;

/// Up to this size, symmetry classes are listed in order, which needs no memory of those seen.
const LARGEST_ORDERED: u32 = 32;

struct Lister<'a> {
    arguments: &'a List,
    solver: Solver,
    writer: Writer,
    progress: Progress,
}

pub fn run(arguments: &List, report: &mut Report) -> Result<()> {
    let (mut input, mut output) = super::open("list", &arguments.streams, None, report)?;
    let solver = machine::solver(&arguments.effort)?.with_first(arguments.first);
    let style: Style = arguments.format.into();
    let progress = Progress::start(report.quiet, None, "listed");
    let lister = Lister { arguments, solver, writer: Writer::new(style), progress };
    let several = matches!(input.look_ahead()?, Extent::Several);
    super::for_each_record(&mut input, &mut output, report, None, |record, output, findings| {
        // JSON says the line in each object, and has no comments.
        if several && style != Style::Json {
            output.line(format_args!("# line {}", record.line));
        }
        match record.content {
            Content::Board(board) => return lister.list(record.line, board, output, findings),
            Content::Invalid(error) => lister.writer.invalid(&mut output.buffer, record.line, &error.cause),
            Content::Word(_) | Content::Heading => {}
        }
        Ok(())
    })?;
    output.finish()
}

impl Lister<'_> {
    fn list(&self, line: u64, board: &Board, output: &mut Output, findings: &mut Findings) -> Result<()> {
        let fundamental = self.arguments.fundamental;
        let not_empty = (fundamental && !board.is_empty()).then(|| CountError::NotEmpty.to_string());
        if let Some(cause) =
            not_empty.or_else(|| super::too_large_for(self.arguments.format.into(), board.size()))
        {
            self.writer.invalid(&mut output.buffer, line, &cause);
            findings.refuse(line, cause);
            return Ok(());
        }
        findings.valid += 1;

        let ordered = fundamental && board.size() <= LARGEST_ORDERED;
        let mut completions =
            self.solver.clone().with_first(self.arguments.first || ordered).completions(board);
        let mut seen = HashSet::new();
        let (mut listed, mut last_flush) = (0, Instant::now());
        while listed < self.arguments.limit.unwrap_or(u128::MAX) {
            let placement = match completions.next() {
                None => break,
                Some(Ok(placement)) => placement,
                Some(Err(_)) => {
                    output.flush()?;
                    self.writer.answer(&mut output.buffer, line, board, &Answer::Unknown);
                    findings.unknown += 1;
                    break;
                }
            };
            if fundamental {
                let least = least_image(&placement);
                if !if ordered { least == placement } else { seen.insert(least) } {
                    continue;
                }
            }
            self.writer.placement(&mut output.buffer, line, board, &placement);
            listed += 1;
            if listed % 1024 == 0 {
                self.progress.add(1024);
            }
            // Past the small sizes the next completion may be long in coming.
            if board.size() > 16 && (listed <= 64 || last_flush.elapsed() > Duration::from_millis(20)) {
                output.flush()?;
                last_flush = Instant::now();
            }
            output.spill()?;
        }
        self.progress.add((listed % 1024) as u64);
        Ok(signals::check()?)
    }
}

/// The lexicographically least of a solution's rotations and reflections.
fn least_image(placement: &Placement) -> Placement {
    let size = placement.size();
    let rows: Vec<u32> = placement.rows().collect();
    let mut columns = vec![0; rows.len()];
    placement.queens().for_each(|queen| columns[queen.row as usize - 1] = queen.column);
    let image = |symmetry: usize| {
        let source = if symmetry & 1 == 0 { &rows } else { &columns };
        (0..source.len()).map(move |i| {
            let row = source[if symmetry & 2 == 0 { i } else { source.len() - 1 - i }];
            if symmetry & 4 == 0 { row } else { size + 1 - row }
        })
    };
    Placement::from_rows(image((0..8).min_by(|&a, &b| image(a).cmp(image(b))).unwrap_or(0)))
}
