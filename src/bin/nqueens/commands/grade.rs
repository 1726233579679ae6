//! `grade`: a table, a gradebook and feedback for a class.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nqueens::exam::Exam;
use nqueens::format::Content;
use same_file::Handle;

use crate::cli::{Grade, ReportFormat};
use crate::grading::class::{Class, Person};
use crate::grading::gradebook::{COLUMNS, Owner, Row, SHORT, csv_row, table_line};
use crate::grading::jobs;
use crate::grading::submission::{Grader, Submission};
use crate::input::Input;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::{machine, signals, staging};

pub fn run(arguments: &Grade, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    signals::heed_hangups()?;
    let class = arguments.class.as_deref().map(|path| open_class(path, arguments, report)).transpose()?;
    let (submissions, owners) = roster(class.as_ref(), arguments);
    ensure!(
        arguments.gradescope.is_none() || submissions.len() == 1,
        "--gradescope writes the results of one submission"
    );
    let mut boards = arguments.boards.as_deref().map(Input::open).transpose()?;
    let exam = match &mut boards {
        Some(boards) => read_exam(boards, report)?,
        None => Exam::from_seed(seed(arguments, report)),
    };
    let exam = exam.with_no_solution(arguments.wording.no_solution());
    // Open the outputs first, so that a bad path fails before any submission is run.
    let files = arguments.submissions.iter().chain(&arguments.class).filter(|path| path.is_file());
    let inputs = files.map(|path| Handle::from_path(path).ok()).chain(boards.map(|boards| boards.handle));
    let mut outputs = Outputs::open(arguments, inputs.collect(), &owners)?;

    let checks_recursion =
        class.is_some() || arguments.format == ReportFormat::Json || arguments.gradescope.is_some();
    let grader = Grader { exam: &exam, arguments, checks_recursion };
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let jobs = arguments.jobs.map_or_else(|| if class.is_some() { cores() } else { 1 }, usize::from);
    let (progress, mut unchecked) =
        (Progress::start(arguments.quiet, Some(submissions.len() as u64), ""), Vec::new());
    jobs::grade_all(&grader, &submissions, jobs, &progress, |place, graded| {
        let label = owners[place][0].label();
        report.summary.faults += u64::from(graded.mark.score < 10);
        graded.notes.iter().for_each(|note| report.note(format_args!("{label}: {note}")));
        unchecked.extend((graded.was_run && graded.recursion.is_none()).then_some(label));
        owners[place].iter().try_for_each(|owner| outputs.put(&Row { owner, graded: &graded }))
    })?;
    if class.is_some() && !arguments.exports && !unchecked.is_empty() {
        let whose = if unchecked.len() == submissions.len() { "anyone".into() } else { unchecked.join(", ") };
        report.note(format_args!("recursion is checked only in what GCC compiles, and so not for {whose}"));
    }
    outputs.finish()
}

fn open_class(path: &Path, arguments: &Grade, report: &Report) -> Result<Class> {
    let ours =
        [&arguments.output, &arguments.csv, &arguments.feedback, &arguments.gradescope, &arguments.boards];
    let ours: Vec<&Path> = ours.into_iter().filter_map(Option::as_deref).collect();
    let class =
        Class::open(path, &ours).with_context(|| format!("cannot read the class {}", path.display()))?;
    report.note(class.layout());
    class.warnings.iter().for_each(|warning| report::print(format_args!("nqueens: {warning}")));
    Ok(class)
}

/// The submissions, and the owners of each: one, or the members of a group.
fn roster<'r>(class: Option<&'r Class>, arguments: &'r Grade) -> (Vec<Submission<'r>>, Vec<Vec<Owner>>) {
    let Some(class) = class else {
        let owner = |path: &Path| Owner {
            submission: path.display().to_string(),
            person: Person::default(),
            is_late: false,
        };
        return arguments.submissions.iter().map(|path| (Submission::Named(path), vec![owner(path)])).unzip();
    };
    let students = class.students.iter().map(|student| {
        let owner = |person: &Person| Owner {
            submission: student.submission.clone(),
            person: person.clone(),
            is_late: student.is_late,
        };
        (Submission::InClass(class, student), student.people.iter().map(owner).collect())
    });
    students.unzip()
}

struct Outputs<'a> {
    arguments: &'a Grade,
    inputs: Vec<Option<Handle>>,
    table: Output,
    gradebook: Option<Output>,
    gradescope: Option<Output>,
    /// Whether the table is written, and the width of its first column.
    is_tabled: bool,
    width: usize,
    has_several: bool,
    /// The names of the feedback files so far, in lower case.
    file_names: HashSet<String>,
}

