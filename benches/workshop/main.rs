//! A full room on loopback, seen through real SSH clients. Linux only.
//!
//! `HWTUTOR_CROWD=30` scales every group down from 300 attendees. The targets stay the same.

#[cfg(target_os = "linux")]
mod attendee;
#[cfg(target_os = "linux")]
#[path = "../figures/mod.rs"]
mod figures;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod room;
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

fn main() {
    #[cfg(target_os = "linux")]
    room::main();
    #[cfg(not(target_os = "linux"))]
    println!("This benchmark reads /proc, so it runs on Linux only.");
}
