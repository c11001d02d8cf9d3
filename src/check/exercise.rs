//! A kernel step's kernels, graded in a child because naga can crash.

use std::path::Path;
use std::sync::mpsc;

use crate::course::{Problem, WrittenStep};
use crate::grade::{Exercise, Verdict};
use crate::kernel::{Mutation, mutants};
use crate::labs::{Place, Update};
use crate::worker::{Reply, Request, Runner, ask};

/// A longer solution has its mutants sampled evenly.
const MOST_MUTANTS: usize = 200;

pub(super) fn audit(step: &WrittenStep, exercise: &Exercise, program: &Path) -> Vec<Problem> {
    let mut running = "solution".to_owned();
    let request = Request::Audit { exercise: Box::new(exercise.clone()) };
    let reply = ask(Place::Child, program.into(), request, |update| {
        if let Update::Progress { doing, .. } = update {
            running = doing;
        }
    });
    let why = match reply {
        Ok(Reply::Audited(faults)) => {
            let faults = faults.iter();
            return faults
                .map(|it| step.problem(&it.key, &it.quote, &it.message, &it.advice))
                .collect();
        }
        Ok(_) => "The grader gave no verdict.".to_owned(),
        Err(error) => format!("{error:#}"),
    };
    vec![step.problem(&running, "", "this kernel could not be graded", &why)]
}

/// Warns of each mutant of the solution that passes, and counts the valid ones.
pub(super) fn mutate(
    step: &WrittenStep,
    exercise: &Exercise,
    program: &Path,
    problems: &mut Vec<Problem>,
) -> usize {
    let solution = &exercise.solution;
    // Finding advice for a mutant would only take time.
    let exercise = Box::new(Exercise { wrong: Vec::new(), ..exercise.clone() });
    let (sender, replies) = mpsc::channel();
    let mut child = Runner::new(Place::Child, program.into(), move |it| drop(sender.send(it)));
    let (mut mutants, mut graded) = (mutants(solution), 0);
    // An author accepts a harmless mutant by listing it as an alternative.
    let squeezed = |source: &str| source.split_whitespace().collect::<String>();
    let accepted: Vec<String> = exercise.alternatives.iter().map(|it| squeezed(it)).collect();
    mutants.retain(|mutant| !accepted.contains(&squeezed(&mutant.applied_to(solution))));
    for mutant in mutants.iter().step_by(mutants.len().div_ceil(MOST_MUTANTS).max(1)) {
        child.send(Request::Grade {
            exercise: exercise.clone(),
            source: mutant.applied_to(solution),
        });
        let reply = replies.iter().find(|reply| !matches!(reply, Reply::Update(_)));
        let (line, before, after) = mutant.line_in(solution);
        let change = match after.as_str() {
            "" => format!("without its line {line}, `{before}`"),
            _ => format!("with its line {line} as `{after}`"),
        };
        let (message, advice) = match &reply {
            Some(Reply::Graded(grade)) => {
                graded += usize::from(grade.verdict != Verdict::Invalid);
                if grade.verdict != Verdict::Pass {
                    continue;
                }
                let remedy = remedy(mutant.mutation);
                let advice = format!("{remedy} If it is right too, list it in `alternatives`.");
                (format!("the solution still passes {change}"), advice)
            }
            Some(Reply::Refused(why) | Reply::Lost(why)) => {
                (format!("the solution could not be graded {change}"), why.clone())
            }
            _ => continue,
        };
        let message = format!("{}/{}: {message}", step.lesson, step.step.id);
        problems.push(step.problem("solution", &before, &message, &advice).into_warning());
    }
    graded
}

fn remedy(mutation: Mutation) -> &'static str {
    match mutation {
        Mutation::DropBarrier => "Remove the barrier, or add a launch that needs it.",
        Mutation::SwapIndices => "Add a launch that is not square, with random data.",
        Mutation::ShiftBound => "Add a launch whose size ends part of the way through a workgroup.",
        Mutation::WriteZeros => "Use data whose results are not zero, and compare this buffer.",
    }
}
