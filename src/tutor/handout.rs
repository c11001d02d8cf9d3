//! A lesson as a Markdown page, to print or to put on a web site.

use super::help::solution;
use super::shuffled_order;
use crate::course::{LabStep, Lesson, Quiz, Step, StepKind};
use crate::kernel::Language;
use crate::text::{counted, fenced, literal_markdown};

const BLANK: &str = r"\_\_\_\_\_\_\_\_";

/// Without answers it leaves out the hints too, since the last is nearly the answer.
pub fn handout(lesson: &Lesson, with_answers: bool) -> String {
    let mut blocks = vec![
        format!("# {}", literal_markdown(&lesson.title)),
        format!("About {}. {}", counted(lesson.minutes, "minute"), lesson.objective),
    ];
    for (index, step) in lesson.steps.iter().enumerate() {
        let extra = if step.is_extra { " (extra)" } else { "" };
        blocks.push(format!("## {}. {}{extra}", index + 1, literal_markdown(&step.title)));
        blocks.push(step.text.clone());
        let course = if lesson.file.is_some() { "--course FOLDER " } else { "" };
        let is_switched = step.other.is_some() && step.language == Language::Cuda;
        let language = if is_switched { "--language cuda " } else { "" };
        let command = format!("hwtutor {course}{language}open {}/{}", lesson.id, step.id);
        blocks.extend(task(step, &command));
        if with_answers {
            blocks.extend(answers(step));
        }
    }
    let blocks = blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty());
    blocks.collect::<Vec<&str>>().join("\n\n") + "\n"
}

fn task(step: &Step, command: &str) -> Vec<String> {
    let in_tutor = format!("In the tutor: `{command}`");
    match &step.kind {
        StepKind::Read => Vec::new(),
        StepKind::Quiz(Quiz::Choose { choices, several }) => vec![
            if *several { "Choose all that apply." } else { "Choose one." }.to_owned(),
            numbered(choices.iter().map(|choice| &choice.text)),
        ],
        StepKind::Quiz(Quiz::Number(quiz)) => vec![format!("Your answer: {BLANK} {}", quiz.unit)],
        StepKind::Quiz(Quiz::Order { items, .. }) => vec![
            "Number these in order.".to_owned(),
            bullets(shuffled_order(items).into_iter().map(|at| format!(r"\_\_\_ {}", items[at]))),
        ],
        StepKind::Lab(lab) => [lab_task(lab, step.language), vec![in_tutor]].concat(),
        StepKind::Kernel(exercise) => {
            vec![fenced(&exercise.starter, exercise.language.id()), in_tutor]
        }
    }
}

fn lab_task(lab: &LabStep, language: Language) -> Vec<String> {
    let mut blocks = Vec::new();
    if let Some(prediction) = &lab.prediction {
        blocks.push(format!("**Predict.** {}", prediction.question));
        blocks.push(match prediction.choices.is_empty() {
            true => format!("Your prediction: {BLANK}"),
            false => numbered(prediction.choices.iter().map(|choice| &choice.text)),
        });
    }
    let settings = lab
        .adjust
        .iter()
        .map(|param| (lab.params.shown_name(param.name), lab.params.get(param.name)));
    let settings = settings.filter(|(_, value)| !value.is_absent());
    let settings: Vec<String> = settings
        .map(|(name, value)| literal_markdown(&format!("{name} = {}", value.typed())))
        .collect();
    blocks.push(match settings.is_empty() {
        true => format!("**Run** the `{}` lab.", lab.lab.name),
        false => format!("**Run** the `{}` lab, with {}.", lab.lab.name, settings.join("; ")),
    });
    blocks.push(bullets(lab.compare.iter().map(|metric| {
        let label = literal_markdown(&language.reword(metric.label()));
        format!("{label} ({}): {BLANK}", metric.source.word())
    })));
    for goal in &lab.goals {
        blocks.push(format!("**{}.** {}", if goal.optional { "Bonus" } else { "Goal" }, goal.text));
    }
    blocks
}

