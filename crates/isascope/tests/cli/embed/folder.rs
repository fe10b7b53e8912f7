//! A scratch folder in which the program and build tools run.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::{Run, Scratch, isascope};

/// The strictest flags that users build with.
pub const STRICT: &str = "-Wall -Wextra -Werror -pedantic -Wshadow -Wconversion -trigraphs";

pub struct Folder(Scratch);

impl Deref for Folder {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::new();
        files.iter().for_each(|(name, content)| _ = scratch.write(name, content));
        Self(scratch)
    }

    pub fn copy_of(original: &Path) -> Self {
        let folder = Self::with(&[]);
        files_in(original).iter().for_each(|(name, content)| _ = folder.write(name, content));
        folder
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn isascope(&self, arguments: &str) -> Run {
        let mut run = isascope(arguments);
        run.command.current_dir(self.root());
        run
    }

    pub fn embed(&self, arguments: &str) -> Run {
        self.isascope(&format!("embed {arguments}"))
    }

    /// Runs a command line, split at spaces, and returns what it prints.
    #[track_caller]
    pub fn tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let program = program.strip_prefix("./").map_or(program.into(), |name| self.path(name));
        self.run(Command::new(program).args(words))
    }

    /// What a command prints, given that it succeeds without a word on standard error.
    #[track_caller]
    pub fn run(&self, command: &mut Command) -> Vec<u8> {
        let output = command.current_dir(self.root()).env_remove("MAKEFLAGS").output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let (stdout, stderr) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success() && stderr.is_empty(), "{command:?}\n{stderr}\n{stdout}");
        output.stdout
    }

    pub fn modified(&self, name: &str) -> SystemTime {
        fs::metadata(self.path(name)).unwrap().modified().unwrap()
    }

    /// Writes a file so that it is newer than all that came before, however coarse the clock.
    pub fn edit(&self, name: &str, content: &str) {
        let before = self.modified_now();
        while self.modified_now() == before {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.write(name, content);
    }

    fn modified_now(&self) -> SystemTime {
        self.write("clock", "tick");
        self.modified("clock")
    }

    /// Gives a file a time that no write could give it.
    pub fn backdate(&self, name: &str) -> SystemTime {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        File::options().write(true).open(self.path(name)).unwrap().set_modified(time).unwrap();
        time
    }
}

/// The path and content of each file under a folder, sorted.
pub fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files_in(&entry.path()).into_iter();
            files.extend(inner.map(|(path, content)| (format!("{name}/{path}"), content)));
        } else {
            files.push((name, fs::read(entry.path()).unwrap()));
        }
    }
    files.sort();
    files
}
