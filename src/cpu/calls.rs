//! Handing over bytes by function call and by system call.

use std::fs::File;
use std::io::{self, Write};

/// The device that accepts bytes and discards them, so that only the trip there is timed.
pub fn null_device() -> io::Result<File> {
    File::options().write(true).open(if cfg!(windows) { "NUL" } else { "/dev/null" })
}

#[inline(never)]
// listing: function
pub fn by_function_call(taken: &mut usize, bytes: &[u8]) {
    *taken += bytes.len();
}
// end listing

// listing: system
pub fn by_system_call(device: &mut File, bytes: &[u8]) -> io::Result<usize> {
    device.write(bytes)
}
// end listing
