//! The command line's grammar and help.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, value_parser};
use nqueens::format::{Format, Notation, Style};
use nqueens::{Board, Scheme, Shard};

/// Puts the examples before the options.
const EXAMPLES_FIRST: &str =
    "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

/// Complete, list, count, check, explain and draw N-Queens boards.
#[derive(Parser)]
#[command(
    name = "nqueens",
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true,
    help_template = EXAMPLES_FIRST,
    before_help = "Examples:
  nqueens boards.txt answers.txt    answer each line, such as `11 4 4 6 3`:
                                    a size, then each queen's column and row
  nqueens solve 8 4 4 | nqueens show
  nqueens explain 8 4 4 6 3
  nqueens count 16
  nqueens check -i boards.txt --answers theirs.txt",
    after_help = "Exit status: 0 all answered, 1 a check found a fault, 2 the run failed, \
                  3 a board was left Unknown, 4 a line was invalid."
)]
#[command(mut_subcommands(|command| command.help_template(EXAMPLES_FIRST)))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A file of boards, or - for standard input
    #[arg(required = true)]
    pub input: Option<PathBuf>,
    /// Where the answers go [default: standard output]
    pub output: Option<PathBuf>,
    #[arg(hide = true)]
    pub surplus: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub options: SolveOptions,
}

