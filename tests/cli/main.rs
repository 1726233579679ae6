//! The built program, driven as a user would.
#![cfg(unix)]

mod classes;
mod classroom;
mod counting;
mod failing;
mod grading;
mod layers;
mod manual;
mod memory;
mod outputs;
mod pictures;
mod proving;
mod reading;
mod sampling;
mod scripts;
mod solving;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const PROGRAM: &str = env!("CARGO_BIN_EXE_nqueens");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A scratch folder, in which shell commands find `nqueens` on the path and the project at `$ROOT`.
struct Sandbox(tempfile::TempDir);

struct Ran {
    out: String,
    err: String,
}

impl Sandbox {
    fn new() -> Self {
        // Tests run in the background have SIGINT ignored, which children inherit. They do not inherit a handler.
        static HEED_SIGINT: std::sync::Once = std::sync::Once::new();
        HEED_SIGINT.call_once(|| {
            let always = std::sync::Arc::new(true.into());
            signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always).unwrap();
        });
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the folder that end in `suffix`.
    fn files(&self, suffix: &str) -> Vec<String> {
        let names = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name.ends_with(suffix)).collect()
    }

    fn shell(&self, script: &str) -> Command {
        let path =
            format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", script]).current_dir(self.0.path());
        command.env("PATH", path).env("ROOT", ROOT).env("NQUEENS", PROGRAM);
        command.env_remove("NQUEENS_NO_SOLUTION").env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    fn run(&self, script: &str, status: i32) -> Ran {
        let output = self.shell(script).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{script}\n{out:.2000}\n{err}");
        Ran { out, err }
    }

    #[track_caller]
    fn out(&self, script: &str) -> String {
        self.run(script, 0).out
    }

    /// Runs a command that must fail, and requires that it say why.
    #[track_caller]
    fn refused(&self, script: &str, reason: &str) {
        let err = self.run(script, 2).err;
        assert!(err.contains(reason), "{script}: {err}");
    }
}

fn signal(child: &std::process::Child, name: &str) {
    assert!(
        Command::new("bash")
            .args(["-c", &format!("kill -{name} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

/// The limit only keeps a broken build from hanging the tests.
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(10));
    }
}