fn answers(step: &Step) -> Vec<String> {
    let mut blocks = Vec::new();
    if !step.hints.is_empty() {
        blocks.extend(["### Hints".to_owned(), numbered(step.hints.iter())]);
    }
    let mut answer: Vec<String> = solution(step).into_iter().collect();
    match &step.kind {
        StepKind::Read => {}
        StepKind::Quiz(Quiz::Choose { choices, .. }) => {
            let explained = choices.iter().zip(1..).filter(|(choice, _)| !choice.why.is_empty());
            answer.push(bullets(explained.map(|(choice, number): (_, usize)| {
                let verdict = if choice.correct { "right" } else { "wrong" };
                format!("Why {number} is {verdict}: {}", choice.why)
            })));
        }
        StepKind::Quiz(Quiz::Number(quiz)) => {
            let mistakes = quiz.mistakes.iter().map(|it| format!("Not {}: {}", it.answer, it.why));
            answer.extend([quiz.why.clone(), bullets(mistakes)]);
        }
        StepKind::Quiz(Quiz::Order { why, .. }) => answer.push(why.clone()),
        StepKind::Lab(lab) if !lab.explanations.is_empty() => answer.extend([
            "The result chooses what the tutor says, and fills in the names in braces:".to_owned(),
            bullets(lab.explanations.iter().map(|explanation| explanation.text.clone())),
        ]),
        StepKind::Lab(_) => {}
        StepKind::Kernel(exercise) => {
            answer.push(fenced(&exercise.solution, exercise.language.id()));
            answer.extend(exercise.afterword.clone());
        }
    }
    if !answer.is_empty() {
        blocks.push("### Answer".to_owned());
    }
    [blocks, answer].concat()
}

/// A list item, whose later lines and paragraphs stay inside it.
fn item(marker: &str, text: &str) -> String {
    let indent = " ".repeat(marker.len());
    let lines = text.lines().enumerate().map(|(index, line)| {
        format!("{}{line}", if index == 0 { marker } else { &indent }).trim_end().to_owned() + "\n"
    });
    lines.collect()
}

fn numbered<'a>(items: impl Iterator<Item = &'a String>) -> String {
    items.enumerate().map(|(index, text)| item(&format!("{}. ", index + 1), text)).collect()
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|text| item("- ", &text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::Course;

    #[test]
    fn later_paragraphs_stay_in_their_item_and_backticks_in_their_fence() {
        assert_eq!(item("10. ", "one\n\ntwo"), "10. one\n\n    two\n");
        assert_eq!(fenced("// ```\n", "wgsl"), "````wgsl\n// ```\n````");
    }

    #[test]
    fn only_the_page_with_answers_holds_any() {
        for lesson in &Course::builtin().course.lessons {
            let [bare, full] = [false, true].map(|with_answers| handout(lesson, with_answers));
            for step in &lesson.steps {
                let mut secrets: Vec<String> = step.explanation.iter().cloned().collect();
                match &step.kind {
                    StepKind::Kernel(exercise) => {
                        secrets.push(fenced(&exercise.solution, exercise.language.id()))
                    }
                    StepKind::Quiz(Quiz::Order { items, .. }) => {
                        let blanked = items.iter().map(|item| format!(r"\_\_\_ {item}"));
                        assert!(!bare.contains(&bullets(blanked)), "{}", step.id);
                    }
                    _ => {}
                }
                // One exercise's solution may be the next one's starter.
                let is_given = |secret: &String| {
                    lesson.steps.iter().any(|step| task(step, "").contains(secret))
                };
                assert!(bare.contains(&step.text));
                for secret in secrets.iter().filter(|secret| !is_given(secret)) {
                    assert!(full.contains(secret) && !bare.contains(secret), "{secret}");
                }
            }
        }
    }
}
