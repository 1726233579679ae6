//! Runs a submitted program with limits on time and disk, and leaves none of its processes behind. This is no sandbox.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nqueens::exam::Ending;
use walkdir::WalkDir;

use super::copy::{Size, WorkingCopy};
use crate::{bugs, signals};

/// The largest file that a command may write, in `ulimit -f` blocks of 512 or 1024 bytes.
const MOST_BLOCKS: u32 = 1 << 17;
/// What a submission's commands may add to its folders, all together.
const MOST_GROWTH: Size = Size { bytes: 1 << 30, files: 100_000 };
const BETWEEN_MEASURES: Duration = Duration::from_millis(200);
/// How many bytes are kept from the end of each standard stream.
const KEPT: usize = 64 << 10;
/// How long a stream may stay open after the last process that is known to hold it has gone.
const LINGER: Duration = Duration::from_millis(200);
/// The status after SIGKILL, which the kernel sends when memory runs out.
const KILLED: i32 = 128 + 9;
const BETWEEN_LOOKS: Duration = Duration::from_millis(1);

/// Why a submission's grading stops at once.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error("it writes more than 1 GiB, or more than 100,000 files")]
    Disk,
    /// It was slow or was killed while others ran, which may be their doing.
    #[error("it needs the machine to itself")]
    Crowded,
}

/// How long a command may take.
#[derive(Clone, Copy)]
pub struct Limit {
    pub time: Duration,
    /// Set while other submissions run: the time after which the command is given up as [`Halt::Crowded`].
    pub in_company: Option<Duration>,
}

pub struct Finished {
    pub ending: Ending,
    pub time: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// A shell that runs `script` in a folder, with no input. Further arguments are the script's own.
pub fn shell(script: &str, folder: &Path) -> Command {
    let mut command = Command::new("sh");
    // The shell changes the folder, so that a submission that has removed its own fails alone.
    let script = format!(
        "cd -- \"$1\" || exit 126; shift; ulimit -c 0; ulimit -f {MOST_BLOCKS} 2> /dev/null\n{script}"
    );
    command.args([OsStr::new("-c"), script.as_ref(), "sh".as_ref(), folder.as_ref()]).stdin(Stdio::null());
    command
}

/// Runs a command of the submission in `copy`.
pub fn run(mut command: Command, limit: Limit, copy: &WorkingCopy) -> Result<Finished> {
    let scratch = copy.scratch.path();
    let temporary = scratch.join("tmp");
    let _ = std::fs::create_dir_all(&temporary);
    let mut tree = ProcessTree::start(command.env("TMPDIR", &temporary), temporary.clone())?;
    let (start, mut next_measure) = (Instant::now(), BETWEEN_MEASURES);
    let tails = [Tail::of(tree.child.stdout.take())?, Tail::of(tree.child.stderr.take())?];
    let ending = loop {
        signals::check()?;
        let (status, time) = (tree.child.try_wait()?.map(as_a_shell_reports), start.elapsed());
        if limit.in_company.is_some_and(|patience| time >= patience || status == Some(KILLED)) {
            return Err(Halt::Crowded.into());
        }
        match status {
            _ if time >= limit.time => break Ending::TooSlow,
            Some(status) => break Ending::Status(status),
            None if time < next_measure => {
                std::thread::sleep(BETWEEN_LOOKS.max(time / 200).min(20 * BETWEEN_LOOKS))
            }
            None if has_outgrown(scratch, copy.used) => return Err(Halt::Disk.into()),
            // Measuring takes a tenth of the time at most.
            None => next_measure = time + BETWEEN_MEASURES.max(10 * (start.elapsed() - time)),
        }
    };
    let time = start.elapsed();
    drop(tree);
    let [stdout, stderr] = tails.map(Tail::finish);
    Ok(Finished { ending, time, stdout, stderr })
}

fn has_outgrown(folder: &Path, start: Size) -> bool {
    let mut size = Size::default();
    WalkDir::new(folder).into_iter().flatten().any(|entry| {
        size =
            Size { bytes: size.bytes + entry.metadata().map_or(0, |file| file.len()), files: size.files + 1 };
        size.bytes > start.bytes + MOST_GROWTH.bytes || size.files > start.files + MOST_GROWTH.files
    })
}

fn as_a_shell_reports(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// This process's children that are no orphans of a command.
struct Children {
    /// Those that it had from the start, or cannot kill.
    spared: Vec<i32>,
    running: Vec<i32>,
}

fn known_children() -> MutexGuard<'static, Children> {
    static KNOWN: LazyLock<Mutex<Children>> = LazyLock::new(|| {
        // As a subreaper, this process adopts any that leaves its group, once its parent dies.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Mutex::new(Children { spared: children(), running: Vec::new() })
    });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child and its descendants, which are killed when this is dropped.
struct ProcessTree {
    child: Child,
    /// Their `TMPDIR`, which tells them from those of other submissions.
    #[cfg_attr(not(unix), expect(dead_code))]
    temporary: PathBuf,
}

impl ProcessTree {
    fn start(command: &mut Command, temporary: PathBuf) -> Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut known = known_children();
        let child =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().context("cannot start a shell")?;
        known.running.push(child.id() as i32);
        Ok(Self { child, temporary })
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        #[cfg(unix)]
        use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};
        #[cfg(unix)]
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.kill().and_then(|()| self.child.wait());
        let mut known = known_children();
        known.running.retain(|&id| id != self.child.id() as i32);
        // An orphan that has changed its environment waits until no command runs.
        #[cfg(unix)]
        let is_ours = |id: &i32, known: &Children| {
            let has_our_folder = |environment: Vec<u8>| {
                memchr::memmem::find(&environment, self.temporary.as_os_str().as_encoded_bytes()).is_some()
            };
            !known.spared.contains(id)
                && !known.running.contains(id)
                && (known.running.is_empty()
                    || std::fs::read(format!("/proc/{id}/environ")).is_ok_and(has_our_folder))
        };
        #[cfg(unix)]
        while let Some(orphan) = children().into_iter().find(|id| is_ours(id, &known)).and_then(Pid::from_raw)
        {
            if kill_process(orphan, Signal::KILL).is_err()
                || waitpid(Some(orphan), WaitOptions::empty()).is_err()
            {
                known.spared.push(orphan.as_raw_nonzero().get());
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
