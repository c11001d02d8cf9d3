//! A C function compiled by gcc, in a program that times one call for each line that it reads.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use hwtutor::kernel::{Buffers, Kernel, Launch};
use tempfile::TempDir;

pub struct Rival {
    child: Child,
    times: BufReader<ChildStdout>,
    _folder: TempDir,
}

impl Rival {
    pub fn build(kernel: &Kernel, launch: &Launch, buffers: &Buffers, flags: &[&str]) -> Rival {
        let folder = TempDir::new().expect("a temporary folder");
        let entry = launch.dispatches(kernel).expect("it has run").swap_remove(0).entry_name;
        let (mut declarations, mut arguments) = (String::new(), Vec::new());
        for name in kernel.parameters(&entry) {
            let Some(bytes) = buffers.get(name) else {
                arguments.push(launch.args[name][0].to_string());
                continue;
            };
            fs::write(folder.path().join(name), bytes).expect("room for a buffer");
            declarations +=
                &format!("struct array {name} = read_array(\"{name}\", {});", bytes.len());
            let is_written = kernel.bindings().iter().any(|it| it.name == name && it.is_writable);
            arguments.push(format!("{}({name})", if is_written { "restored" } else { "as_it_is" }));
        }
        let values =
            arguments.iter().enumerate().map(|(at, it)| format!("__auto_type a{at} = {it};"));
        let names = Vec::from_iter((0..arguments.len()).map(|at| format!("a{at}")));
        let macros = [
            format!("-DENTRY={entry}"),
            format!("-DARRAYS={declarations}"),
            format!("-DVALUES={}", String::from_iter(values)),
            format!("-DARGUMENTS={}", names.join(",")),
        ];
        fs::write(folder.path().join("function.c"), &kernel.source).expect("room for the source");
        fs::write(folder.path().join("main.c"), include_str!("rival.c"))
            .expect("room for the source");
        let mut gcc = Command::new("gcc");
        gcc.current_dir(&folder).args(flags).args(macros).args(["main.c", "-o", "a.out", "-lm"]);
        assert!(gcc.status().expect("gcc is installed").success());

        let mut program = Command::new(folder.path().join("a.out"));
        program.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = program.spawn().expect("it was just built");
        let times = BufReader::new(child.stdout.take().expect("it is piped"));
        Rival { child, times, _folder: folder }
    }

    pub fn seconds(&mut self) -> f64 {
        writeln!(self.child.stdin.as_ref().expect("it is piped")).expect("it is running");
        let mut line = String::new();
        self.times.read_line(&mut line).expect("it is running");
        line.trim().parse().expect("a time")
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.child.wait();
    }
}
