//! `grade`: a table, a gradebook and feedback for a class.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use nqueens::exam::{Exam, Mark};
use nqueens::format::{Content, printable};

use super::export;
use crate::cli::Grade;
use crate::grading::submission;
use crate::input::Input;
use crate::machine;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::Report;

const COLUMNS: [&str; 5] = ["submission", "score", "verdict", "seconds", "diagnosis"];

pub fn run(arguments: &Grade, report: &mut Report) -> Result<()> {
    report.quiet = arguments.quiet;
    let mut boards = arguments.boards.as_deref().map(Input::open).transpose()?;
    let exam = match &mut boards {
        Some(boards) => read_exam(boards, report)?,
        None => Exam::from_seed(seed(arguments, report)),
    };
    let exam = exam.with_no_solution(arguments.wording.no_solution());
    // Open the outputs first, so that a bad path fails before any submission is run.
    let mut kept: Vec<_> = arguments
        .submissions
        .iter()
        .map(|path| path.is_file().then(|| same_file::Handle::from_path(path).ok())?)
        .collect();
    kept.extend(boards.map(|boards| boards.handle));
    let open = |path| Output::open(path, &kept.iter().collect::<Vec<_>>());
    let (mut table, mut gradebook) = (
        open(arguments.output.as_deref())?,
        arguments.csv.as_deref().map(|path| open(Some(path))).transpose()?,
    );
    drop(kept);
    if let Some(folder) = &arguments.feedback {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    let names: Vec<String> = arguments.submissions.iter().map(|path| printable(path.display())).collect();
    let width = names.iter().map(|name| name.chars().count()).fold(COLUMNS[0].len(), usize::max);
    let is_tabled = !arguments.steps
        && !gradebook.as_ref().is_some_and(|gradebook| gradebook.is_stdout() && table.is_stdout());
    let mut put_row = |table: &mut Output, cells: [&str; 5]| {
        let [name, score, verdict, seconds, diagnosis] = cells;
        let line = format!("{name:width$}  {score:>5}  {verdict:23}  {seconds:>7}  {diagnosis}");
        is_tabled.then(|| table.put(line.trim_end().to_owned() + "\n")).transpose()?;
        gradebook.as_mut().map_or(Ok(()), |gradebook| gradebook.put(csv_row(cells)?))
    };
    put_row(&mut table, COLUMNS)?;

    let (progress, mut file_names) =
        (Progress::start(arguments.quiet, Some(names.len() as u64), ""), HashSet::new());
    for (path, name) in arguments.submissions.iter().zip(&names) {
        let mark =
            if arguments.exports { mark_exports(path)? } else { submission::mark(path, &exam, arguments)? };
        let Mark { score, verdict, time, diagnosis, steps, details, .. } = &mark;
        report.summary.faults += u64::from(*score < 10);
        put_row(
            &mut table,
            [name, &score.to_string(), verdict, &format!("{:.3}", time.as_secs_f64()), &printable(diagnosis)],
        )?;
        if arguments.steps {
            table.put(format!(
                "{}{steps}score: {score}\n",
                if names.len() > 1 { format!("# {name}\n") } else { String::new() }
            ))?;
        }
        if let Some(folder) = &arguments.feedback {
            let mut file = Output::open(Some(&folder.join(file_name(path, &mut file_names))), &[])?;
            let diagnosis =
                if diagnosis.is_empty() { String::new() } else { format!("Likely cause: {diagnosis}.\n") };
            file.put(format!("{name}: {score} out of 10\n{diagnosis}\n{steps}{details}"))?;
            file.finish()?;
        }
        progress.add(1);
    }
    gradebook.map_or(Ok(()), Output::finish)?;
    table.finish()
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

/// A point for each right file, and one more for all nine.
fn mark_exports(folder: &Path) -> Result<Mark> {
    const SIZES: u32 = 9;
    let (mut mark, mut first_fault) = (Mark::default(), None);
    for size in 1..=SIZES {
        let name = format!("queens{size}.txt");
        let faults = export::faults(size, &folder.join(&name), &name, || {})?;
        mark.score += u32::from(faults.is_empty());
        mark.steps += &(faults.last().cloned().unwrap_or(name + ": right") + "\n");
        mark.details.extend(faults.iter().rev().skip(1).rev().map(|fault| format!("\n{fault}")));
        first_fault = first_fault.or(faults.last().cloned());
    }
    mark.score += u32::from(first_fault.is_none());
    mark.verdict = if first_fault.is_none() { "right" } else { "wrong" }.into();
    mark.diagnosis = first_fault.unwrap_or_default();
    mark.details.extend((!mark.details.is_empty()).then_some('\n'));
    Ok(mark)
}

/// Prefixes an apostrophe to any cell that a spreadsheet would take for a formula (CSV injection).
fn csv_row(cells: [&str; 5]) -> Result<Vec<u8>> {
    let as_text = |part: &str| {
        if part.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.into() }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    // In locales with a decimal comma, spreadsheets split cells at semicolons.
    writer.write_record(cells.map(|cell| cell.split(';').map(as_text).collect::<Vec<_>>().join(";")))?;
    Ok(writer.into_inner()?)
}

/// A plain file name that is not yet taken, even on a case-insensitive file system.
fn file_name(submission: &Path, taken: &mut HashSet<String>) -> String {
    let path = submission.to_string_lossy();
    let words: Vec<&str> =
        path.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let whole: Vec<char> = words.join("-").chars().collect();
    let stem: String = if whole.is_empty() {
        "submission".into()
    } else {
        whole[whole.len().saturating_sub(60)..].iter().collect()
    };
    let mut names =
        (1..).map(|number| if number == 1 { format!("{stem}.txt") } else { format!("{stem}.{number}.txt") });
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
