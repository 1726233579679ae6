//! Where the tasks' answers go, in input order: text to the output, and events to the listener.

use std::io::Write;

use super::draft::Answers;
use super::{Error, Event, Summary};
use crate::format::COUNT_LINE;
use crate::runtime::Watch;

pub(super) struct Sink<'a> {
    output: &'a mut dyn Write,
    pub listener: Box<dyn FnMut(Event) + 'a>,
    pub summary: Summary,
    pub watch: Watch,
    /// How many bytes of the first answer are left out.
    pub skip: usize,
    /// Kept between the calling thread's tasks, for its capacity.
    pub buffer: Vec<u8>,
    /// The kinds of doubt that have been reported: their words up to any colon, after which come names from the input.
    doubts: Vec<String>,
    count_line: Option<(u64, u64)>,
}

impl<'a> Sink<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        let (summary, watch, skip, buffer, doubts, count_line) = Default::default();
        Self { output, listener: Box::new(drop), summary, watch, skip, buffer, doubts, count_line }
    }

    /// Empties `answers`, and fails if their task did.
    pub fn put(&mut self, answers: &mut Answers) -> Result<(), Error> {
        self.summary.add(std::mem::take(&mut answers.summary));
        self.count_line = self.count_line.or(answers.count_line);
        answers.events.retain(|event| {
            let Event::Doubt(_, doubt) = event else {
                return true;
            };
            let kind = doubt.split(": ").next().unwrap_or(doubt);
            let is_new = !self.doubts.iter().any(|reported| reported == kind);
            self.doubts.extend(is_new.then(|| kind.to_owned()));
            is_new
        });
        answers.events.drain(..).chain([Event::Progress(self.summary)]).for_each(&mut self.listener);
        if !answers.text.is_empty() {
            let text = &answers.text[std::mem::take(&mut self.skip)..];
            let written = self.output.write_all(text).and_then(|()| self.output.flush());
            answers.text.clear();
            written.map_err(Error::Write)?;
        }
        answers.failure.take().map_or(Ok(()), Err)
    }

    /// Fails once the run is cancelled.
    pub fn check(&self) -> Result<(), Error> {
        if self.watch.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports what only the whole input shows.
    pub fn finish(&mut self) -> Result<Summary, Error> {
        let Summary { valid, invalid, headings, .. } = self.summary;
        if valid == 0 && invalid + headings > 0 {
            return Err(Error::NoValidBoard);
        }
        if let Some((line, _)) = self.count_line.filter(|&(_, count)| count + 1 == valid + invalid) {
            (self.listener)(Event::Doubt(line, COUNT_LINE.into()));
        }
        (self.listener)(Event::Progress(self.summary));
        self.check().map(|()| self.summary)
    }
}
