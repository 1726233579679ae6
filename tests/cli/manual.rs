//! The documentation says what the program does.

use std::fs;
use std::path::Path;

use crate::{PROGRAM, ROOT, Sandbox};

/// Runs each `console` block, whose lines are commands after `$ ` and then what they print. A command
/// must succeed, unless it ends in a comment such as `# status 2`.
#[test]
fn transcripts_are_true() {
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in
        pages.filter(|path| path.extension().unwrap() == "md").chain([Path::new(ROOT).join("README.md")])
    {
        let (text, sandbox) = (fs::read_to_string(&page).unwrap(), Sandbox::new());
        std::os::unix::fs::symlink(PROGRAM, sandbox.path("nqueens")).unwrap();
        for block in text.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            for step in block.trim_end().split("\n$ ").skip(1) {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                let status =
                    command.rsplit_once("# status ").map_or(0, |(_, status)| status.parse().unwrap());
                let printed = sandbox.run(&format!("exec 2>&1; {command}"), status).out;
                assert_eq!(printed.trim_end(), expected, "{}: {command}", page.display());
                commands += 1;
            }
        }
    }
    assert!(commands > 10);
}

#[test]
fn help_leads_with_examples_and_the_manual_has_every_command() {
    let sandbox = Sandbox::new();
    let (page, completions) = (sandbox.out("nqueens man"), sandbox.out("nqueens completions bash"));
    for command in [
        "", "solve", "list", "count", "merge", "export", "check", "explain", "prove", "show", "convert",
        "generate", "grade", "trace", "sample", "estimate",
    ] {
        assert!(
            sandbox.out("nqueens --help").contains(&format!("\n  {command}")),
            "{command} is in no group"
        );
        let help = sandbox.out(&format!("nqueens {command} --help"));
        assert!(help.find("Example").unwrap() < help.find("Usage:").unwrap(), "{help}");
        assert!(
            page.contains(&format!("NQUEENS {}", command.to_uppercase())) && completions.contains(command)
        );
    }
}

#[test]
#[ignore = "needs zsh"]
fn zsh_completes_commands_their_options_and_files() {
    let sandbox = Sandbox::new();
    sandbox.write("boards.txt", "").out("nqueens completions zsh > _nqueens");
    let typed = "'nqueens gen' 'nqueens count --sch' 'nqueens boa' 'nqueens in.txt boa' 'nqueens --sta'";
    let completed =
        sandbox.out(&format!("TERM=dumb timeout 100 zsh \"$ROOT\"/tests/cli/complete.zsh {typed}"));
    let expected = ["generate", "count --scheme", "boards.txt", "in.txt boards.txt", "--stats"];
    assert_eq!(completed.lines().count(), expected.len(), "{completed}");
    for (line, expected) in completed.lines().zip(expected) {
        assert!(line.starts_with(&format!("typed:nqueens {expected}")), "{completed}");
    }
}
