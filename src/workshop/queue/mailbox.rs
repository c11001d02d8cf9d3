//! What is waiting to be written to one learner.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::labs::Update;
use crate::sync::lock;
use crate::worker::{Reply, encode};

/// A reply, encoded once for everyone who gets it.
#[derive(Clone)]
pub struct Letter {
    pub line: Arc<str>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Status,
    Partial,
    Last,
}

impl Letter {
    pub fn new(reply: &Reply) -> Letter {
        let kind = match reply {
            Reply::Update(Update::Partial(_)) => Kind::Partial,
            Reply::Update(_) => Kind::Status,
            _ => Kind::Last,
        };
        Letter { line: encode(reply).into(), kind }
    }

    pub fn is_last(&self) -> bool {
        self.kind == Kind::Last
    }

    /// Adds it in place of any older letter of its kind.
    pub fn supersede(&self, letters: &mut Vec<Letter>) {
        letters.retain(|older| older.kind != self.kind);
        letters.push(self.clone());
    }
}

/// Only the newest letter of each kind is kept, so a suspended learner costs three at most.
#[derive(Default)]
pub struct Mailbox {
    letters: Mutex<Vec<Letter>>,
    changed: Condvar,
}

impl Mailbox {
    pub fn post(&self, letter: &Letter) {
        letter.supersede(&mut lock(&self.letters));
        self.changed.notify_one();
    }

    pub fn fail(&self, why: &str) {
        self.post(&Letter::new(&Reply::Lost(why.to_owned())));
    }

    /// Empty if nothing came in time.
    pub fn collect(&self, patience: Duration) -> Vec<Letter> {
        let woken =
            self.changed.wait_timeout_while(lock(&self.letters), patience, |it| it.is_empty());
        std::mem::take(&mut woken.unwrap_or_else(PoisonError::into_inner).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unread_news_is_replaced_rather_than_piled_up() {
        let mailbox = Mailbox::default();
        for place in 0..1000 {
            mailbox.post(&Letter::new(&Reply::Update(Update::Waiting(format!("place {place}")))));
        }
        mailbox.fail("the end");
        let letters = mailbox.collect(Duration::ZERO);
        assert!(
            letters.len() == 2 && letters[0].line.contains("place 999") && letters[1].is_last()
        );
        assert!(mailbox.collect(Duration::ZERO).is_empty());
    }
}
