//! Runs a submitted program for a limited time, and leaves none of its processes behind. This is no sandbox.

use std::io::Read;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nqueens::exam::Ending;

use crate::{bugs, signals};

/// How many bytes are kept from the end of each standard stream.
const KEPT: usize = 64 << 10;
/// How long a stream may stay open after the last process that is known to hold it has gone.
const LINGER: Duration = Duration::from_millis(200);
const BETWEEN_LOOKS: Duration = Duration::from_millis(1);

pub struct Finished {
    pub ending: Ending,
    pub time: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub fn run(mut command: Command, limit: Duration) -> Result<Finished> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // As a subreaper, this process adopts any that leaves the group, once its parent dies.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let (others, start) = (children(), Instant::now());
    let child =
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().context("cannot start a shell")?;
    let mut tree = ProcessTree { child, others };
    let tails = [Tail::of(tree.child.stdout.take())?, Tail::of(tree.child.stderr.take())?];
    let ending = loop {
        signals::check()?;
        match tree.child.try_wait()? {
            _ if start.elapsed() >= limit => break Ending::TooSlow,
            Some(status) => break Ending::Status(as_a_shell_reports(status)),
            None => std::thread::sleep(BETWEEN_LOOKS),
        }
    };
    let time = start.elapsed();
    drop(tree);
    let [stdout, stderr] = tails.map(Tail::finish);
    Ok(Finished { ending, time, stdout, stderr })
}

fn as_a_shell_reports(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// A child and its descendants, which are killed when this is dropped.
struct ProcessTree {
    child: Child,
    /// This process's earlier children, which must not be killed.
    #[cfg_attr(not(unix), expect(dead_code))]
    others: Vec<i32>,
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        #[cfg(unix)]
        use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};
        #[cfg(unix)]
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.kill().and_then(|()| self.child.wait());
        #[cfg(unix)]
        while let Some(orphan) =
            children().into_iter().find(|child| !self.others.contains(child)).and_then(Pid::from_raw)
        {
            if kill_process(orphan, Signal::KILL).is_err()
                || waitpid(Some(orphan), WaitOptions::empty()).is_err()
            {
                self.others.push(orphan.as_raw_nonzero().get());
            }
        }
    }
}

/// The ids of this process's children, from `/proc`. Empty except on Linux.
fn children() -> Vec<i32> {
    let child = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let after_name = String::from_utf8_lossy(stat.rsplit(|&byte| byte == b')').next()?).into_owned();
        (after_name.split_whitespace().nth(1)?.parse() == Ok(std::process::id())).then_some(id)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}

/// The end of a stream, which a thread of its own drains.
struct Tail(Arc<Mutex<Vec<u8>>>, mpsc::Receiver<()>);

impl Tail {
    fn of(mut stream: Option<impl Read + Send + 'static>) -> Result<Self> {
        let (kept, (open, closed)) = (Arc::<Mutex<Vec<u8>>>::default(), mpsc::channel());
        let tail = Self(Arc::clone(&kept), closed);
        let drain = move || {
            let (_open, mut piece) = (open, vec![0; KEPT]);
            while let Some(Ok(len @ 1..)) = stream.as_mut().map(|stream| stream.read(&mut piece)) {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                let surplus = (kept.len() + len).saturating_sub(KEPT);
                kept.drain(..surplus);
                kept.extend_from_slice(&piece[..len]);
            }
        };
        bugs::spawn(drain).context("cannot start a thread")?;
        Ok(tail)
    }

    fn finish(self) -> Vec<u8> {
        let _ = self.1.recv_timeout(LINGER);
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
