//! Checking an exercise itself.

use super::{Exercise, KnownWrong, Verdict, grade};
use crate::kernel::Kernel;
use crate::sim::warp::FindingKind;

/// A sentence for each way in which the exercise would mislead a learner.
pub fn audit(exercise: &Exercise) -> Vec<String> {
    try_audit(exercise).unwrap_or_else(|error| vec![format!("{error:#}")])
}

fn try_audit(exercise: &Exercise) -> anyhow::Result<Vec<String>> {
    let mut faults = Vec::new();
    let alternatives = exercise.alternatives.iter().zip(1..);
    let alternatives =
        alternatives.map(|(source, number)| (source, format!("alternative {number}")));
    for (source, name) in
        [(&exercise.solution, "the solution".to_owned())].into_iter().chain(alternatives)
    {
        let grade = grade(exercise, source)?;
        if grade.verdict != Verdict::Pass {
            faults.push(format!("{name} does not pass. {}", grade.headline()));
        }
    }
    if grade(exercise, &exercise.starter)?.verdict == Verdict::Pass {
        faults.push("the starter already passes".to_owned());
    }
    for (wrong, number) in exercise.wrong.iter().zip(1..) {
        let fault = fault_of(exercise, wrong)?;
        faults.extend(fault.map(|fault| format!("known-wrong answer {number} {fault}")));
    }
    if let Some(launch) = &exercise.timing
        && let Err(invalid) = launch.prepare(&Kernel::parse(&exercise.solution)?)
    {
        faults.push(format!("the timing launch does not fit the solution: {}", invalid.message));
    }
    Ok(faults)
}

fn fault_of(exercise: &Exercise, wrong: &KnownWrong) -> anyhow::Result<Option<String>> {
    let grade = grade(exercise, &wrong.source)?;
    Ok(if grade.verdict != wrong.verdict {
        Some(format!("should be `{}`. {}", wrong.verdict.word(), grade.headline()))
    } else if grade.findings.iter().any(|finding| finding.kind == FindingKind::StepLimit) {
        Some("runs into the step limit, which would slow every `unsafe` verdict".to_owned())
    } else if grade.advice.as_ref() != Some(&wrong.advice) {
        let twin = exercise.wrong.iter().position(|it| Some(&it.advice) == grade.advice.as_ref());
        let whose = twin.map_or("no answer".to_owned(), |index| format!("answer {}", index + 1));
        let launch = &grade.launch_names[grade.launch];
        Some(format!(
            "behaves like {whose} in launch \"{launch}\", so its own advice is never shown"
        ))
    } else {
        None
    })
}
