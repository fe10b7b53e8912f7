//! Times a command with its output discarded.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// A quick command is repeated until this much time has passed, or [`MAX_RUNS`] runs.
const TIME_PER_COMMAND: Duration = Duration::from_secs(3);
const MAX_RUNS: usize = 300;

/// What a command took.
#[derive(Clone, Copy)]
pub struct Cost {
    /// The median wall time of the runs.
    pub time: Duration,
    /// The median time on processors, in the program and in the system, with that of its children.
    pub cpu_time: Option<Duration>,
    /// The greatest resident memory of any one process, mapped files included.
    pub peak_bytes: Option<u64>,
    pub runs: usize,
}

/// Runs a command repeatedly. A failure is an error, as it would make the figure meaningless.
pub fn measure(command: &mut Command) -> Result<Cost> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // On Linux a child's peak starts from this process's, which this resets to what is in use now.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let (mut times, mut usages) = (Vec::new(), Vec::new());
    while times.len() < MAX_RUNS && times.iter().sum::<Duration>() < TIME_PER_COMMAND {
        let start = Instant::now();
        let (succeeded, usage) =
            wait(command.spawn().with_context(|| format!("cannot start {command:?}"))?)?;
        times.push(start.elapsed());
        ensure!(succeeded, "{command:?} failed");
        usages.extend(usage);
    }
    Ok(Cost {
        runs: times.len(),
        time: median(times).unwrap_or_default(),
        cpu_time: median(usages.iter().map(|it| it.cpu_time).collect()),
        peak_bytes: usages.iter().map(|it| it.peak_bytes).max(),
    })
}

fn median(mut times: Vec<Duration>) -> Option<Duration> {
    times.sort_unstable();
    times.get(times.len() / 2).copied()
}

/// What the system counted for one run.
struct Usage {
    cpu_time: Duration,
    peak_bytes: u64,
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only wait4 gives the memory of one child")]
fn wait(child: Child) -> Result<(bool, Option<Usage>)> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage), usage)
    };
    ensure!(waited > 0, std::io::Error::last_os_error());
    let duration = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    let cpu_time = duration(usage.ru_utime) + duration(usage.ru_stime);
    Ok((status == 0, Some(Usage { cpu_time, peak_bytes: usage.ru_maxrss as u64 * 1024 })))
}

#[cfg(not(target_os = "linux"))]
fn wait(mut child: Child) -> Result<(bool, Option<Usage>)> {
    Ok((child.wait()?.success(), None))
}
