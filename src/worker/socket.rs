//! Unix sockets at paths of any length. The system's own limit is about 100 bytes.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;

/// Takes the place of a socket that a dead process left behind, but not of one that answers.
pub fn listen(path: &Path) -> io::Result<UnixListener> {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|it| it.file_type().is_socket());
    if is_socket && connect(path).is_err_and(|it| it.kind() == io::ErrorKind::ConnectionRefused) {
        fs::remove_file(path)?;
    }
    by_short_path(path, |path| UnixListener::bind(path))
}

pub fn connect(path: &Path) -> io::Result<UnixStream> {
    by_short_path(path, |path| UnixStream::connect(path))
}

pub fn folder_of(socket: &Path) -> &Path {
    socket.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Linux can name an open folder by its descriptor.
fn by_short_path<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let is_too_long = SocketAddr::from_pathname(path).is_err();
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if is_too_long && cfg!(target_os = "linux") => {
            let folder = File::open(folder)?;
            act(&Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name))
        }
        _ => act(path),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_works_and_a_live_socket_is_not_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let folder = dir.path().join("long".repeat(40));
        fs::create_dir(&folder).unwrap();
        let path = folder.join("test.sock");
        let _listener = listen(&path).unwrap();
        connect(&path).unwrap();
        assert_eq!(listen(&path).unwrap_err().kind(), io::ErrorKind::AddrInUse);
    }
}
