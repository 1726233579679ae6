//! Projects the time of counts that are too long to run. Run with `cargo bench --bench projection -- 23 24 25`.
//!
//! Each class is a stratum, in which random pairs of sets of rows are timed. Each further pair goes to the class where it
//! cuts the error most.

use std::time::Instant;

use nqueens::{Board, CountError, Plan, Solver};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The standard error to reach, as a share of the projection.
const ERROR: f64 = 0.08;
/// The fewest samples of a class, and of one that takes over a tenth of the time. Fewer would understate the error.
const FEWEST: usize = 3;
const FEWEST_IF_LARGE: usize = 12;
/// From the middle class outwards, times fall severalfold at each step. Classes past one with less than this share of the
/// total are left out.
const NEGLIGIBLE: f64 = 0.01;

struct Stratum {
    class: usize,
    hours: Vec<f64>,
}

impl Stratum {
    fn mean(&self) -> f64 {
        self.hours.iter().sum::<f64>() / self.hours.len() as f64
    }

    /// The variance of the mean.
    fn variance(&self) -> f64 {
        let (mean, samples) = (self.mean(), self.hours.len() as f64);
        self.hours.iter().map(|one| (one - mean).powi(2)).sum::<f64>() / samples / (samples - 1.0)
    }
}

/// The core-hours, and their standard error.
fn project(plan: &Plan, middle: usize) -> (f64, f64) {
    let (mut rng, start) = (Xoshiro256PlusPlus::seed_from_u64(1), Instant::now());
    let clock = || core_seconds().unwrap_or_else(|| start.elapsed().as_secs_f64());
    let mut sample = |class| plan.class_seconds(class, rng.random(), clock).map(|seconds| seconds / 3600.0);
    let total = |strata: &[Stratum]| strata.iter().map(Stratum::mean).sum::<f64>();
    let mut strata = Vec::new();
    for classes in [Vec::from_iter((0..middle).rev()), Vec::from_iter(middle..2 * middle)] {
        for class in classes {
            let Some(hours) = (0..FEWEST).map(|_| sample(class)).collect() else {
                break;
            };
            strata.push(Stratum { class, hours });
            if strata[strata.len() - 1].mean() < NEGLIGIBLE * total(&strata) {
                break;
            }
        }
    }
    loop {
        let (hours, error) = (total(&strata), strata.iter().map(Stratum::variance).sum::<f64>().sqrt());
        let has_too_few =
            |stratum: &Stratum| stratum.hours.len() < FEWEST_IF_LARGE && stratum.mean() > hours / 10.0;
        let gain = |stratum: &Stratum| {
            if has_too_few(stratum) {
                f64::MAX
            } else {
                stratum.variance() / (stratum.hours.len() + 1) as f64
            }
        };
        match strata.iter_mut().max_by(|one, other| gain(one).total_cmp(&gain(other))) {
            Some(stratum) if error > ERROR * hours || has_too_few(stratum) => {
                stratum.hours.extend(sample(stratum.class))
            }
            _ => return (hours, error),
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("size       units  core-hours  standard error  estimated MiB  peak MiB so far  seconds");
    for size in std::env::args().filter_map(|argument| argument.parse().ok()) {
        let (board, start) = (Board::new(size)?, Instant::now());
        let plan = Solver::new().with_memory_limit(u64::MAX).plan(&board)?;
        let (hours, error) = project(&plan, (size as usize).div_ceil(4));
        let Err(CountError::OutOfMemory { needed, .. }) = Solver::new().with_memory_limit(0).plan(&board)
        else {
            return Err("this size needs no lists".into());
        };
        let (units, peak, seconds) =
            (plan.units(), peak_mib().unwrap_or_default(), start.elapsed().as_secs());
        println!("{size:4} {units:11} {hours:11.3} {error:15.3} {:14} {peak:>16} {seconds:8}", needed >> 20);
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