impl<'a> Outputs<'a> {
    fn open(arguments: &'a Grade, inputs: Vec<Option<Handle>>, owners: &[Vec<Owner>]) -> Result<Self> {
        if let Some(folder) = &arguments.feedback {
            fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let open = |path| Output::open(path, &inputs.iter().collect::<Vec<_>>());
        let table = open(arguments.output.as_deref())?;
        let gradebook = arguments.csv.as_deref().map(|path| open(Some(path))).transpose()?;
        let gradescope = arguments.gradescope.as_deref().map(|path| open(Some(path))).transpose()?;
        let others_on_stdout = gradebook.iter().chain(&gradescope).filter(|other| other.is_stdout()).count();
        let is_text = arguments.format == ReportFormat::Text;
        ensure!(
            others_on_stdout + usize::from(table.is_stdout() && !is_text) < 2,
            "only one of the gradebook and the JSON results can go to standard output"
        );
        let is_tabled = is_text && !arguments.steps && !(table.is_stdout() && others_on_stdout > 0);
        let width = owners
            .iter()
            .flatten()
            .map(|owner| owner.label().chars().count())
            .fold(COLUMNS[0].len(), usize::max);
        let (has_several, file_names) = (owners.iter().flatten().count() > 1, HashSet::new());
        let mut outputs = Self {
            arguments,
            inputs,
            table,
            gradebook,
            gradescope,
            is_tabled,
            width,
            has_several,
            file_names,
        };
        outputs.put_line(table_line(std::array::from_fn(|column| COLUMNS[column]), width), &COLUMNS)?;
        Ok(outputs)
    }

    fn put_line(&mut self, line: String, cells: &[impl AsRef<str>]) -> Result<()> {
        let cells = if self.arguments.class.is_some() { cells } else { &cells[..SHORT] };
        self.is_tabled.then(|| self.table.put(line)).transpose()?;
        self.gradebook.as_mut().map_or(Ok(()), |gradebook| gradebook.put(csv_row(cells)?))
    }

    fn put(&mut self, row: &Row) -> Result<()> {
        let (mark, label) = (&row.graded.mark, row.owner.label());
        self.put_line(row.table_line(self.width), &row.cells())?;
        if self.arguments.format == ReportFormat::Json {
            self.table.put(row.json())?;
        } else if self.arguments.steps {
            let title = if self.has_several { format!("# {label}\n") } else { String::new() };
            self.table.put(format!("{title}{}score: {}\n", mark.steps, mark.score))?;
        }
        if let Some(mut results) = self.gradescope.take() {
            results.put(row.gradescope(self.arguments.exports))?;
            results.finish()?;
        }
        if let Some(folder) = &self.arguments.feedback {
            let name = if row.owner.person.name.is_empty() { &row.owner.submission } else { &label };
            let mut file = Output::open(Some(&self.feedback_file(folder, name)), &[])?;
            file.put(row.feedback())?;
            file.finish()?;
        }
        Ok(())
    }

    /// A plain file name that this run neither reads nor writes yet, even on a case-insensitive file system.
    fn feedback_file(&mut self, folder: &Path, name: &str) -> PathBuf {
        let words: Vec<&str> = name
            .split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let whole: Vec<char> = words.join("-").chars().collect();
        let stem: String = if whole.is_empty() {
            "submission".into()
        } else {
            whole[whole.len().saturating_sub(60)..].iter().collect()
        };
        let is_in_use = |path: &Path| {
            let is_read = |file| self.inputs.contains(&Some(file));
            let is_named = |other: &PathBuf| staging::is_same_place(path, other);
            path.is_file() && Handle::from_path(path).is_ok_and(is_read)
                || [&self.arguments.output, &self.arguments.csv, &self.arguments.gradescope]
                    .into_iter()
                    .flatten()
                    .any(is_named)
        };
        let mut names = (1..)
            .map(|number| if number == 1 { format!("{stem}.txt") } else { format!("{stem}.{number}.txt") });
        let name =
            names.find(|name| self.file_names.insert(name.to_lowercase()) && !is_in_use(&folder.join(name)));
        folder.join(name.unwrap_or_default())
    }

    fn finish(self) -> Result<()> {
        self.gradebook.map_or(Ok(()), Output::finish)?;
        self.table.finish()
    }
}

fn seed(arguments: &Grade, report: &Report) -> u64 {
    arguments.seed.unwrap_or_else(|| {
        let seed = machine::fresh_seed();
        if !arguments.exports {
            report.note(format_args!("--seed {seed} sets these boards again"));
        }
        seed
    })
}

fn read_exam(input: &mut Input, report: &mut Report) -> Result<Exam> {
    let (name, mut boards) = (&input.name, Vec::new());
    while let Some(mut batch) = input.reader.next_batch().with_context(|| format!("cannot read {name}"))? {
        while let Some(record) = batch.next_record() {
            report.hear_of(name, &record);
            match record.content {
                Content::Board(board) => boards.push(board.clone()),
                Content::Invalid(error) => bail!("{name}:{error}"),
                _ => report.hear(name, nqueens::batch::Event::Heading(record.line)),
            }
        }
    }
    Exam::new(boards).with_context(|| format!("{name} must have boards, and no blocked squares"))
}
