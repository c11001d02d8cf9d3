//! Running the binary with a data folder of its own.

pub mod lessons;
#[cfg(target_os = "linux")]
pub mod processes;
#[cfg(unix)]
pub mod pty;
#[cfg(unix)]
pub mod ssh;
#[cfg(unix)]
pub mod sshd;

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hwtutor");
/// A course of one small lesson.
pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/sample");
/// A course of one lesson that has both languages.
pub const LANGUAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/languages");
/// A course of one lesson whose exercises are in C. `loops/rows` is timed.
pub const CPU: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cpu");
/// An answer to `loops/rows` that passes, and is no copy of the solution.
pub const ROWS_ANSWER: &str = "void twice(const float *a, float *out, int n) {
    for (int i = 0; i < n * n; i++) out[i] = 2.0f * a[i];
}";

/// A learner with an empty home.
pub struct Learner {
    pub home: TempDir,
}

impl Learner {
    pub fn new() -> Learner {
        Learner { home: TempDir::new().unwrap() }
    }

    pub fn data_dir(&self) -> String {
        self.home.path().join("data").to_str().unwrap().to_owned()
    }

    /// Writes a file under the home and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.home.path()).env("LC_ALL", "C.UTF-8").env("TERM", "xterm");
        command.args(["--data-dir", &self.data_dir()]).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[arguments, &["--json"]].concat());
        assert!(output.status.success(), "{arguments:?}: {}", text(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The message of a command that cannot be carried out.
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments:?}: {}", text(&output.stderr));
        text(&output.stderr)
    }

    /// The steps that `list` shows as done, as `lesson/step`.
    pub fn done(&self) -> Vec<String> {
        let mut done = Vec::new();
        for lesson in self.json(&["list"])["lessons"].as_array().unwrap() {
            for step in
                lesson["steps"].as_array().unwrap().iter().filter(|step| step["done"] == true)
            {
                done.push(format!(
                    "{}/{}",
                    lesson["id"].as_str().unwrap(),
                    step["id"].as_str().unwrap()
                ));
            }
        }
        done
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(unix)]
impl Learner {
    /// Opens the tutor with no adapter and waits for its first frame.
    pub fn open(&self, arguments: &[&str]) -> pty::Session {
        let data_dir = self.data_dir();
        let mut session = pty::Session::start(
            &[&[PROGRAM, "--adapter", "none", "--data-dir", &data_dir], arguments].concat(),
        );
        session.wait_for("? help");
        session
    }
}
