//! Ids of courses, lessons and steps. They become file names, also on systems that ignore case.

pub const LONGEST_ID: usize = 64;

pub fn is_id_letter(letter: char) -> bool {
    matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_')
}

pub fn is_id(text: &str) -> bool {
    (1..=LONGEST_ID).contains(&text.len())
        && text.chars().all(is_id_letter)
        && !text.starts_with(['-', '_'])
}
