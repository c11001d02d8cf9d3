//! Naming the cause when a word processor, a web page or a backslash has spoilt some TOML.

pub(super) const BACKSLASH_ADVICE: &str = "Write text that has a backslash between ''' and '''.";

/// LaTeX commands that start like a tab or a new line, which are otherwise taken as meant.
const COMMANDS: &[&str] =
    &["times", "text", "textbf", "theta", "tau", "tfrac", "tilde", "to", "top", "nabla", "neq"];

/// What to try about a syntax error at byte `at`.
pub(super) fn syntax_advice(text: &str, at: usize, message: &str) -> &'static str {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let is_curly = |letter| matches!(letter, '“' | '”' | '‘' | '’' | '„');
    let is_odd_space =
        |letter: char| letter == '\u{200b}' || (letter.is_whitespace() && !letter.is_ascii());
    if message.contains("escape") || message.contains("unicode") {
        BACKSLASH_ADVICE
    } else if message.contains("duplicate") {
        "Give each key once. Start each step with [[step]], in double brackets."
    } else if message.contains("recurs") {
        "Lists and tables can be nested 80 deep at most."
    } else if after.starts_with(|letter: char| letter.is_control() && !"\n\t".contains(letter)) {
        "There is an invisible control character here. Delete it."
    } else if line.contains(is_curly) {
        "Use straight quotes, not curly ones."
    } else if line.contains(is_odd_space) {
        "This line has a space that is not the plain one, as web pages do. Type its spaces again."
    } else {
        "Check the quotes, commas and brackets here and just above."
    }
}

/// A word such as `\frac` or the `\temp` of `C:\temp` in the source of a string. Between double
/// quotes that is valid TOML, and would lose its first letter without a word said.
pub(super) fn accidental_escape(source: &str) -> Option<&str> {
    let mut rest = source.strip_prefix('"')?;
    while let Some((before, after)) = rest.split_once('\\') {
        let length = after.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(after.len());
        let word = &after[..length];
        let last_word = before.rsplit(|it: char| !it.is_alphanumeric() && it != ':').next()?;
        let follows_drive = matches!(last_word.as_bytes(), [b'C'..=b'E', b':']);
        let is_accident = word.starts_with(['b', 'e', 'f', 'r'])
            || COMMANDS.contains(&word)
            || (follows_drive && word.starts_with(['n', 't']));
        if length > 1 && is_accident {
            return Some(&rest[before.len()..=before.len() + length]);
        }
        rest = after.strip_prefix('\\').unwrap_or(after);
    }
    None
}
