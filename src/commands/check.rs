use crate::batch::{Cost, Error, Event, Run, Summary};
use crate::board::{Board, Fault};
use crate::format::Content;

impl Run<'_> {
    /// Writes `Valid`, or `Invalid:` and the fault, for each whole or partial placement. The input may
    /// be boards or answers.
    pub fn check(self) -> Result<Summary, Error> {
        self.check_placements(false)
    }

    /// Like [`Self::check`], but a placement that leaves a column empty is invalid.
    pub fn check_complete(self) -> Result<Summary, Error> {
        self.check_placements(true)
    }

    fn check_placements(mut self, must_be_full: bool) -> Result<Summary, Error> {
        self.reader = self.reader.with_answers(self.writer.no_solution());
        let complete = self.reader.options().option("complete", "");
        let Summary { partial, .. } = self.map(Cost::Microseconds, move |draft, record| {
            let Content::Board(board) = record.content else {
                // An answer word cannot be checked without its board.
                let word = draft.pass_on(record);
                draft.line(word.as_str());
                return Ok(());
            };
            draft.out.summary.valid += 1;
            let fault = match board.check().map(|()| is_full(board)) {
                Err(fault) => fault.named_from(draft.writer.origin()).to_string(),
                Ok(false) if must_be_full => {
                    Fault::WrongSize { found: board.queens().len() as u32, size: board.size() }.to_string()
                }
                Ok(is_full) => {
                    draft.out.summary.partial += u64::from(!is_full);
                    draft.out.text.extend_from_slice(b"Valid\n");
                    return Ok(());
                }
            };
            draft.out.summary.faults += 1;
            draft.line(format_args!("Invalid: {fault}"));
            Ok(())
        })?;
        self.append(|draft| {
            let placements = if partial == 1 { "placement is" } else { "placements are" };
            let note =
                format!("{partial} valid {placements} not full; {complete} asks for a queen in every column");
            draft.out.events.extend((partial > 0).then_some(Event::Note(note)));
            Ok(())
        })
    }
}

/// For givens that break no rule. A square may be given twice.
fn is_full(board: &Board) -> bool {
    let (givens, size) = (board.givens(), board.size() as usize);
    givens.len() >= size && (givens.is_sorted_by(|a, b| a.column < b.column) || board.queens().len() == size)
}
