//! Proportional set sizes, which count each shared page once across the room.

use std::fs;

/// In megabytes.
pub struct Memory {
    pub seats: Vec<f64>,
    /// The server and everything under it.
    pub total: f64,
}

impl Memory {
    pub fn under(server: u32) -> Memory {
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let parents: Vec<(u32, u32)> = pids.filter_map(|pid| Some((pid, parent(pid)?))).collect();
        let (mut memory, mut unvisited) = (Memory { seats: Vec::new(), total: 0.0 }, vec![server]);
        while let Some(pid) = unvisited.pop() {
            unvisited.extend(parents.iter().filter(|it| it.1 == pid).map(|it| it.0));
            let megabytes = kibibytes(pid).unwrap_or_default() * 1024.0 / 1e6;
            memory.total += megabytes;
            memory.seats.extend(read(pid, "cmdline").contains("\0seat\0").then_some(megabytes));
        }
        memory
    }
}

/// Empty if the process has just ended.
fn read(pid: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn parent(pid: u32) -> Option<u32> {
    read(pid, "stat").rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
}

fn kibibytes(pid: u32) -> Option<f64> {
    read(pid, "smaps_rollup").split_once("\nPss:")?.1.split_whitespace().next()?.parse().ok()
}
