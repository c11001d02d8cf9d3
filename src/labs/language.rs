//! The parameter by which a lab shows its code and its words in the learner's language.

pub use super::param::LANGUAGE;
use super::{FromValue, Holds, choice};
use crate::kernel::Language;
use crate::report::{Figure, Report, Value};

/// What WGSL gives in its source, or lacks.
pub(super) const ONLY_FOR_CUDA: [&str; 6] =
    ["block", "shared", "args", "defines", "against_block", "against_shared"];

pub(super) const ONLY_FOR_C: [&str; 1] = ["cores"];
/// What is about a GPU, or offers a GPU's choices.
pub(super) const NOT_FOR_C: [&str; 9] =
    ["groups", "threads", "block", "shared", "gpu", "model_size", "first_chart", "counter", "cost"];

choice! { impl Language { Wgsl = "wgsl", Cuda = "cuda" } }

/// The language of a lab that also takes a `source` in C.
#[derive(Clone, Copy, Debug)]
pub struct AnyLanguage(pub Language);

impl FromValue for AnyLanguage {
    const HOLDS: Holds = Holds::Words(&["wgsl", "cuda", "c"]);

    fn from_value(value: &Value) -> Option<AnyLanguage> {
        Language::of_id(value.as_text()?).map(AnyLanguage)
    }
}

/// Puts a report's paragraphs, table headings, bars' notes and warnings into a language's words.
pub fn reword(report: &mut Report, language: Language) {
    if let Some(software_times) = &mut report.software_times {
        reword(software_times, language);
    }
    let mut texts = Vec::from_iter(&mut report.warnings);
    for figure in &mut report.figures {
        match figure {
            Figure::Text(text) => texts.push(text),
            Figure::Table(table) => texts.extend(&mut table.header),
            Figure::Bars(bars) => texts.extend(bars.bars.iter_mut().map(|bar| &mut bar.note)),
            _ => {}
        }
    }
    for text in texts {
        *text = language.reword(text).into_owned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::{LABS, Lab, Place, find};
    use crate::report::{Action, Viewport};
    use crate::text::{Glyphs, Line, plain_text};

    #[track_caller]
    fn assert_no_wgsl(lab: &Lab, lines: &[Line]) {
        let text = plain_text(lines, Glyphs::Ascii).to_lowercase();
        for word in ["wgsl", "workgroup", "subgroup", "storage buffer", "@compute", "array<"] {
            assert!(!text.contains(word), "{lab:?} says `{word}`:\n{text}");
        }
    }

    #[test]
    fn no_stepper_shows_wgsl_to_someone_who_chose_cuda() {
        let steppers = LABS.iter().filter(|lab| lab.is_interactive());
        for lab in steppers.filter(|lab| lab.place == Place::Screen || lab.takes_language()) {
            let words: &[&str] = if lab.takes_language() { &["language=cuda"] } else { &[] };
            let mut session = lab.opened(words).unwrap();
            let last = session.frame(Viewport::SMALLEST).position.map_or(0, |it| it.last);
            for at in 1..=last.min(30) {
                assert_no_wgsl(lab, &session.frame(Viewport::SMALLEST).lines);
                session.act(&Action::Seek(at)).unwrap();
            }
            assert_no_wgsl(lab, &session.frame(Viewport::SMALLEST).lines);
            assert_no_wgsl(lab, &session.report().lines(Viewport::SMALLEST));
        }
    }

    #[test]
    fn nor_does_a_report() {
        for (name, word) in [
            ("vector-add", "elements=64"),
            ("experiment", "counter=shared_passes"),
            ("matmul-gpu", "show=source"),
        ] {
            let lab = find(name).unwrap();
            let report = lab.run_on("none", &["language=cuda", word]).unwrap();
            assert_no_wgsl(lab, &report.lines(Viewport::SMALLEST));
        }
    }

    #[test]
    fn a_form_offers_only_what_its_language_has() {
        let names = |language| {
            let settings = find("debugger").unwrap().settings(language);
            Vec::from_iter(settings.iter().map(|param| param.name)).join(" ")
        };
        assert_eq!(names(Language::Wgsl), "source groups buffers cost start");
        let in_cuda = "source groups block buffers args shared defines cost start";
        assert_eq!(names(Language::Cuda), in_cuda);
        assert_eq!(names(Language::C), "source cores buffers args defines start");
    }
}
