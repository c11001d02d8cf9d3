//! The child's side: `hwtutor worker`.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use super::handler::Handler;
use super::protocol::{Reply, encode, receive};
use crate::labs;

/// Answers requests from stdin, and ends the process when stdin closes, even during a lab.
pub fn serve() -> Result<()> {
    let (sender, requests) = mpsc::channel();
    thread::Builder::new().name("requests".to_owned()).spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match receive(&mut input) {
                Ok(Some(request)) => drop(sender.send(request)),
                Ok(None) => leave(0),
                Err(error) => {
                    say(Reply::Lost(format!("The lab's process refused a request: {error:#}.")));
                    leave(2);
                }
            }
        }
    })?;
    let mut handler = Handler::new(labs::find);
    for request in requests {
        handler.handle(request, &say);
    }
    Ok(())
}

fn say(reply: Reply) {
    let mut output = io::stdout().lock();
    if output.write_all(encode(&reply).as_bytes()).and_then(|()| output.flush()).is_err() {
        leave(0);
    }
}

/// Skips exit handlers, in which a graphics driver would wait for a kernel that may never end.
fn leave(status: i32) -> ! {
    #[cfg(unix)]
    signal_hook::low_level::exit(status);
    #[cfg(not(unix))]
    std::process::exit(status);
}
