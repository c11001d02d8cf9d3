//! OpenSSH's server on loopback, letting this account in with a key made for the test.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::Learner;

pub struct Sshd {
    pub port: u16,
    site: Learner,
    server: Child,
}

impl Sshd {
    /// `settings` are further lines of `sshd_config`.
    pub fn start(settings: &str) -> Sshd {
        let site = Learner::new();
        let dir = site.home.path().display();
        for key in ["host", "user"] {
            let options = ["-q", "-t", "ed25519", "-N", "", "-f", &format!("{dir}/{key}")];
            assert!(Command::new("ssh-keygen").args(options).status().unwrap().success());
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {dir}/host\nAuthorizedKeysFile {dir}/user.pub\n\
             PidFile none\nStrictModes no\nPasswordAuthentication no\n{settings}\n"
        );
        let options = ["-D", "-f", &site.write("sshd_config", config)];
        // sshd needs this folder only when it runs as root, and root can make it.
        let _ = std::fs::create_dir_all("/run/sshd");
        let server = Command::new("/usr/sbin/sshd").args(options).spawn().unwrap();
        let (mut sshd, start) = (Sshd { port, site, server }, Instant::now());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_running = sshd.server.try_wait().unwrap().is_none();
            assert!(is_running && start.elapsed().as_secs() < 45, "sshd did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        sshd
    }

    /// The `ssh` command that logs in.
    pub fn login(&self) -> String {
        let (port, dir) = (self.port, self.site.home.path().display());
        format!(
            "ssh -F none -p {port} -i {dir}/user -o IdentitiesOnly=yes -o BatchMode=yes \
             -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile={dir}/known 127.0.0.1"
        )
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
