use crate::batch::{Draft, Error, Event, Job, Run, Summary};
use crate::board::{Board, Origin};
use crate::format::{Content, Record, Word};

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
        let job = Checking { must_be_full, origin: self.writer.origin() };
        self.drive(job)
    }
}

#[derive(Clone, Copy)]
struct Checking {
    must_be_full: bool,
    origin: Origin,
}

impl Checking {
    fn fault(self, board: &Board, summary: &mut Summary) -> Option<String> {
        if let Err(fault) = board.check() {
            return Some(fault.named_from(self.origin).to_string());
        }
        // A square may be given twice.
        let is_full = board.givens().len() >= board.size() as usize
            && (board.givens().is_sorted_by(|a, b| a.column < b.column)
                || board.queens().len() == board.size() as usize);
        summary.partial += u64::from(!is_full && !self.must_be_full);
        (!is_full && self.must_be_full)
            .then(|| format!("{} queens on a board of size {}", board.queens().len(), board.size()))
    }
}

impl Job for Checking {
    fn fork(&self) -> Option<Self> {
        Some(*self)
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        match record.content {
            Content::Board(board) => {
                draft.answers.summary.valid += 1;
                match self.fault(board, &mut draft.answers.summary) {
                    None => draft.answers.text.extend_from_slice(b"Valid\n"),
                    Some(fault) => {
                        draft.answers.summary.faults += 1;
                        draft.line(format_args!("Invalid: {fault}"));
                    }
                }
            }
            // Without its board there is nothing to check, so the word is passed on.
            Content::Word(word) => {
                draft.pass_on(word, record.line);
                draft.line(word.as_str());
            }
            other => draft.line(Word::for_refused(other).as_str()),
        }
        Ok(())
    }

    fn finish(self, Summary { partial, .. }: Summary, draft: &mut Draft) -> Result<(), Error> {
        let which = if partial == 1 {
            "1 valid placement is".into()
        } else {
            format!("{partial} valid placements are")
        };
        let note = format!("{which} not full; `--complete` asks for a queen in every column");
        draft.answers.events.extend((partial > 0).then_some(Event::Note(note)));
        Ok(())
    }
}

impl Draft<'_, '_> {
    /// An answer word counts in this run as it did in the run that wrote it.
    pub fn pass_on(&mut self, word: Word, line: u64) {
        self.answers.summary.valid += 1;
        match word {
            Word::NoSolution => {}
            Word::Unknown => self.answers.summary.unknown += 1,
            Word::InvalidInput => self.refuse(line, "this answer is `Invalid Input`"),
        }
    }
}
