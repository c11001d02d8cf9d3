//! Naming the limit that a failure ran into. Login nodes often allow few threads or open files, and
//! the system's own words for that, "Resource temporarily unavailable", help nobody.

use std::io;

#[cfg(unix)]
use rustix::io::Errno;

use super::TooLarge;
use crate::text::format_bytes;

/// The failure to start a thread or a process, or to open a file, in words that name the limit
/// behind it. Any other failure comes back as it was.
pub fn explain(error: io::Error) -> io::Error {
    match error.raw_os_error().and_then(limit_behind) {
        Some(limit) => io::Error::new(error.kind(), limit),
        None => error,
    }
}

/// Does the same for a message that quotes a failure to open a file, from however deep it came.
/// Threads are left to `explain`, because a slow socket fails in the same words as they do.
pub fn name_in(message: &str) -> String {
    let mut message = message.to_owned();
    for code in OUT_OF_FILES {
        let failure = io::Error::from_raw_os_error(code);
        let words = failure.to_string();
        if message.contains(&words) {
            message = message.replace(&words, &explain(failure).to_string());
        }
    }
    message
}

/// The limit behind the panic of a library that takes its threads or files for granted.
pub fn behind_panic(message: &str) -> Option<String> {
    for code in OUT_OF_FILES.into_iter().chain(OUT_OF_THREADS) {
        let failure = io::Error::from_raw_os_error(code);
        if message.contains(&failure.to_string()) || message.contains(&format!("{failure:?}")) {
            return limit_behind(code);
        }
    }
    None
}

/// Fails unless this many more files can be open at once. Code that looks for an optional file
/// would take the limit for its absence.
pub fn ensure_spare_files(count: usize) -> io::Result<()> {
    let mut held = Vec::new();
    for _ in 0..count.div_ceil(2) {
        held.push(io::pipe().map_err(explain)?);
    }
    Ok(())
}

/// Fails unless this many more threads can run at once. tokio, refused a thread for blocking work,
/// waits for ever.
pub fn ensure_spare_threads(count: usize) -> io::Result<()> {
    if count == 0 {
        return Ok(());
    }
    let thread = std::thread::Builder::new().spawn(move || ensure_spare_threads(count - 1));
    thread.map_err(explain)?.join().unwrap_or(Ok(()))
}

/// `ulimit -v` in bytes, if it is set.
#[cfg(unix)]
pub fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
pub fn address_space() -> Option<u64> {
    None
}

/// Fails unless `ulimit -v` and `ulimit -d` leave this many more bytes. An allocation past either
/// would end the process with no reason given.
pub fn ensure_spare_memory(bytes: u64) -> Result<(), TooLarge> {
    let mut limits = Vec::new();
    for (flag, limit) in [("-v", address_space()), ("-d", data_size())] {
        limits.extend(limit.map(|it| format!("`ulimit {flag}` is {}", format_bytes(it as f64))));
    }
    let mut probe = Vec::<u8>::new();
    if limits.is_empty() || probe.try_reserve_exact(bytes as usize).is_ok() {
        // An allocation that nothing uses may be optimised away, and then never fails.
        std::hint::black_box(&probe);
        return Ok(());
    }
    let (bytes, limits) = (format_bytes(bytes as f64), limits.join(" and "));
    Err(TooLarge(format!("this needs {bytes} more of memory, and {limits}, which leaves less")))
}

/// `ulimit -d` in bytes, if it is set, as it is for a seat.
fn data_size() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Data).current;
    #[cfg(not(unix))]
    None
}

#[cfg(unix)]
const OUT_OF_FILES: [i32; 2] = [Errno::MFILE.raw_os_error(), Errno::NFILE.raw_os_error()];
#[cfg(unix)]
const OUT_OF_THREADS: [i32; 1] = [Errno::AGAIN.raw_os_error()];
#[cfg(not(unix))]
const OUT_OF_FILES: [i32; 0] = [];
#[cfg(not(unix))]
const OUT_OF_THREADS: [i32; 0] = [];

#[cfg(not(unix))]
fn limit_behind(_code: i32) -> Option<String> {
    None
}

