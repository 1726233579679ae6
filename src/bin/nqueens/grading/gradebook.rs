//! One person's result, in each form that `grade` writes.

use anyhow::Result;
use nqueens::exam::Mark;
use nqueens::format::printable;
use serde_json::json;

use super::class::Person;
use super::submission::Graded;

/// The first five are those of the table, and of a gradebook that is not a class's.
pub const COLUMNS: [&str; 10] =
    ["submission", "score", "verdict", "seconds", "diagnosis", "name", "id", "late", "right", "recursion"];
pub const SHORT: usize = 5;

const TIERS: [(u32, &str); 4] = [
    (10, "all boards, in time"),
    (8, "sizes 4 to 10, in time"),
    (6, "boards with one queen"),
    (5, "boards with one queen, in column 1"),
];

/// Whose row it is.
pub struct Owner {
    pub submission: String,
    pub person: Person,
    pub is_late: bool,
}

impl Owner {
    /// What the table and the feedback call the student.
    pub fn label(&self) -> String {
        let Person { name, id } = &self.person;
        printable(if name.is_empty() {
            self.submission.clone()
        } else {
            format!("{name} {id}").trim_end().into()
        })
    }
}

pub struct Row<'r> {
    pub owner: &'r Owner,
    pub graded: &'r Graded,
}

impl Row<'_> {
    fn recursion(&self) -> String {
        printable(self.graded.recursion.as_deref().unwrap_or_default())
    }

    pub fn cells(&self) -> [String; COLUMNS.len()] {
        let (Owner { submission, person, is_late }, mark) = (self.owner, &self.graded.mark);
        [
            printable(submission),
            mark.score.to_string(),
            mark.verdict.clone(),
            format!("{:.3}", mark.time.as_secs_f64()),
            printable(&mark.diagnosis),
            printable(&person.name),
            printable(&person.id),
            if *is_late { "late" } else { "" }.into(),
            mark.right.to_string(),
            self.recursion(),
        ]
    }

    pub fn table_line(&self, width: usize) -> String {
        let [_, score, verdict, seconds, mut diagnosis, .., recursion] = self.cells();
        if !recursion.is_empty() {
            diagnosis = format!("{diagnosis} [recursion: {recursion}]").trim_start().into();
        }
        table_line([&self.owner.label(), &score, &verdict, &seconds, &diagnosis], width)
    }

    pub fn json(&self) -> String {
        let cells = self.cells();
        let field = |(key, cell): (&&str, &String)| match *key {
            "score" | "seconds" | "right" => format!(r#""{key}":{cell}"#),
            "late" => format!(r#""{key}":{}"#, self.owner.is_late),
            _ => format!(r#""{key}":{}"#, json!(cell)),
        };
        format!("{{{}}}\n", COLUMNS.iter().zip(&cells).map(field).collect::<Vec<_>>().join(","))
    }

    /// What a student reads before the runs.
    fn summary(&self) -> String {
        let (diagnosis, recursion) = (printable(&self.graded.mark.diagnosis), self.recursion());
        let lines = [("Likely cause", diagnosis), ("Recursion, which does not change this score", recursion)];
        let notes = self.graded.notes.iter().map(|note| ("Note", printable(note)));
        let lines = lines.into_iter().chain(notes).filter(|(_, text)| !text.is_empty());
        lines.map(|(title, text)| format!("{title}: {}.\n", text.trim_end_matches('.'))).collect()
    }

    pub fn feedback(&self) -> String {
        let Mark { score, steps, details, .. } = &self.graded.mark;
        format!("{}: {score} out of 10\n{}\n{steps}{details}", self.owner.label(), self.summary())
    }

    /// Gradescope's `results.json`, with a test for each tier, or for each file of `exports`.
    pub fn gradescope(&self, exports: bool) -> String {
        let Mark { score, steps, details, time, .. } = &self.graded.mark;
        let test = |name: String, has_passed: bool, output: &str| {
            let status = if has_passed { "passed" } else { "failed" };
            json!({"name": name, "status": status, "output": output, "output_format": "text"})
        };
        let tier = |&(worth, boards): &(u32, &str)| {
            let output = match worth {
                10 => &format!("{}{steps}{details}", self.summary()),
                _ if *score > worth => "A higher tier was reached.",
                _ if *score == worth => "This is the highest tier that was reached.",
                8 => "This tier is for a program whose only fault is that it is too slow.",
                _ => "The output of the first tier says why this one was not reached.",
            };
            test(format!("{worth} points: {boards}"), *score >= worth, output)
        };
        let file = |line: &str| {
            test(line.split(':').next().unwrap_or_default().into(), line.ends_with(": right"), line)
        };
        let tests: Vec<_> = if exports {
            steps.lines().map(file).chain([test("all nine files".into(), *score == 10, details)]).collect()
        } else {
            TIERS.iter().map(tier).collect()
        };
        let (output, seconds) = (self.summary(), time.as_secs());
        let results = json!({"score": score, "execution_time": seconds, "output": output, "output_format": "text", "tests": tests});
        format!("{results:#}\n")
    }
}

pub fn table_line([name, score, verdict, seconds, diagnosis]: [&str; SHORT], width: usize) -> String {
    format!("{name:width$}  {score:>5}  {verdict:23}  {seconds:>7}  {diagnosis}").trim_end().to_owned() + "\n"
}

/// Prefixes an apostrophe to any cell that a spreadsheet would take for a formula (CSV injection).
pub fn csv_row(cells: &[impl AsRef<str>]) -> Result<Vec<u8>> {
    let as_text = |part: &str| {
        if part.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.into() }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    // In locales with a decimal comma, spreadsheets split cells at semicolons.
    writer.write_record(
        cells.iter().map(|cell| cell.as_ref().split(';').map(as_text).collect::<Vec<_>>().join(";")),
    )?;
    Ok(writer.into_inner()?)
}
