//! Tests of the real binary. They form one crate, so that it is linked once.

mod architecture;
mod authoring;
mod chips;
mod class;
mod command_line;
mod course_edits;
mod cpu_exercises;
mod cuda;
mod differential;
mod docs;
#[cfg(unix)]
mod exercise;
#[cfg(unix)]
mod exercise_times;
mod exercises;
mod export;
#[cfg(unix)]
mod full_disk;
mod grade;
#[cfg(unix)]
mod journey;
mod kernel;
#[cfg(unix)]
mod keys;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
#[cfg(target_os = "linux")]
mod mock_gpu;
mod native;
mod native_times;
mod peers;
mod plain;
mod plain_c;
#[cfg(unix)]
mod preview;
mod progress;
#[cfg(target_os = "linux")]
mod queue;
#[cfg(unix)]
mod seat;
#[cfg(unix)]
mod serve;
mod services;
mod stored;
mod study;
mod support;
#[cfg(unix)]
mod terminal;
mod timing;
#[cfg(unix)]
mod tutorial;
