//! Each command's arguments.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ColorChoice, value_parser};
use nqueens::{Scheme, Shard};

use super::values::{
    BoardFormat, ConvertFormat, InputFormat, OtherKeys, OutputFormat, ReportFormat, parse_difficulty,
    parse_error, parse_percentage, parse_range, parse_time, parse_wording,
};

/// Where boards come from and results go.
#[derive(Args)]
pub struct Streams {
    /// One board: its size, then the column and row of each given queen. Or a file of boards
    #[arg(allow_negative_numbers = true, conflicts_with = "input")]
    pub board: Vec<String>,
    /// Read boards from FILE, or - for standard input
    #[arg(short, long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Write to FILE, which is replaced only once complete
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Streams {
    /// Takes an argument that is no number and names a file as the input, and with `takes_output` a second as the output.
    pub fn take_files(&mut self, takes_output: bool) {
        let is_name = |word: &String| word.parse::<f64>().is_err();
        let is_file = |word: &String| is_name(word) && (word == "-" || Path::new(word).exists());
        let most = if takes_output && self.output.is_none() { 2 } else { 1 };
        if self.board.len() <= most
            && self.board.first().is_some_and(is_file)
            && self.board.iter().all(is_name)
        {
            let mut files = self.board.drain(..).map(PathBuf::from);
            (self.input, self.output) = (files.next(), files.next().or(self.output.take()));
        }
    }
}

#[derive(Args)]
pub struct Reading {
    /// The input's format [default: detected from its start]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<InputFormat>,
    /// Columns and rows count from 0, in both input and output
    #[arg(long)]
    pub zero_based: bool,
    /// The characters that are queens in a grid
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    pub queen: Option<String>,
    /// The characters that are blocked squares in a grid
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    pub blocked: Option<String>,
    /// What to do with a JSON board's unknown keys, and with a table's unknown columns that look like squares
    #[arg(long, value_name = "ACTION", default_value = "refuse")]
    pub other_keys: OtherKeys,
    /// No progress bar and no notes
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct Limits {
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Give up on a board after this long, such as 30s or 500ms
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub struct Wording {
    /// The text to use in place of `No Solution`
    #[arg(long, value_name = "TEXT", env = "NQUEENS_NO_SOLUTION", value_parser = parse_wording)]
    no_solution: Option<String>,
}

impl Wording {
    pub fn no_solution(&self) -> &str {
        let custom = self.no_solution.as_deref().filter(|text| !text.trim().is_empty());
        custom.unwrap_or(nqueens::format::Word::NoSolution.as_str())
    }
}

#[derive(Args)]
pub struct Colouring {
    /// When to use colour; NO_COLOR turns off `auto`
    #[arg(long, value_name = "WHEN", default_value = "auto", num_args = 0..=1, default_missing_value = "always")]
    pub color: ColorChoice,
}

#[derive(Args)]
pub struct SolveOptions {
    /// How answers are written
    #[arg(long, default_value = "pairs")]
    pub format: OutputFormat,
    /// Give the lexicographically first completion past size 16 too
    #[arg(long)]
    pub first: bool,
    /// Report each board's engine and effort: in JSON answers, or else as totals on standard error
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub wording: Wording,
}

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    pub streams: Streams,
    #[command(flatten)]
    pub options: SolveOptions,
}

#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub streams: Streams,
    /// Stop after K completions of each board
    #[arg(long, value_name = "K")]
    pub limit: Option<u128>,
    /// One solution from each symmetry class of an empty board
    #[arg(long)]
    pub fundamental: bool,
    /// How completions are written
    #[arg(long, default_value = "pairs")]
    pub format: OutputFormat,
    /// List in lexicographic order past size 16 too
    #[arg(long)]
    pub first: bool,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Count {
    #[command(flatten)]
    pub streams: Streams,
    /// Stop counting at K
    #[arg(long, value_name = "K", conflicts_with_all = ["checkpoint", "shard"])]
    pub limit: Option<u128>,
    /// Count an empty board's solutions up to rotation and reflection
    #[arg(long)]
    pub fundamental: bool,
    /// Save one board's progress in FILE, and resume from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Count only part I of K; `merge` adds up the parts
    #[arg(long, value_name = "I/K", requires = "checkpoint", conflicts_with = "output")]
    pub shard: Option<Shard>,
    /// Number the work as other shards do: lattice-1, lattice-2 or prefix-1
    #[arg(long, value_name = "NAME", conflicts_with = "limit")]
    pub scheme: Option<Scheme>,
    /// Count the completions that use each square. With `-o FILE.svg`, draw a heat map
    #[arg(long, conflicts_with_all = ["limit", "fundamental", "checkpoint", "shard", "scheme"])]
    pub squares: bool,
    /// How counts are written; every format but json gives the bare number
    #[arg(long, default_value = "pairs")]
    pub format: OutputFormat,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Sample {
    #[command(flatten)]
    pub streams: Streams,
    /// How many completions of each board to draw
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    pub samples: u64,
    /// The same seed gives the same draws [default: a fresh one, noted on standard error]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Draw exactly evenly, however long the count takes
    #[arg(long)]
    pub exact: bool,
    /// How completions are written
    #[arg(long, default_value = "pairs")]
    pub format: OutputFormat,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Estimate {
    #[command(flatten)]
    pub streams: Streams,
    /// The relative standard error to reach [default: 1%; 5% with --squares or past 200 empty columns; 25% past 2,000]
    #[arg(long, value_name = "SHARE", value_parser = parse_error)]
    pub error: Option<f64>,
    /// The same seed gives the same estimate [default: a fresh one, noted on standard error]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Estimate even where an exact count is quicker
    #[arg(long)]
    pub no_exact: bool,
    /// Give the share of the completions that use each square. With `-o FILE.svg`, draw a heat map
    #[arg(long)]
    pub squares: bool,
    /// How estimates are written; every format but json gives the same text
    #[arg(long, default_value = "pairs")]
    pub format: OutputFormat,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Merge {
    /// The checkpoint of each shard
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Give the count up to rotation and reflection
    #[arg(long)]
    pub fundamental: bool,
    /// Count a random share of the work again, such as 1%, and give the total only if it agrees
    #[arg(long, value_name = "SHARE", value_parser = parse_percentage)]
    pub audit: Option<f64>,
    /// How many threads the audit uses [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// No progress bar and no notes
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct Export {
    /// Sizes, such as 4, 1-9 or 4,6,8
    #[arg(default_value = "1-9", value_delimiter = ',', value_parser = parse_range)]
    pub sizes: Vec<RangeInclusive<u32>>,
    /// The folder that holds the files
    #[arg(long, default_value = ".")]
    pub dir: PathBuf,
    /// Grade the existing files instead of writing them
    #[arg(long)]
    pub check: bool,
    /// No progress bar and no notes
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub streams: Streams,
    /// Grade this file of answers to the boards
    #[arg(long, value_name = "FILE")]
    pub answers: Option<PathBuf>,
    /// Accept answers in any form; an empty line is a missing answer
    #[arg(long, requires = "answers")]
    pub lenient: bool,
    /// Like --lenient, for a language model's whole reply: judge only its last marked answer
    #[arg(long, requires = "answers")]
    pub extract: bool,
    /// Like --lenient, for JSON that holds each answer under this key, or at a pointer such as /output/text
    #[arg(long, value_name = "KEY", requires = "answers")]
    pub answer_key: Option<String>,
    /// Like --lenient, and an answer may list only the new queens
    #[arg(long, requires = "answers")]
    pub add_givens: bool,
    /// Take several answers for each id, and end with pass@K for each K, such as 1,5
    #[arg(long, value_name = "K", requires = "answers", value_delimiter = ',', value_parser = value_parser!(u64).range(1..))]
    pub pass_at: Vec<u64>,
    /// How grades are written: a line for each failure, or an object for each board [default: text]
    #[arg(long, requires = "answers")]
    pub format: Option<ReportFormat>,
    /// A placement must have a queen in every column
    #[arg(long)]
    pub complete: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub wording: Wording,
}

#[derive(Args)]
pub struct Grade {
    /// A program of the form PROGRAM INPUT OUTPUT, or a folder or an archive to build one from
    #[arg(required_unless_present = "class", value_name = "SUBMISSION")]
    pub submissions: Vec<PathBuf>,
    /// Grade everyone in a folder or a zip: plain, or as Canvas, Gradescope or Moodle exports it
    #[arg(long, value_name = "PATH", conflicts_with = "submissions")]
    pub class: Option<PathBuf>,
    /// Arguments that each program gets before INPUT and OUTPUT
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<OsString>,
    /// The shell command that builds a copy of each folder [default: make, on the source alone]
    #[arg(long, value_name = "CMD")]
    pub build: Option<String>,
    /// The shell command that runs the built program, in that copy [default: ./nqueens]
    #[arg(long, value_name = "CMD")]
    pub run: Option<String>,
    /// Grade N at a time, which changes no score [default: 1, or with --class one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// The time limit for each run
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = parse_time)]
    pub timeout: Duration,
    /// The same seed gives the same boards [default: a fresh one, noted on standard error]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Use the boards of FILE
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    pub boards: Option<PathBuf>,
    /// Grade folders of queens1.txt to queens9.txt, or those that --run writes
    #[arg(long, conflicts_with_all = ["seed", "boards", "arguments"])]
    pub exports: bool,
    /// Write a gradebook to FILE
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a file for each submission in DIR
    #[arg(long, value_name = "DIR")]
    pub feedback: Option<PathBuf>,
    /// Write Gradescope's results for one submission to FILE
    #[arg(long, value_name = "FILE", conflicts_with = "class")]
    pub gradescope: Option<PathBuf>,
    /// A table, or an object for each submission
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// Report each run and then the score, instead of the table
    #[arg(long, conflicts_with = "format")]
    pub steps: bool,
    /// Write the table to FILE
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// No progress bar and no notes
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub wording: Wording,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.help("Write to FILE; a name that ends in .html gets a page that plays the search")))]
pub struct TraceArguments {
    #[command(flatten)]
    pub streams: Streams,
    /// Stop after K steps [default: none, or 20000 for a page]
    #[arg(long, value_name = "K")]
    pub limit: Option<u64>,
    /// How steps are written
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.help("Write to FILE; a name that ends in .svg gets an SVG picture")))]
pub struct Explain {
    #[command(flatten)]
    pub streams: Streams,
    /// How explanations are written
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub colouring: Colouring,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.required(true).value_name("STEM").help("Write STEM.opb and STEM.pbp")))]
pub struct Prove {
    #[command(flatten)]
    pub streams: Streams,
    /// Give the lexicographically first completion, and prove that none comes before it
    #[arg(long)]
    pub first: bool,
    /// How the answer is written
    #[arg(long, default_value = "pairs")]
    pub format: OutputFormat,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub wording: Wording,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.help("Write to FILE; a name that ends in .svg gets an SVG picture")))]
