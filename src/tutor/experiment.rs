//! Predictions, results and goals of lab steps.

use anyhow::Result;

use super::Tutor;
use crate::course::{Goal, LabStep, Prediction, StepRef};
use crate::labs::{GPU, Metric, ParamValues};
use crate::model::quantity::parse_in_unit;
use crate::progress::{Happening, LabResult};
use crate::report::{Value, Values};
use crate::text::format_number;

/// A guess counts as close within this factor of the result.
const CLOSE: f64 = 1.25;

/// A prediction beside what happened.
#[derive(Clone, Debug, PartialEq)]
pub struct JudgedPrediction {
    pub predicted: String,
    pub result: String,
    /// The GPU that was modelled for it, if another has been chosen since.
    pub other_gpu: Option<String>,
    /// `None` when this host cannot give the metric.
    pub came_true: Option<bool>,
    /// The choice that came true, if there were choices; otherwise `remark` says how near it was.
    pub outcome: Option<String>,
    pub remark: String,
}

/// The number that a typed prediction stands for, in the metric's own terms.
pub fn read_prediction(prediction: &Prediction, typed: &str) -> Result<f64> {
    match prediction.metric.unit {
        Metric::SHARE => Ok(parse_in_unit(typed, "%")? / 100.0),
        unit => parse_in_unit(typed, unit),
    }
}

pub fn judge_prediction(
    prediction: &Prediction,
    guess: &str,
    metrics: &Values,
    params: &Values,
) -> JudgedPrediction {
    let metric = prediction.metric;
    let value = metrics.get(metric.name).cloned().unwrap_or_default();
    let earlier_gpu = metrics.get(GPU.name).filter(|gpu| params.get(GPU.name) != Some(gpu));
    let mut judged = JudgedPrediction {
        predicted: guess.to_owned(),
        result: metric.show(&value),
        other_gpu: earlier_gpu.map(Value::typed),
        came_true: None,
        outcome: None,
        remark: String::new(),
    };
    if let Some(outcome) =
        prediction.choices.iter().find(|outcome| outcome.when.holds(metrics, params))
    {
        let chosen = prediction.choices.iter().find(|outcome| outcome.text == guess);
        let came_true = chosen.is_some_and(|outcome| outcome.when.holds(metrics, params));
        judged.came_true = Some(came_true);
        judged.outcome = Some(outcome.text.clone());
        // A choice such as "never" comes true when there is no number to show.
        if value.is_absent() {
            judged.result = outcome.text.clone();
        }
    } else if let (true, Ok(guess), Some(actual)) =
        (prediction.choices.is_empty(), read_prediction(prediction, guess), value.as_number())
    {
        let (came_true, remark) = compare_numbers(guess, actual, matches!(value, Value::Int(_)));
        judged.predicted = metric.show(&guess.into());
        (judged.came_true, judged.remark) = (Some(came_true), remark);
    } else {
        judged.remark = "this host cannot settle it".to_owned();
    }
    judged
}

impl JudgedPrediction {
    /// Whether showing the result after the outcome would say the same thing twice.
    pub fn outcome_gives_result(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| gives(outcome, &self.result))
    }
}

/// "2 times" and "Two" give the very result "2×", and "2 or more" does not.
fn gives(choice: &str, result: &str) -> bool {
    const BOUNDS: [&str; 9] =
        ["or", "to", "than", "under", "over", "below", "above", "least", "most"];
    const SMALL: [&str; 9] =
        ["none", "one", "two", "three", "four", "five", "six", "seven", "eight"];
    let numbers = |text: &str| -> Vec<String> {
        let pieces = text.split(|it: char| !it.is_ascii_digit() && !".,".contains(it));
        let trimmed = pieces.map(|piece| piece.trim_matches(['.', ',']).replace(',', ""));
        trimmed.filter(|number| !number.is_empty()).collect()
    };
    let wanted = numbers(result);
    if choice == result || wanted.is_empty() {
        return choice.contains(result);
    }
    let choice = choice.to_lowercase();
    let words: Vec<&str> = choice.split([' ', ':', ',']).collect();
    let spelt = SMALL.iter().position(|word| words.first() == Some(word));
    let given = spelt.map_or_else(|| numbers(&choice), |number| vec![number.to_string()]);
    given == wanted && !words.iter().any(|word| BOUNDS.contains(word))
}

