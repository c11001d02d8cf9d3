//! Labs in which a learner hunts for the best setting. A room would queue for one run at each
//! setting, so there one sweep times them all, and each learner's answer is picked from it.

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Context, Lab, Params, chains, false_sharing, matmul_cpu, pointer_chase};
use crate::measure::add_warning;
use crate::report::{Report, Value, Values};

static TUNINGS: [&Tuning; 4] =
    [&chains::TUNING, &false_sharing::TUNING, &matmul_cpu::TUNING, &pointer_chase::TUNING];

/// The one metric of a sweep's report. Being a report, it is shared and reused like any other.
const READINGS: &str = "readings";

pub struct Tuning {
    pub(super) lab: &'static Lab,
    /// The parameters that a sweep covers, given the rest. None, if these need a run of their own.
    pub(super) swept: fn(&Params) -> &'static [&'static str],
    /// Times every setting, and gives JSON made by `pack`.
    pub(super) sweep: fn(&Params, &mut Context) -> Result<String>,
    /// Runs on the learner's side, so all that it says about the host must come from the readings.
    pub(super) pick: fn(&Params, &str) -> Result<Report>,
}

impl Tuning {
    pub fn of(lab: &str) -> Option<&'static Tuning> {
        TUNINGS.into_iter().find(|tuning| tuning.lab.name == lab)
    }

    /// The parameters of the sweep that answers `given`: the same for every setting it covers.
    pub fn covering(&self, given: &Values) -> Option<Values> {
        let params = self.lab.resolve(given).ok()?;
        let swept = Some((self.swept)(&params)).filter(|swept| !swept.is_empty())?;
        let mut rest = params.values().clone();
        rest.retain(|name, _| !swept.contains(&name.as_str()));
        Some(rest)
    }

    pub fn sweep(&self, rest: &Values, context: &mut Context) -> Result<Report> {
        let mut report = Report::default();
        report.metric(READINGS, (self.sweep)(&self.lab.resolve(rest)?, context)?);
        Ok(report)
    }

    /// The lab's own report for `given`, with the sweep's origin and warnings.
    pub fn answer(&self, given: &Values, sweep: Report) -> Result<Report> {
        let readings = sweep.metrics.get(READINGS).and_then(Value::as_text).unwrap_or_default();
        let mut report = (self.pick)(&self.lab.resolve(given)?, readings)?;
        sweep.warnings.into_iter().for_each(|warning| add_warning(&mut report.warnings, warning));
        report.origin = sweep.origin;
        Ok(self.lab.completed(report))
    }
}

pub(super) fn pack(readings: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(readings)?)
}

pub(super) fn unpack<T: DeserializeOwned>(readings: &str) -> Result<T> {
    serde_json::from_str(readings).context("the shared sweep could not be read")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covering(lab: &str, words: &str) -> Option<Values> {
        let tuning = Tuning::of(lab)?;
        let words: Vec<&str> = words.split_whitespace().collect();
        tuning.covering(tuning.lab.parse_params(&words).unwrap().values())
    }

    #[test]
    fn a_sweep_covers_the_setting_being_tuned_and_no_other() {
        for (lab, one, other, is_shared) in [
            ("chains", "chains=3", "chains=16 show=vector", true),
            ("false-sharing", "gap=8", "gap=1024", true),
            ("matmul-cpu", "rung=reordered order=jki", "rung=reordered show=bars", true),
            ("matmul-cpu", "rung=blocked block=8", "rung=blocked block=100", true),
            ("matmul-cpu", "rung=blocked n=64", "rung=blocked n=65", false),
            ("matmul-cpu", "rung=blocked order=kji against=reordered", "rung=blocked", false),
            ("pointer-chase", "mark_kib=32 show=curve", "show=steps", true),
            ("pointer-chase", "largest_mib=2", "largest_mib=4", false),
        ] {
            let sweeps = [one, other].map(|words| covering(lab, words).unwrap());
            assert_eq!(sweeps[0] == sweeps[1], is_shared, "{lab}: {one} and {other}");
        }
    }

    #[test]
    fn other_requests_keep_a_run_of_their_own() {
        for (lab, words) in [
            ("chains", "show=source"),
            ("false-sharing", "show=source"),
            ("matmul-cpu", "rung=tuned"),
            ("matmul-cpu", "rung=blocked show=orders"),
            ("pointer-chase", "show=ends"),
            ("pointer-chase", "largest_mib=1 mark_kib=2048"),
            ("branching", ""),
        ] {
            assert_eq!(covering(lab, words), None, "{lab} {words}");
        }
    }

    #[test]
    fn a_damaged_sweep_is_an_error() {
        for tuning in TUNINGS {
            let error = tuning.answer(&Values::new(), Report::default()).unwrap_err();
            assert!(error.to_string().contains("could not be read"));
        }
    }
}
