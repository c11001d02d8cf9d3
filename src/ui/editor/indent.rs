//! Where a line of code belongs, judging by the code above it.

use super::lines::indentation;
use crate::kernel::Language;
use crate::text::without_comments_and_strings;

/// The code above the cursor, less what could only mislead: comments, strings and directives.
pub(super) struct Above {
    code: String,
    /// Whether `if`, `else` and the loops may govern one statement, with no braces round it.
    allows_bare_bodies: bool,
}

impl Above {
    pub fn new(text: &str, language: Language) -> Above {
        Above {
            code: without_comments_and_strings(text, language.id()),
            allows_bare_bodies: language.is_c_family(),
        }
    }

    /// The last line comes first.
    fn lines(&self) -> impl Iterator<Item = &str> {
        self.code.rsplit('\n')
    }

    fn earlier_lines(&self) -> impl Iterator<Item = &str> {
        self.lines().skip(1).filter(|line| !matches!(line.trim().chars().next(), None | Some('#')))
    }

    fn last_line(&self) -> &str {
        self.lines().next().unwrap_or_default().trim_end()
    }

    pub fn opens_bracket(&self) -> bool {
        self.last_line().ends_with(['{', '('])
    }

    pub fn awaits_body(&self) -> bool {
        self.is_bare_header(self.last_line())
    }

    /// If the last line ends a body that has no braces, the indent of its outermost header.
    pub fn after_bare_body(&self) -> Option<&str> {
        let headers = self.earlier_lines().take_while(|line| self.is_bare_header(line));
        headers.last().filter(|_| self.last_line().ends_with(';')).map(indentation)
    }

    /// The indent for a `{` on a line of its own, if it follows a header.
    pub fn for_opening_brace(&self) -> Option<&str> {
        self.earlier_lines().next().filter(|line| self.is_bare_header(line)).map(indentation)
    }

    /// The indent of the line that opened the innermost block.
    pub fn for_closing_brace(&self) -> &str {
        let mut open: Vec<&str> = Vec::new();
        for line in self.code.lines() {
            for letter in line.chars() {
                match letter {
                    '{' => open.push(indentation(line)),
                    '}' => drop(open.pop()),
                    _ => {}
                }
            }
        }
        open.last().copied().unwrap_or_default()
    }

    fn is_bare_header(&self, line: &str) -> bool {
        let line = line.trim().trim_start_matches(['}', ' ']);
        let word = line.split([' ', '(']).next().unwrap_or_default();
        let is_closed =
            line.ends_with(')') && line.matches('(').count() == line.matches(')').count();
        let has_condition = ["if", "else", "for", "while"].contains(&word) && is_closed;
        self.allows_bare_bodies && (has_condition || line == "else")
    }
}
