//! Shell completions and the manual page, both made from the command line's grammar.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::cli::Cli;
use crate::output::Output;

pub fn completions(shell: Shell) -> Result<()> {
    if shell == Shell::Zsh {
        return Output::open(None, &[])?.put(zsh_script());
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nqueens", &mut script);
    Output::open(None, &[])?.put(script)
}

/// zsh would look for the command after the main job's INPUT and OUTPUT. So those are left out of the
/// grammar, and files are offered beside the commands.
fn zsh_script() -> String {
    let whole = Cli::command();
    let options = whole.get_arguments().filter(|argument| !argument.is_positional());
    let mut grammar = clap::Command::new("nqueens")
        .version(env!("CARGO_PKG_VERSION"))
        .args(options)
        .subcommands(whole.get_subcommands().cloned());
    let mut script = Vec::new();
    clap_complete::generate(Shell::Zsh, &mut grammar, "nqueens", &mut script);
    String::from_utf8_lossy(&script)
        .replacen(":_nqueens_commands\"", ":{_nqueens_commands; _files}\"", 1)
        .replacen("case $line[1] in", "case $line[1] in\n            (*[./]*) _files ;;", 1)
}

/// One page for everything, as the commands have no pages of their own to refer to.
pub fn page() -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let out = &mut Vec::new();
    let man = Man::new(command.clone().before_help(None::<&str>));
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    verbatim(
        "EXAMPLES",
        &command.get_before_help().map(ToString::to_string).unwrap_or_default().replace("Examples:\n", ""),
        out,
    )?;
    man.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let help = subcommand.clone().term_width(72).render_help().to_string();
        verbatim(&format!("NQUEENS {}", subcommand.get_name().to_uppercase()), &help, out)?;
    }
    let status = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    verbatim("EXIT STATUS", &status.replace("Exit status: ", "").replace(", ", "\n"), out)?;
    verbatim(
        "ENVIRONMENT",
        "NQUEENS_NO_SOLUTION  the text for `No Solution`\nNQUEENS_SIMD=off     use no optional vector instructions\nNO_COLOR             draw without colour",
        out,
    )?;
    Output::open(None, &[])?.put(out)
}

fn verbatim(title: &str, text: &str, out: &mut Vec<u8>) -> Result<()> {
    Ok(Roff::new()
        .control("SH", [title])
        .control("nf", [])
        .text([roman(text.trim_end())])
        .control("fi", [])
        .to_writer(out)?)
}
