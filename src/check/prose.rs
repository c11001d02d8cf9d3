//! Markdown that a terminal cannot draw.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::course::{Problem, Quiz, Step, StepKind, WrittenStep};
use crate::report::Viewport;
use crate::text::text_width;

const DRAW_IT: &str = "Draw it with characters, in a ```text block.";
const SPELL_IT: &str = "Write it as plain text, such as 2 × n³, or as `code`.";
/// Markdown would drop the backslash from the first two, and leave the rest as it is.
const LATEX_MARKS: &[&str] = &["\\(", "\\[", "\\begin{", "\\frac", "\\times", "\\cdot", "\\sum"];

#[derive(Debug)]
struct Flaw<'a> {
    quote: &'a str,
    message: String,
    advice: &'static str,
}

pub(super) fn check(step: &WrittenStep) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (key, text) in texts(&step.step) {
        if step.first.is_some() && !step.is_from_cuda_table(&key) {
            continue;
        }
        let flaws = flaws(text).into_iter();
        problems.extend(flaws.map(|it| step.problem(&key, it.quote, &it.message, it.advice)));
    }
    problems
}

/// All of a step's Markdown, by key.
pub(super) fn texts(step: &Step) -> Vec<(String, &str)> {
    fn each<'a, T>(key: &str, items: &'a [T], text: fn(&T) -> &String) -> Vec<(String, &'a str)> {
        let keyed = |(index, item)| (key.replace('#', &format!("{index}")), text(item).as_str());
        items.iter().enumerate().map(keyed).collect()
    }
    let mut texts = vec![("text".to_owned(), step.text.as_str())];
    texts.extend(each("hints.#", &step.hints, |it| it));
    texts.extend(each("explanation", step.explanation.as_slice(), |it| it));
    match &step.kind {
        StepKind::Quiz(Quiz::Choose { choices, .. }) => {
            texts.extend(each("choices.#.text", choices, |it| &it.text));
            texts.extend(each("choices.#.why", choices, |it| &it.why));
        }
        StepKind::Quiz(Quiz::Number(quiz)) => {
            texts.push(("why".to_owned(), &quiz.why));
            texts.extend(each("mistakes.#.why", &quiz.mistakes, |it| &it.why));
        }
        StepKind::Quiz(Quiz::Order { items, why }) => {
            texts.push(("why".to_owned(), why));
            texts.extend(each("order.#", items, |it| it));
        }
        StepKind::Lab(lab) => {
            if let Some(prediction) = &lab.prediction {
                texts.push(("predict.question".to_owned(), &prediction.question));
                texts.extend(each("predict.choices.#.text", &prediction.choices, |it| &it.text));
            }
            texts.extend(each("goal.#.text", &lab.goals, |it| &it.text));
            texts.extend(each("explain.#.text", &lab.explanations, |it| &it.text));
        }
        StepKind::Kernel(exercise) => {
            texts.extend(each("wrong.#.advice", &exercise.wrong, |it| &it.advice));
            texts.extend(each("no_gain", exercise.no_gain.as_slice(), |it| it));
            texts.extend(each("afterword", exercise.afterword.as_slice(), |it| it));
        }
        StepKind::Read => {}
    }
    texts
}

fn flaws(text: &str) -> Vec<Flaw<'_>> {
    let mut flaws = Vec::new();
    let mut cannot_draw = Vec::new();
    let mut fence = None;
    let events = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_MATH);
    for (event, span) in events.into_offset_iter() {
        let source = &text[span.clone()];
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',']).next().unwrap_or(""),
                    CodeBlockKind::Indented => "",
                };
                match language {
                    "math" | "latex" | "tex" => cannot_draw.push((source, "LaTeX", SPELL_IT)),
                    "mermaid" => cannot_draw.push((source, "a Mermaid diagram", DRAW_IT)),
                    _ => {}
                }
                fence = Some(matches!(language, "" | "text"));
                flaws.extend(too_wide(source).filter(|_| fence == Some(true)));
            }
            Event::End(TagEnd::CodeBlock) => fence = None,
            Event::Start(Tag::Image { .. }) => cannot_draw.push((source, "an image", DRAW_IT)),
            Event::Html(html) | Event::InlineHtml(html)
                if ["<img", "<svg"].iter().any(|tag| html.to_lowercase().contains(tag)) =>
            {
                cannot_draw.push((source, "an image", DRAW_IT));
            }
            Event::InlineMath(inside) if is_price(&inside) => {}
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                cannot_draw.push((source, "LaTeX", SPELL_IT));
            }
            Event::Text(_) if fence.is_none() => {
                // The backslash of an escape lies just before the text.
                let escaped = text[..span.start].ends_with('\\');
                let source = &text[span.start - usize::from(escaped)..span.end];
                let is_latex = |mark: &&&str| match **mark {
                    // `a\[0\]` is only an escaped bracket.
                    "\\[" => source.starts_with("\\[ ") || source == "\\[",
                    mark => source.contains(mark),
                };
                cannot_draw
                    .extend(LATEX_MARKS.iter().find(is_latex).map(|it| (*it, "LaTeX", SPELL_IT)));
            }
            _ => {}
        }
    }
    flaws.extend(cannot_draw.into_iter().map(|(source, what, advice)| Flaw {
        quote: source.lines().next().unwrap_or_default(),
        message: format!("a terminal cannot draw {what}"),
        advice,
    }));
    flaws
}

/// `$5-$10` looks like mathematics to Markdown.
fn is_price(inside: &str) -> bool {
    inside.starts_with(|first: char| first.is_ascii_digit()) && !inside.contains(['\\', '^', '_'])
}

fn too_wide(diagram: &str) -> Option<Flaw<'_>> {
    let quote = diagram.lines().map(str::trim_end).max_by_key(|row| text_width(row))?;
    let (width, room) = (text_width(quote), Viewport::SMALLEST.width);
    (width > room).then(|| Flaw {
        quote,
        message: format!(
            "this diagram is {width} columns wide; an 80-column window has room for {room}"
        ),
        advice: "Narrow it. If it is code, name its language after the ``` and it will wrap.",
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_cannot_be_drawn_is_quoted() {
        let wide = "語".repeat(40);
        for (text, quote) in [
            ("See ![a die](die.png).", "![a die](die.png)"),
            ("See <IMG src=a.png>.", "<IMG src=a.png>"),
            ("It takes $2n^3$ steps.", "$2n^3$"),
            ("$$\nx\n$$", "$$"),
            ("It takes \\(n\\) steps.", "\\("),
            ("\\[\nx\n\\]", "\\["),
            ("```mermaid\na --> b\n```", "```mermaid"),
            (&format!("```text\nshort\n{wide}\n```"), &wide),
        ] {
            let quotes: Vec<&str> = flaws(text).iter().map(|flaw| flaw.quote).collect();
            assert_eq!(quotes, [quote]);
        }
    }

    #[test]
    fn prices_code_and_diagrams_that_fit_are_left_alone() {
        for text in [
            "From $5-$10, or $3 and $4.",
            "`$x$`, `![a](b)` and a\\[0\\].",
            "```sh\necho $a$b \\( ![a](b)\n```",
            &format!("```text\n{}\n```", "─".repeat(78)),
            &format!("```python\n{}\n```", "x".repeat(100)),
        ] {
            assert!(flaws(text).is_empty(), "{text}: {:?}", flaws(text));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_quote_is_always_part_of_the_text(text in r"(```|text|<img|[ é$\\()\[\]!>|\n]){0,30}") {
            prop_assert!(flaws(&text).iter().all(|flaw| text.contains(flaw.quote)));
        }
    }
}
