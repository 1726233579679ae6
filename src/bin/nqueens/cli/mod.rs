//! The command line's grammar and help.

mod arguments;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use arguments::*;
pub use values::{ConvertFormat, InputFormat, OtherKeys, ReportFormat, parse_range};

use crate::report;

/// The commands, as `--help` lists them.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Solve", &["solve", "list", "count", "merge"]),
    ("Sample", &["sample", "estimate"]),
    ("Understand", &["explain", "prove", "trace", "show"]),
    ("Check", &["check", "grade"]),
    ("Make", &["generate", "export", "convert"]),
    ("Set up", &["completions", "man"]),
];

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
    #[command(flatten)]
    pub main_job: MainJob,
}

#[derive(Args)]
pub struct MainJob {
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
    /// `--color` takes its value from the next word only if it starts with a letter: `show --color 4` draws size 4.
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
        Self::of_main_job(&arguments).unwrap_or_else(|| {
            let matches = with_groups(Self::command()).try_get_matches_from(arguments);
            matches
                .and_then(|matches| Self::from_arg_matches(&matches))
                .unwrap_or_else(|message| exit_with(&message))
        })
    }

    /// Parses `INPUT OUTPUT` alone: building every command's grammar takes longer than solving a short file.
    fn of_main_job(arguments: &[OsString]) -> Option<Self> {
        let [_, input, _] = arguments else {
            return None;
        };
        if input.to_str().is_some_and(|word| word == "help" || Command::has_subcommand(word)) {
            return None;
        }
        let matches =
            MainJob::augment_args(clap::Command::new("nqueens")).try_get_matches_from(arguments).ok()?;
        Some(Self { command: None, main_job: MainJob::from_arg_matches(&matches).ok()? })
    }
}

/// Prints the help, the version or a usage error, and exits. clap's own `exit` ignores a failed write.
fn exit_with(message: &clap::Error) -> ! {
    match message.print().and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            report::print(format_args!("nqueens: cannot write to standard output: {error}"));
            std::process::exit(report::FAILED.into())
        }
        _ => std::process::exit(message.exit_code()),
    }
}

/// clap has one heading for all commands, so their list is written here.
fn with_groups(cli: clap::Command) -> clap::Command {
    let (header, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let mut template = String::from("{about-with-newline}\n{before-help}{usage-heading} {usage}\n");
    for (group, names) in GROUPS {
        template += &format!("\n{header}{group}:{header:#}\n");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
            template += &format!("  {literal}{name:13}{literal:#}{about}\n");
        }
    }
    template += &format!(
        "\n{header}Arguments:{header:#}\n{{positionals}}\n\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    cli.help_template(template)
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
  nqueens count 4-16                             each size, and its count
  nqueens count 8 4 4 6 1 --limit 2              is the completion unique?
  nqueens count 22 --checkpoint q22.part         run it again to resume
  nqueens count 24 --shard 3/16 --checkpoint q24-3.part")]
    Count(Count),
    /// Draw completions at random, each as likely as any other
    #[command(before_help = "Examples:
  nqueens sample 16 --samples 1000 --seed 1 --format rows
  nqueens sample 100 1 1 | nqueens show -o random.svg")]
    Sample(Sample),
    /// Estimate the number of completions, with a standard error
    #[command(before_help = "Examples:
  nqueens estimate 100 --error 0.5%
  nqueens estimate 40 1 1 20 25 --squares -o heat.svg")]
    Estimate(Estimate),
    /// Add up the checkpoints of a count's shards
    #[command(before_help = "Example:\n  nqueens merge q24-*.part")]
    Merge(Merge),
    /// Write all solutions to queens<n>.txt, or grade such files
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
  nqueens grade --class submissions.zip --csv marks.csv --feedback notes
  nqueens grade submissions/* --run 'python3 nqueens.py' --timeout 30s
  nqueens grade --class submissions.zip --exports --run 'python3 n_queens_solver.py'")]
    Grade(Grade),
    /// Show the search step by step, as a list or a page that plays it
    #[command(before_help = "Examples:
  nqueens trace 4
  nqueens trace 8 4 4 -o search.html")]
    Trace(TraceArguments),
    /// Say why a board has no solution, or which squares lead to one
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
    /// Rewrite boards in another format, or as a model for other solvers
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