/// A count is predicted exactly or not at all; a measurement only has to be close.
fn compare_numbers(guess: f64, actual: f64, is_count: bool) -> (bool, String) {
    let factor = (actual / guess).max(guess / actual);
    let way = if actual > guess { "low" } else { "high" };
    if guess == actual {
        (true, "exactly".to_owned())
    } else if !factor.is_finite() || factor <= 0.0 || (is_count && factor < 2.0) {
        (false, format!("your guess was {} too {way}", format_number((actual - guess).abs())))
    } else if factor <= CLOSE {
        (true, "close".to_owned())
    } else {
        (
            false,
            format!("your guess was {}× too {way}", format_number((factor * 10.0).round() / 10.0)),
        )
    }
}

impl Tutor {
    pub fn predict(&mut self, at: StepRef, guess: &str) {
        let text = self.stored_prediction(at, guess).trim().to_owned();
        self.log(at, Happening::Prediction { text, result: None });
    }

    /// Keeps the first result at the lesson's own settings with the prediction, since later runs
    /// push it out of the step's record. It names the modelled GPU, which the learner may change.
    pub fn settle_prediction(
        &mut self,
        at: StepRef,
        step: &LabStep,
        params: &ParamValues,
        metrics: &Values,
    ) {
        let record = self.record(at);
        let is_due = record.prediction_result.is_none() && *params == step.params;
        if let Some(text) = record.prediction.clone().filter(|_| is_due) {
            let mut result = metrics.clone();
            if step.lab.models_a_gpu() && !params.is_for_cpu() {
                result.insert(GPU.name.to_owned(), params.get(GPU.name).clone());
            }
            self.log(at, Happening::Prediction { text, result: Some(result) });
        }
    }

    pub fn has_reached(&self, at: StepRef, goal: &Goal) -> bool {
        let stored = self.stored_goal(at, &goal.text);
        self.record(at).goals.iter().any(|reached| reached == stored)
    }

    /// Goals may be reached in separate runs. Only those on simulated metrics are required.
    pub fn has_goals_left(&self, at: StepRef, step: &LabStep) -> bool {
        step.goals.iter().any(|goal| !goal.optional && !self.has_reached(at, goal))
    }

    /// Records a result and the goals that it reaches, and returns the run before it.
    pub fn finish_run(
        &mut self,
        at: StepRef,
        step: &LabStep,
        params: &ParamValues,
        metrics: &Values,
    ) -> Option<LabResult> {
        let params = params.values();
        let mut earlier = self.record(at).runs.clone();
        if earlier.pop_if(|run| run.params == *params && run.metrics == *metrics).is_none() {
            self.log(at, Happening::Metrics { params: params.clone(), metrics: metrics.clone() });
        }
        for goal in &step.goals {
            if goal.when.holds(metrics, params) && !self.has_reached(at, goal) {
                let text = self.stored_goal(at, &goal.text).to_owned();
                self.log(at, Happening::Goal { text });
            }
        }
        if !self.has_goals_left(at, step) {
            self.complete(at);
        }
        earlier.pop()
    }

    pub fn note_error(&mut self, at: StepRef, message: &str) {
        self.log(at, Happening::Error { message: message.to_owned() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_left_out_only_when_the_choice_already_gives_it() {
        let same = [("2 times", "2×"), ("About 1024", "1,024 bytes"), ("One", "1"), ("No", "No")];
        for (choice, result) in same {
            assert!(gives(choice, result), "{choice}");
        }
        for (choice, result) in [("2 times", "2.1×"), ("Two or more", "2"), ("About 75", "7")] {
            assert!(!gives(choice, result), "{choice}");
        }
    }
}
