//! What every lab declares, and how it is given parameters and run.

use anyhow::{Result, anyhow, bail};

use super::bench::Measurement;
use super::counter::Counter;
use super::language::{LANGUAGE, NOT_FOR_C, ONLY_FOR_C, ONLY_FOR_CUDA};
use super::param::name_in;
use super::{Context, Kind, Measure, Metric, Param, ParamValues, Setup};
use crate::kernel::Language;
use crate::model::quantity::parse_quantity;
use crate::report::{Action, Interactive, Report, Sources, Values, Viewport};
use crate::text::did_you_mean;

pub struct Lab {
    pub name: &'static str,
    /// One sentence, for `hwtutor lab` and the reference page.
    pub summary: &'static str,
    pub params: &'static [Param],
    pub metrics: &'static [Metric],
    pub place: Place,
    pub body: Body,
}

/// The process that a lab runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Calculators and steppers that answer within a frame.
    Screen,
    /// A local child, for work that is slow or could crash but needs no quiet machine.
    Child,
    /// The measuring worker: every timing of a chip, and all of wgpu.
    Worker,
}

#[derive(Clone, Copy)]
pub enum Body {
    /// Calculates, simulates, or calls the sidebars' servers.
    Run(fn(&ParamValues, &mut Context) -> Result<Report>),
    /// Times or surveys this host, through a `Bench`.
    Measured(&'static dyn Measure),
    Interactive(fn(&ParamValues, &Setup) -> Result<Box<dyn Interactive>>),
}

impl Lab {
    pub fn param(&self, name: &str) -> Result<&'static Param> {
        self.params.iter().find(|param| param.name == name).ok_or_else(|| {
            let advice = did_you_mean(name, self.params.iter().map(|param| param.name));
            anyhow!("lab `{}` has no parameter `{name}`. {advice}", self.name)
        })
    }

    pub fn takes_language(&self) -> bool {
        self.params.iter().any(|param| param.name == LANGUAGE.name)
    }

    pub fn models_a_gpu(&self) -> bool {
        self.params.iter().any(|param| param.is_modelled_gpu)
    }

