//! The oracle and the seeded boards that unit tests, integration tests and benchmarks share.

// Each test or benchmark uses only part of this module.
#![allow(dead_code)]

pub mod boards;
pub mod odd;
pub mod oracle;

/// A column of `testdata/counts.txt`: 1 is all solutions, 2 the fundamental ones.
pub fn published(size: u32, column: usize) -> u128 {
    let rows = include_str!("../../testdata/counts.txt").lines().filter(|line| !line.starts_with('#'));
    let mut rows =
        rows.map(|line| line.split_whitespace().map(|field| field.parse().unwrap()).collect::<Vec<u128>>());
    rows.find(|row| row[0] == u128::from(size)).unwrap()[column]
}

/// Runs `job` in a rayon pool of its own.
pub fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

/// Whether VeriPB, which must be on the path, verifies that the model has no solution.
pub fn veripb_accepts(model: &[u8], proof: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let files = [("board.opb", model), ("board.pbp", proof)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let verdict = std::process::Command::new("veripb").args(files).output().expect("veripb is on the path");
    verdict.status.success() && String::from_utf8_lossy(&verdict.stdout).contains("s VERIFIED UNSATISFIABLE")
}
