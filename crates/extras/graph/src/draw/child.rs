//! Runs an engine's program within its time limit.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const HEAP_STEP_BYTES: usize = 16 << 20;

/// Why a graph was not drawn.
#[derive(Debug, thiserror::Error)]
pub enum DrawError {
    /// The engine's program could not be run.
    #[error("cannot run {}: {cause}", program.display())]
    Start {
        /// The program.
        program: OsString,
        /// What the system said.
        cause: io::Error,
    },
    /// The engine gave up, for this reason.
    #[error("the layout failed: {0}")]
    Failed(String),
    /// Neither the usual settings nor the cheap ones were quick enough.
    #[error("the layout took over {0:?}, even with cheaper settings")]
    TooSlow(Duration),
}

/// A program that lays graphs out.
#[derive(Clone, Debug)]
pub struct Engine {
    /// The program, which must do what `dot -Tjson` does.
    pub program: OsString,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// How long it may take. After that it gets as long again, with cheaper settings.
    pub time_limit: Duration,
}

pub(super) struct Answer {
    pub(super) json: String,
    /// Its standard error.
    pub(super) remarks: String,
}

/// `None` if the time ran out.
pub(super) fn run(engine: &Engine, dot: &str) -> Result<Option<Answer>, DrawError> {
    let cannot_run = |cause| DrawError::Start { program: engine.program.clone(), cause };
    let mut command = Command::new(&engine.program);
    command
        .args(&engine.arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // Otherwise glibc grows the heap of the layout's thread by a system call for each page.
    command.env("MALLOC_TOP_PAD_", HEAP_STEP_BYTES.to_string());
    let mut child = command.spawn().map_err(cannot_run)?;
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped");
    };

    // The threads are not awaited: if `dot` is a script, its own child can keep the pipes open after it is killed.
    let dot = dot.to_owned();
    thread::spawn(move || stdin.write_all(dot.as_bytes()));
    let remarks = thread::spawn(move || read_text(stderr, |byte| byte));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        // Graphviz leaves a label's control characters in its JSON, where they may not be.
        let json = read_text(stdout, |byte| if byte < b' ' { b' ' } else { byte });
        let remarks = remarks.join().ok().and_then(Result::ok).unwrap_or_default();
        let _ = sender.send(json.map(|json| Answer { json, remarks }));
    });

    let Ok(answer) = receiver.recv_timeout(engine.time_limit) else {
        return child.kill().and_then(|()| child.wait()).map(|_| None).map_err(cannot_run);
    };
    let (status, answer) = (child.wait().map_err(cannot_run)?, answer.map_err(cannot_run)?);
    let words =
        answer.remarks.split_whitespace().filter(|word| !word.eq_ignore_ascii_case("error:"));
    match Vec::from_iter(words).join(" ") {
        _ if status.success() => Ok(Some(answer)),
        remarks if remarks.is_empty() => Err(DrawError::Failed(status.to_string())),
        remarks => Err(DrawError::Failed(remarks)),
    }
}

fn read_text(mut pipe: impl Read, mend: impl Fn(u8) -> u8) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes)?;
    bytes.iter_mut().for_each(|byte| *byte = mend(*byte));
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