impl Cli {
    /// `--color` takes its value from the next word only if that is a word: `show --color 4` draws size 4.
    pub fn from_arguments() -> Self {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        for i in 1..arguments.len() {
            let next = arguments[i].to_string_lossy();
            if arguments[i - 1] == "--" {
                break;
            } else if arguments[i - 1] == "--color" && !next.starts_with(char::is_alphabetic) {
                arguments[i - 1] = "--color=always".into();
            }
        }
        Self::parse_from(arguments)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a completion, or `No Solution`, for each board
    #[command(before_help = "Examples:
  nqueens solve 11 4 4 6 3
  nqueens solve -i boards.txt -o answers.txt --timeout 30s")]
    Solve(Solve),
    /// Write every completion
    #[command(before_help = "Examples:
  nqueens list 8 --fundamental
  nqueens list 40 1 5 --limit 3 --format rows")]
    List(List),
    /// Count the completions
    #[command(before_help = "Examples:
  nqueens count 18
  nqueens count 8 4 4 6 1 --limit 2              is the completion unique?
  nqueens count 22 --checkpoint q22.part         run it again to resume
  nqueens count 24 --shard 3/16 --checkpoint q24-3.part")]
    Count(Count),
    /// Add up the checkpoints of a count's shards
    #[command(before_help = "Example:\n  nqueens merge q24-*.part")]
    Merge(Merge),
    /// Write all solutions of each size to queens<n>.txt, or grade such files
    #[command(before_help = "Examples:
  nqueens export                        queens1.txt to queens9.txt
  nqueens export 4,6,8 --check --dir submission")]
    Export(Export),
    /// Check placements for attacks, or grade a file of answers
    #[command(before_help = "Examples:
  nqueens check 8 4 4 6 3
  nqueens check --complete 2 4 1 3
  nqueens check -i boards.txt --answers theirs.txt
  nqueens check -i boards.jsonl --answers model.jsonl --lenient --format json")]
    Check(Check),
    /// Build, run and score a class's programs on secret boards
    #[command(before_help = "Examples:
  nqueens grade submissions/* --csv marks.csv --feedback notes
  nqueens grade submissions/* --build true --run 'python3 nqueens.py' --timeout 30s
  nqueens grade --exports submissions/*")]
    Grade(Grade),
    /// Show the search step by step, as a list or as a page that plays it
    #[command(before_help = "Examples:
  nqueens trace 4
  nqueens trace 8 4 4 -o search.html")]
    Trace(Trace),
    /// Say why a board has no solution, or which squares still lead to one
    #[command(before_help = "Examples:
  nqueens explain 8 4 4 6 3
  nqueens explain 6 1 1 -o why.svg
  nqueens explain -i boards.txt --format json")]
    Explain(Explain),
    /// Solve one board, and write a certificate that VeriPB checks
    #[command(before_help = "Examples:
  nqueens prove 8 4 4 6 3 -o no && veripb no.opb no.pbp
  nqueens prove 62 --first -o first62            no solution comes before this one")]
    Prove(Prove),
    /// Draw boards or answers, in the terminal or as SVG
    #[command(before_help = "Examples:
  nqueens solve 8 4 4 | nqueens show
  nqueens show -i boards.txt --answers answers.txt -o boards.svg")]
    Show(Show),
    /// Rewrite boards in another format, or one board as a model for other solvers
    #[command(before_help = "Examples:
  nqueens convert -i boards.txt --format json
  nqueens convert 8 4 4 6 3 --format cnf | cadical")]
    Convert(Convert),
    /// Make random boards
    #[command(before_help = "Examples:
  nqueens generate --size 8-11 --givens 1-3 --boards 50 --seed 7
  nqueens generate --size 9-12 --unique --distinct --with-answers --boards 1000
  nqueens generate --size 30 --givens 0 --blocked 700")]
    Generate(Generate),
    /// Write a shell's completion script
    #[command(
        before_help = "Example:\n  nqueens completions bash > ~/.local/share/bash-completion/completions/nqueens"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual page
    #[command(before_help = "Example:\n  nqueens man | man -l -")]
    Man,
}

/// Where boards come from and results go.
#[derive(Args)]
pub struct Streams {
    /// One board: its size, then the column and row of each given queen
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

#[derive(Args)]
pub struct Reading {
    /// The input's format [default: told by its start]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<InputFormat>,
    /// Columns and rows count from 0, in all that is read and written
    #[arg(long)]
    pub zero_based: bool,
    /// The characters that are queens in a grid
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    pub queen: Option<String>,
    /// The characters that are blocked squares in a grid
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    pub blocked: Option<String>,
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
    /// The text that stands for `No Solution`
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
    /// Report each board's engine and effort: in JSON answers, or else summed up on standard error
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
    /// Number the work as an older checkpoint does: lattice-1 or prefix-1
    #[arg(long, value_name = "NAME", conflicts_with = "limit")]
    pub scheme: Option<Scheme>,
    /// How counts are written; all but json give the bare number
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
}

#[derive(Args)]
pub struct Export {
    /// Sizes, such as 4, 1-9 or 4,6,8
    #[arg(default_value = "1-9", value_delimiter = ',', value_parser = parse_range)]
    pub sizes: Vec<RangeInclusive<u32>>,
    /// The folder of the files
    #[arg(long, default_value = ".")]
    pub dir: PathBuf,
    /// Grade the files that are there, and write none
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
    /// Take those answers in any form, and an empty line as a missing one
    #[arg(long, requires = "answers")]
    pub lenient: bool,
    /// How they are graded: a line for each failure, or an object for each board [default: text]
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
    /// A program of the form PROGRAM INPUT OUTPUT, or a folder to build one from
    #[arg(required = true, value_name = "SUBMISSION")]
    pub submissions: Vec<PathBuf>,
    /// Arguments that each program gets before INPUT and OUTPUT
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<OsString>,
    /// The shell command that builds a copy of each folder
    #[arg(long, value_name = "CMD", default_value = "make")]
    pub build: String,
    /// The shell command that runs it there
    #[arg(long, value_name = "CMD", default_value = "./nqueens")]
    pub run: String,
    /// The limit on each run
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = parse_time)]
    pub timeout: Duration,
    /// The same seed gives the same boards [default: a fresh one, noted on standard error]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Use the boards of FILE
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    pub boards: Option<PathBuf>,
    /// Grade folders of queens1.txt to queens9.txt, and run nothing
    #[arg(long, conflicts_with_all = ["build", "run", "timeout", "seed", "boards", "arguments"])]
    pub exports: bool,
    /// Write a gradebook to FILE
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a file for each submission in DIR
    #[arg(long, value_name = "DIR")]
    pub feedback: Option<PathBuf>,
    /// Tell of each run and then the score, in place of the table
    #[arg(long)]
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
pub struct Trace {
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
    /// Take those answers in any form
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
    /// How boards are written; opb, cnf and lp are models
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
    /// How many queens are given [default: 1-3, or with --unique as few as it takes]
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
    /// Only boards that have no completion, though their givens leave each other alone
    #[arg(long, conflicts_with_all = ["solvable", "unique"])]
    pub unsolvable: bool,
    /// How many squares are blocked
    #[arg(long, value_name = "RANGE", default_value = "0", value_parser = parse_range)]
    pub blocked: RangeInclusive<u32>,
    /// How many whole diagonals are blocked
    #[arg(long, value_name = "RANGE", default_value = "0", value_parser = parse_range)]
    pub diagonals: RangeInclusive<u32>,
    /// No board twice, however turned or mirrored
    #[arg(long)]
    pub distinct: bool,
    /// Add each board's `solution` and `difficulty`
    #[arg(long)]
    pub with_answers: bool,
    /// How boards are written [default: lines, or json for what those cannot hold]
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

/// Declares the values of an option, each mapped to one of the library's.
macro_rules! choices {
    ($name:ident => $target:ident { $($(#[$attribute:meta])* $choice:ident => $variant:ident),* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
        pub enum $name {
            $($(#[$attribute])* $choice),*
        }

        impl From<$name> for $target {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$choice => Self::$variant),*
                }
            }
        }
    };
}

choices!(InputFormat => Format { Lines => Lines, Grid => Grid, Json => Json, Csplib => Csplib, Answers => Answers, Rows => Rows, Fen => Fen });
choices!(OutputFormat => Style { Pairs => Pairs, Rows => Rows, Grid => Grid, Json => Json });
choices!(BoardFormat => Style { #[value(alias = "pairs")] Lines => Pairs, Grid => Grid, Json => Json });
choices!(ConvertFormat => Notation { Lines => Lines, Rows => Rows, Grid => Grid, Json => Json, Fen => Fen, Opb => Opb, Cnf => Cnf, Lp => Lp });
choices!(ReportFormat => Style { Text => Pairs, Json => Json });

fn parse_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let number = |text: &str| match text.trim().parse::<u128>() {
        Ok(number) if number > Board::MAX_SIZE.into() => Err(nqueens::BoardError::TooLarge.to_string()),
        Ok(number) => Ok(number as u32),
        Err(_) => Err("expected a number such as 8, or a range such as 8-11".to_owned()),
    };
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    let range = number(low)?..=number(high)?;
    if range.is_empty() { Err("the range runs backwards".into()) } else { Ok(range) }
}

/// A bare number is in seconds.
fn parse_time(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}

fn parse_wording(text: &str) -> Result<String, &'static str> {
    if text.contains(['\n', '\r']) { Err("an answer must be one line") } else { Ok(text.to_owned()) }
}
