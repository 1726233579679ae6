//! The `nqueens` command line. It uses the library's public API only.

mod bugs;
mod cli;
mod commands;
mod grading;
mod input;
mod machine;
mod output;
mod progress;
mod report;
mod signals;
mod staging;

use std::process::ExitCode;

use report::{FAILED, Report};

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    machine::spare_address_space();
    bugs::silence_panics();
    let cli = cli::Cli::from_arguments();
    let mut report = Report::default();
    let result = signals::install(!commands::never_waits(&cli))
        .and_then(|()| bugs::guarded("", || commands::run(cli, &mut report)));
    report.summarise();
    ExitCode::from(match result {
        Ok(()) => report.status(),
        Err(error) if error.is::<signals::Interrupted>() => signals::exit(),
        Err(error) if error.is::<output::ClosedPipe>() => report.status(),
        Err(error) => {
            report::print(format_args!("nqueens: {error:#}"));
            FAILED
        }
    })
}
