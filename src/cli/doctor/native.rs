//! The check that code can be compiled and run natively, under this account's limits.

use anyhow::{Result, ensure};

use crate::kernel::{BufferSpec, Language, Launch, Size, Source};
use crate::labs::native_run::NativeRun;
use crate::worker::{own_program, run_on_cpu};

const SOURCE: &str = "void square(int *a) { for (int i = 0; i < 1000; i++) a[i] *= a[i]; }";
const COUNT: i32 = 1000;

pub fn check() -> Result<NativeRun> {
    let mut launch = Launch::new(Size::Groups([1; 3]));
    launch.buffers.insert("a".to_owned(), BufferSpec::Iota(COUNT as u64));
    let run = run_on_cpu(own_program()?, &Source::new(Language::C, SOURCE), &launch, drop)?;
    let squares = Vec::from_iter((0..COUNT).flat_map(|number| (number * number).to_le_bytes()));
    ensure!(run.buffers.get("a") == Some(&squares), "it gave a wrong result");
    Ok(run.readings)
}
