use super::{Draft, Error, Job, Run, Summary};
use crate::format::{Content, Record, Word};

impl Run<'_> {
    /// Writes `Valid`, or `Invalid:` and the fault, for each whole or partial placement. The input may
    /// be boards or answers.
    pub fn check(mut self) -> Result<Summary, Error> {
        self.reader = self.reader.with_answers(self.writer.no_solution());
        self.drive(Checking)
    }
}

struct Checking;

impl Job for Checking {
    fn fork(&self) -> Option<Self> {
        Some(Self)
    }

    fn answer(&mut self, record: Record, draft: &mut Draft) -> Result<(), Error> {
        match record.content {
            Content::Board(board) => {
                draft.answers.summary.valid += 1;
                match board.check() {
                    Ok(()) => draft.line("Valid"),
                    Err(fault) => {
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
            Content::Invalid(_) | Content::Heading => draft.line(Word::InvalidInput.as_str()),
        }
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