#[cfg(unix)]
fn limit_behind(code: i32) -> Option<String> {
    use rustix::process::{Resource, getrlimit};

    let ulimit = |flag: &str, resource| match getrlimit(resource).current {
        Some(most) => format!("`ulimit {flag}` is {most}"),
        None => format!("`ulimit {flag}` is unlimited"),
    };
    if code == Errno::MFILE.raw_os_error() {
        let limit = ulimit("-n", Resource::Nofile);
        Some(format!("the limit on open files has been reached ({limit})"))
    } else if code == Errno::NFILE.raw_os_error() {
        Some("the whole machine's limit on open files has been reached (fs.file-max)".to_owned())
    } else if code == Errno::AGAIN.raw_os_error() {
        let mut limits = ulimit("-u", Resource::Nproc) + ", for all of this account's programs";
        if let Some(most) = lowest_pids_max(&own_cgroups()) {
            limits += &format!("; the cgroup's pids.max is {most}");
        }
        // A thread whose stack does not fit is refused with the same code.
        if getrlimit(Resource::As).current.is_some() {
            limits += "; `ulimit -v` also limits the room for their stacks";
        }
        Some(format!("the limit on threads and processes has been reached ({limits})"))
    } else {
        None
    }
}

/// The folders of the control groups that can limit this process's threads.
#[cfg(unix)]
pub fn own_cgroups() -> Vec<std::path::PathBuf> {
    let membership = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    cgroups(&membership, "/sys/fs/cgroup".as_ref())
}

/// The groups that `membership` lists, and those above them.
#[cfg(unix)]
fn cgroups(membership: &str, root: &std::path::Path) -> Vec<std::path::PathBuf> {
    let mut folders = Vec::new();
    for line in membership.lines() {
        // Version 2 names no controller, and version 1 has a folder for each.
        let [_, controller @ ("" | "pids"), group] = line.splitn(3, ':').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        for group in std::path::Path::new(group.trim_start_matches('/')).ancestors() {
            folders.push(root.join(controller).join(group));
        }
    }
    folders
}

#[cfg(unix)]
fn lowest_pids_max(groups: &[std::path::PathBuf]) -> Option<u64> {
    let texts = groups.iter().flat_map(|group| std::fs::read_to_string(group.join("pids.max")));
    texts.flat_map(|text| text.trim().parse()).min()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_limit_is_named_and_other_failures_are_left_alone() {
        let told = |errno: Errno| explain(errno.into()).to_string();
        assert!(told(Errno::AGAIN).contains("`ulimit -u` is"));
        assert!(told(Errno::MFILE).contains("`ulimit -n` is"));
        assert!(told(Errno::NFILE).contains("fs.file-max"));
        assert_eq!(told(Errno::NOENT), io::Error::from(Errno::NOENT).to_string());
    }

    #[test]
    fn a_limit_is_recognised_in_a_message_and_in_a_panic() {
        let (files, threads) = (io::Error::from(Errno::MFILE), io::Error::from(Errno::AGAIN));
        let named = name_in(&format!("cannot save: {files}."));
        assert!(named.starts_with("cannot save: the limit on open files") && named.ends_with(")."));
        assert_eq!(name_in(&threads.to_string()), threads.to_string());
        for panic in [format!("can't spawn: {threads}"), format!("failed to spawn: {threads:?}")] {
            assert!(behind_panic(&panic).unwrap().contains("ulimit -u"));
        }
        assert_eq!(behind_panic("index out of bounds"), None);
    }

    #[test]
    fn the_tightest_cgroup_counts_in_either_version() {
        let root = tempfile::tempdir().unwrap();
        for (group, most) in [("users", "300"), ("users/ada", "max"), ("pids/job", "40")] {
            std::fs::create_dir_all(root.path().join(group)).unwrap();
            std::fs::write(root.path().join(group).join("pids.max"), format!("{most}\n")).unwrap();
        }
        let pids_max = |membership, root| lowest_pids_max(&cgroups(membership, root));
        assert_eq!(pids_max("0::/users/ada\n", root.path()), Some(300));
        assert_eq!(pids_max("7:memory:/users\n3:pids:/job\n", root.path()), Some(40));
        assert_eq!(pids_max("0::/\n", root.path()), None);
    }
}