pub struct Show {
    #[command(flatten)]
    pub streams: Streams,
    /// Draw these answers on the boards
    #[arg(long, value_name = "FILE")]
    pub answers: Option<PathBuf>,
    /// Accept answers in any form
    #[arg(long, requires = "answers")]
    pub lenient: bool,
    #[command(flatten)]
    pub colouring: Colouring,
    #[command(flatten)]
    pub wording: Wording,
}

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    pub streams: Streams,
    /// How boards are written; opb, pb, cnf and lp are models
    #[arg(long)]
    pub format: ConvertFormat,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Generate {
    /// The size, or a range of sizes
    #[arg(long, value_name = "RANGE", default_value = "8-11", value_parser = parse_range)]
    pub size: RangeInclusive<u32>,
    /// How many queens are given [default: 1-3, or with --unique as few as needed]
    #[arg(long, value_name = "RANGE", value_parser = parse_range)]
    pub givens: Option<RangeInclusive<u32>>,
    /// How many boards to make
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub boards: u64,
    /// The same seed gives the same boards [default: a fresh one, noted on standard error]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Only boards that have a completion
    #[arg(long)]
    pub solvable: bool,
    /// Only boards that have exactly one completion
    #[arg(long)]
    pub unique: bool,
    /// Only boards that have no completion, though their givens do not attack each other
    #[arg(long, conflicts_with_all = ["solvable", "unique"])]
    pub unsolvable: bool,
    /// How many squares are blocked
    #[arg(long, value_name = "RANGE", default_value = "0", value_parser = parse_range)]
    pub blocked: RangeInclusive<u32>,
    /// How many whole diagonals are blocked
    #[arg(long, value_name = "RANGE", default_value = "0", value_parser = parse_range)]
    pub diagonals: RangeInclusive<u32>,
    /// No board twice, even rotated or reflected
    #[arg(long)]
    pub distinct: bool,
    /// Start --solvable and --unique boards from an even draw of the solutions
    #[arg(long, conflicts_with = "unsolvable")]
    pub even: bool,
    /// Only boards whose difficulty is in this range
    #[arg(long, value_name = "RANGE", value_parser = parse_difficulty)]
    pub difficulty: Option<RangeInclusive<u64>>,
    /// Add each board's `solution` and `difficulty`
    #[arg(long)]
    pub with_answers: bool,
    /// How boards are written [default: lines, or json with blocked squares or answers]
    #[arg(long)]
    pub format: Option<BoardFormat>,
    /// Columns and rows count from 0
    #[arg(long)]
    pub zero_based: bool,
    /// Write to FILE, which is replaced only once complete
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// No progress bar and no notes
    #[arg(short, long)]
    pub quiet: bool,
}
