//! Projects the time of counts that are too long to run, from units sampled in proportion to their
//! estimated cost. Run with `cargo bench --bench projection -- 22 23 24`.
//!
//! It uses only the first release's API, so a copy in that release's checkout times the same units there.

use std::time::Instant;

use nqueens::{Board, CountError, Solver};

const SAMPLES: usize = 12;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("size       units  core-hours  standard error  estimated MiB  peak MiB so far");
    for size in std::env::args().filter_map(|argument| argument.parse().ok()) {
        let board = Board::new(size)?;
        let plan = Solver::new().plan(&board)?;
        let total: f64 = (0..plan.units()).map(|unit| plan.cost(unit)).sum();
        let (mut counter, mut passed, mut paces) = (plan.counter(), 0.0, Vec::new());
        for unit in 1..plan.units() {
            passed += plan.cost(unit);
            if passed >= total * (paces.len() as f64 + 0.5) / SAMPLES as f64 {
                // Count the previous unit first, to build the lists that a real run would have cached.
                counter.tally(unit - 1)?;
                let (start, before) = (Instant::now(), core_seconds());
                counter.tally(unit)?;
                let on_core = core_seconds().zip(before).map(|(now, before)| now - before);
                paces.push(on_core.unwrap_or(start.elapsed().as_secs_f64()) / plan.cost(unit));
            }
        }
        let (samples, projections) = (paces.len() as f64, paces.iter().map(|pace| total * pace / 3600.0));
        let hours = projections.clone().sum::<f64>() / samples;
        let error =
            (projections.map(|one| (one - hours).powi(2)).sum::<f64>() / samples / (samples - 1.0)).sqrt();
        let Err(CountError::OutOfMemory { needed, .. }) = Solver::new().with_memory_limit(0).plan(&board)
        else {
            return Err("this size needs no lists".into());
        };
        println!(
            "{size:4} {:11} {hours:11.3} {error:15.3} {:14} {:>16}",
            plan.units(),
            needed >> 20,
            peak_mib().unwrap_or_default()
        );
    }
    Ok(())
}

/// This thread's CPU time, which unlike wall-clock time excludes other work on the machine.
fn core_seconds() -> Option<f64> {
    let nanoseconds = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(nanoseconds.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn peak_mib() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib: u64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some((kib >> 10).to_string())
}