    /// The parameters for a form. The language is not one, since it is chosen for the whole course.
    pub fn settings(&self, language: Language) -> Vec<&'static Param> {
        let mut settings = Vec::from_iter(self.params);
        settings.retain(|param| param.name != LANGUAGE.name);
        if self.takes_language() {
            settings.retain(|param| match language {
                Language::C => !NOT_FOR_C.contains(&param.name),
                _ if ONLY_FOR_C.contains(&param.name) => false,
                Language::Cuda => true,
                Language::Wgsl => !ONLY_FOR_CUDA.contains(&param.name),
            });
        }
        settings
    }

    /// The metrics, less the counters that only another language has.
    pub fn metrics_in(&self, language: Language) -> impl Iterator<Item = &'static Metric> {
        let takes_language = self.takes_language();
        self.metrics.iter().filter(move |metric| {
            let counter = Counter::named(metric.name).filter(|_| takes_language);
            counter.is_none_or(|counter| counter.is_counted_in(language))
        })
    }

    /// Checks the given values and fills in the defaults.
    pub fn resolve(&self, given: &Values) -> Result<ParamValues> {
        for name in given.keys() {
            self.param(name)?;
        }
        let resolve = |param: &Param| {
            let value = given
                .get(param.name)
                .map_or_else(|| param.parse(param.default), |value| param.check(value));
            Ok((param.name.to_owned(), value?))
        };
        self.params.iter().map(resolve).collect::<Result<Values>>().map(ParamValues)
    }

    /// Reads `key=value` words, as on the command line.
    pub fn parse_params<S: AsRef<str>>(&self, words: &[S]) -> Result<ParamValues> {
        let mut given = Values::new();
        let mut words = words.iter().map(S::as_ref).peekable();
        while let Some(word) = words.next() {
            let Some((name, typed)) = word.split_once('=') else {
                bail!("write parameters as key=value, with no spaces around `=`; got `{word}`");
            };
            let renamed = self.params.iter().find(|it| name_in(Language::Cuda, it.name) == name);
            let param = self.param(name).or_else(|error| renamed.ok_or(error))?;
            // The shell splits `memory=80 GB` in two.
            let is_number = matches!(param.kind, Kind::Int { .. } | Kind::Float { .. });
            let unit =
                words.next_if(|it| is_number && parse_quantity(&format!("{typed} {it}")).is_ok());
            let typed = format!("{typed} {}", unit.unwrap_or_default());
            if given.insert(param.name.to_owned(), param.parse(typed.trim_end())?).is_some() {
                bail!("`{name}` is given twice");
            }
        }
        self.resolve(&given)
    }

    pub fn metric(&self, name: &str) -> Option<&'static Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    pub fn sources(&self) -> Sources {
        self.metrics.iter().map(|metric| (metric.name.to_owned(), metric.source)).collect()
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self.body, Body::Interactive(_))
    }

    pub fn measured(&self) -> Result<&'static dyn Measure> {
        match self.body {
            Body::Measured(lab) => Ok(lab),
            _ => bail!("lab `{}` measures nothing", self.name),
        }
    }

    /// The report for readings that were taken earlier or elsewhere.
    pub fn report(&self, params: &ParamValues, measurement: &Measurement) -> Result<Report> {
        Ok(self.completed(self.measured()?.report(params, measurement)?))
    }

    /// The parameters of the shared sweep that answers `params`, if one does. They are the same
    /// for every setting that it covers.
    pub fn covering_sweep(&self, params: &ParamValues) -> Option<Values> {
        let swept = self.measured().ok()?.swept(params);
        if swept.is_empty() {
            return None;
        }
        let mut rest = params.values().clone();
        rest.retain(|name, _| !swept.contains(&name.as_str()));
        Some(rest)
    }

    /// Runs the lab in this process. An interactive lab goes to its end and reports.
    pub fn run(&self, params: &ParamValues, context: &mut Context) -> Result<Report> {
        let report = match self.body {
            Body::Run(run) => run(params, context)?,
            Body::Measured(lab) => lab.run(params, context)?,
            Body::Interactive(open) => {
                let mut session = open(params, &context.setup)?;
                if let Some(position) = session.frame(Viewport::SMALLEST).position {
                    session.act(&Action::Seek(position.last))?;
                }
                session.report()
            }
        };
        Ok(self.completed(report))
    }

    /// `report` with every declared metric, in order; those that the lab left out are absent.
    pub fn completed(&self, mut report: Report) -> Report {
        let mut given = std::mem::take(&mut report.metrics);
        for metric in self.metrics {
            let value = given.swap_remove(metric.name).unwrap_or_default();
            report.metrics.insert(metric.name.to_owned(), value);
        }
        assert!(given.is_empty(), "{} reports undeclared metrics: {given:?}", self.name);
        report
    }
}

impl std::fmt::Debug for Lab {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

#[cfg(test)]
impl Lab {
    /// Runs the lab with words as on the command line, on the adapter whose name holds `adapter`.
    pub(crate) fn run_on(&self, adapter: &str, words: &[&str]) -> Result<Report> {
        let mut context = Context::unwatched(Setup::with_adapter(Some(adapter)));
        self.run(&self.parse_params(words)?, &mut context)
    }

    /// Opens an interactive lab with words as on the command line.
    pub(crate) fn opened(&self, words: &[&str]) -> Result<Box<dyn Interactive>> {
        let Body::Interactive(open) = self.body else { panic!("{self:?} is a run") };
        open(&self.parse_params(words)?, &Setup::default())
    }

    /// Opens a stepper and takes `at` steps.
    pub(crate) fn stepped(&self, words: &[&str], at: u64) -> Box<dyn Interactive> {
        let mut stepper = self.opened(words).unwrap();
        stepper.act(&Action::Seek(at)).unwrap();
        stepper
    }
}
