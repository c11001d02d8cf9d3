//! Predictions, results and goals of lab steps.

use anyhow::Result;

use super::Tutor;
use crate::course::{Goal, LabStep, Prediction, StepRef};
use crate::labs::{Metric, Params};
use crate::model::quantity::parse_in_unit;
use crate::progress::{Happening, Run};
use crate::report::{Value, Values, format_number};

/// A guess counts as close within this factor of the result.
const CLOSE: f64 = 1.25;

/// A prediction beside what happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Foresight {
    pub predicted: String,
    pub result: String,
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
) -> Foresight {
    let metric = prediction.metric;
    let value = metrics.get(metric.name).cloned().unwrap_or_default();
    let mut foresight = Foresight {
        predicted: guess.to_owned(),
        result: metric.show(&value),
        came_true: None,
        outcome: None,
        remark: String::new(),
    };
    if let Some(outcome) =
        prediction.choices.iter().find(|outcome| outcome.when.holds(metrics, params))
    {
        let chosen = prediction.choices.iter().find(|outcome| outcome.text == guess);
        let came_true = chosen.is_some_and(|outcome| outcome.when.holds(metrics, params));
        foresight.came_true = Some(came_true);
        foresight.outcome = Some(outcome.text.clone());
        // A choice such as "never" comes true when there is no number to show.
        if value.is_absent() {
            foresight.result = outcome.text.clone();
        }
    } else if let (true, Ok(guess), Some(actual)) =
        (prediction.choices.is_empty(), read_prediction(prediction, guess), value.as_number())
    {
        let (came_true, remark) = compare_numbers(guess, actual, matches!(value, Value::Int(_)));
        foresight.predicted = metric.show(&guess.into());
        (foresight.came_true, foresight.remark) = (Some(came_true), remark);
    } else {
        foresight.remark = "this host cannot settle it".to_owned();
    }
    foresight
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
        self.log(at, Happening::Prediction { text: guess.trim().to_owned(), result: None });
    }

    /// Keeps the first result at the lesson's own settings with the prediction, since later runs
    /// push it out of the step's record.
    pub fn settle_prediction(
        &mut self,
        at: StepRef,
        step: &LabStep,
        params: &Params,
        metrics: &Values,
    ) {
        let record = self.record(at);
        let is_due = record.prediction_result.is_none() && *params == step.params;
        if let Some(text) = record.prediction.clone().filter(|_| is_due) {
            self.log(at, Happening::Prediction { text, result: Some(metrics.clone()) });
        }
    }

    pub fn has_reached(&self, at: StepRef, goal: &Goal) -> bool {
        self.record(at).goals.contains(&goal.text)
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
        params: &Params,
        metrics: &Values,
    ) -> Option<Run> {
        let params = params.values();
        let mut earlier = self.record(at).runs.clone();
        if earlier.pop_if(|run| run.params == *params && run.metrics == *metrics).is_none() {
            self.log(at, Happening::Metrics { params: params.clone(), metrics: metrics.clone() });
        }
        for goal in &step.goals {
            if goal.when.holds(metrics, params) && !self.has_reached(at, goal) {
                self.log(at, Happening::Goal { text: goal.text.clone() });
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
