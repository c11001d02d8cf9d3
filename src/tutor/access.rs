//! How much of the machine a learner may see and use.

use crate::progress::FOLDER_ADVICE;

/// The one switch between someone's own tutor and a seat on someone else's machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Full,
    /// No file is named, no other program starts, and there is no shell to suspend to.
    Confined,
}

impl Access {
    pub fn is_confined(self) -> bool {
        self == Access::Confined
    }

    /// A warning or an error as this learner may read it. Those from the system or a driver can
    /// name any file, so paths are found by their look. A seat has no command line to be advised on.
    pub fn screen(self, message: &str) -> String {
        match self {
            Access::Full => message.to_owned(),
            Access::Confined => without_paths(&message.replace(FOLDER_ADVICE, "")),
        }
    }
}

fn without_paths(message: &str) -> String {
    let (mut kept, mut rest) = (String::new(), message);
    while let Some(start) = rest.find('/') {
        kept.push_str(&rest[..start]);
        rest = &rest[start..];
        let opens_word = kept.chars().next_back().is_none_or(|it| " \t\n([`'\"=".contains(it));
        let length = path_length(rest).filter(|_| opens_word);
        kept.push_str(if length.is_some() { "the server's files" } else { "/" });
        rest = &rest[length.unwrap_or(1)..];
    }
    kept + rest
}

/// A folder's name may hold spaces, so a path runs to the last word in its clause with a slash.
fn path_length(text: &str) -> Option<usize> {
    let ends = [": ", ", ", ". ", "; ", "\n", "`", "\""].iter().filter_map(|end| text.find(end));
    let clause = &text[..ends.min().unwrap_or(text.len())];
    let is_named = clause[1..].starts_with(|it: char| it.is_alphabetic() || "._".contains(it));
    let last_slash = clause.rfind('/').filter(|_| is_named)?;
    let end = clause[last_slash..].find(' ').map_or(clause.len(), |word| last_slash + word);
    Some(clause[..end].trim_end_matches(['.', ',', ':', ')', ']', '\'']).len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn paths_go_and_the_rest_of_a_message_stays() {
        for (message, expected) in [
            ("cannot save /srv/my big room/a.wgsl: disk full", "cannot save #: disk full"),
            ("The file /data/a.jsonl is damaged.", "The file # is damaged."),
            ("denied at path \"/tmp/.x1\" (see /var/log).", "denied at path \"#\" (see #)."),
            (
                "12 GB/s is a / b, in warps/read, not `/2`",
                "12 GB/s is a / b, in warps/read, not `/2`",
            ),
        ] {
            let expected = expected.replace('#', "the server's files");
            assert_eq!(Access::Confined.screen(message), expected);
            assert_eq!(Access::Full.screen(message), message);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn no_text_around_a_path_uncovers_it(before in "[a/é.: `]{0,12}", after in "[a/é.: `]{0,12}") {
            let screened = Access::Confined.screen(&format!("{before} /srv/secret/x {after}"));
            prop_assert!(!screened.contains("secret"), "{}", screened);
        }
    }
}
