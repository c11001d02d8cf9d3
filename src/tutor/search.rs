//! Finding steps by their words.

use std::cmp::Reverse;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::course::{Course, Step, StepKind, StepRef};
use crate::text::{Line, Style};

/// Characters of an excerpt, and how many of them may come before the match.
const EXCERPT: usize = 160;
const LEAD: usize = 28;
const MOST_WORDS: usize = 16;

/// What each step shows before the learner does anything, less its choices. Hints, answers,
/// explanations and solutions are not in it, so no search can give one away.
pub struct Index(Vec<Entry>);

struct Entry {
    at: StepRef,
    text: String,
    folded_title: String,
    folded_text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub at: StepRef,
    /// The text around the first match, with the words marked.
    pub excerpt: Line,
}

/// Lower case, with "optimize" and "optimise" alike. It gives one character for one, so that a
/// place in the result is a place in `text`.
pub(super) fn fold(text: &str) -> String {
    let lower = text.chars().map(|letter| letter.to_lowercase().next().unwrap_or(letter));
    lower.collect::<String>().replace("iz", "is").replace("yz", "ys")
}

/// Markdown without its marks, on one line.
pub(super) fn prose(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text.push_str(&part),
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong) => {}
            _ => text.push(' '),
        }
    }
    // The lines of a diagram say nothing once they are run together.
    let is_gap = |letter: char| letter.is_whitespace() || ('─'..='▟').contains(&letter);
    text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<&str>>().join(" ")
}

/// The step's text, with its prediction and goals.
pub(super) fn asked(step: &Step) -> String {
    let mut parts = vec![step.text.as_str()];
    if let StepKind::Lab(lab) = &step.kind {
        parts.extend(lab.prediction.iter().map(|prediction| prediction.question.as_str()));
        parts.extend(lab.goals.iter().map(|goal| goal.text.as_str()));
    }
    prose(&parts.join("\n\n"))
}

impl Index {
    /// A lesson's title and objective lead to its first step.
    pub fn new(course: &Course) -> Index {
        let mut entries = Vec::new();
        for (lesson_index, lesson) in course.lessons.iter().enumerate() {
            let first = lesson.steps.iter().position(|step| !step.is_extra);
            for (index, step) in lesson.steps.iter().enumerate() {
                let (mut title, mut text) = (step.title.clone(), asked(step));
                if Some(index) == first {
                    title = format!("{} {title}", lesson.title);
                    text = format!("{text} {}", prose(&lesson.objective));
                }
                entries.push(Entry {
                    at: StepRef { lesson: lesson_index, step: index },
                    folded_title: fold(&title),
                    folded_text: fold(&text),
                    text,
                });
            }
        }
        Index(entries)
    }

    /// The steps in which every word of `query` begins a word. Those with the whole phrase in
    /// their title come first, then those with it in their text; ties keep the course's order.
    pub fn find(&self, query: &str) -> Vec<Hit> {
        let query = fold(query);
        let words: Vec<&str> = query.split_whitespace().take(MOST_WORDS).collect();
        if words.is_empty() {
            return Vec::new();
        }
        let phrase = words.join(" ");
        let mut found: Vec<&Entry> = self.0.iter().filter(|entry| entry.has_all(&words)).collect();
        found.sort_by_cached_key(|entry| {
            Reverse([&entry.folded_title, &entry.folded_text].map(|text| has(text, &phrase)))
        });
        let hit = |entry: &Entry| Hit { at: entry.at, excerpt: entry.excerpt(&phrase, &words) };
        found.into_iter().map(hit).collect()
    }
}

/// The byte offsets at which `word` begins a word of `text`. Both are folded.
pub(super) fn starts<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric();
    let offsets = text.match_indices(word).map(|(offset, _)| offset);
    offsets.filter(move |at| !(text[..*at].ends_with(is_letter) && word.starts_with(is_letter)))
}

pub(super) fn has(text: &str, word: &str) -> bool {
    starts(text, word).next().is_some()
}

impl Entry {
    fn has_all(&self, words: &[&str]) -> bool {
        words.iter().all(|word| has(&self.folded_title, word) || has(&self.folded_text, word))
    }

    fn excerpt(&self, phrase: &str, words: &[&str]) -> Line {
        let folded = &self.folded_text;
        let first = [phrase].iter().chain(words).find_map(|word| starts(folded, word).next());
        let before: Vec<char> = folded[..first.unwrap_or(0)].chars().collect();
        let earliest = before.len().saturating_sub(LEAD);
        let is_word_start = |at: &usize| *at == 0 || before[*at - 1] == ' ';
        let start = (earliest..before.len()).find(is_word_start).unwrap_or(before.len());
        let shown: String = self.text.chars().skip(start).take(EXCERPT).collect();
        let folded = fold(&shown);
        let spans: Vec<_> = words
            .iter()
            .flat_map(|word| starts(&folded, word).map(|at| at..at + word.len()))
            .collect();
        let styled = shown.chars().zip(folded.char_indices()).map(|(letter, (at, _))| {
            let is_marked = spans.iter().any(|span| span.contains(&at));
            (letter, if is_marked { Style::HEADING.underline() } else { Style::PLAIN })
        });
        Line::styled(if start > 0 { "…" } else { "" }, Style::DIM).then(styled.collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tutor::tests::sample_tutor;

    fn sample() -> Course {
        let mut course = sample_tutor().course;
        course.lessons.retain(|lesson| lesson.id == "sample");
        course
    }

    #[test]
    fn every_word_must_begin_a_word_and_titles_come_first() {
        let mut course = sample();
        course.lessons[0].steps[0].text += "\nAn **Array** of İİ numbers";
        let found = |query: &str| -> Vec<&str> {
            Index::new(&course).find(query).iter().map(|hit| &*course.step(hit.at).id).collect()
        };
        assert_eq!(found("ARRAY"), ["array", "read"]);
        assert_eq!(found("numb arr"), ["read"]);
        assert_eq!(found("how many cycles"), ["array"]);
        assert!(found("rray").is_empty() && found(" ").is_empty());
        let excerpt = &Index::new(&course).find("numbers")[0].excerpt;
        let marked = excerpt.spans.iter().filter(|span| span.style.is_underline());
        assert_eq!(marked.map(|span| &*span.text).collect::<Vec<&str>>(), ["numbers"]);
    }

    #[test]
    fn american_spellings_find_british_ones() {
        let mut course = sample();
        course.lessons[0].steps[0].text += "\nAnalyse the optimiser";
        assert_eq!(Index::new(&course).find("analyze optimizer").len(), 1);
    }

    #[test]
    fn choices_reasons_hints_explanations_and_solutions_are_never_found() {
        let index = Index::new(&sample());
        for secret in ["CPU", "area", "operating", "2048", "Upload", "took", "2.0", "store"] {
            assert_eq!(index.find(secret), [], "{secret}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_word_of_the_text_is_in_its_excerpt(words in prop::collection::vec("[aBİẞé世]{1,40}", 1..9)) {
            let text = words.join(" ");
            let (folded_title, folded_text) = (String::new(), fold(&text));
            let index = Index(vec![Entry { at: StepRef::default(), text, folded_title, folded_text }]);
            let word = &words[words.len() - 1];
            prop_assert!(fold(&index.find(word)[0].excerpt.text()).contains(&fold(word)));
        }
    }
}
