//! The bench itself, and what it measures with on the CPU.

use std::cell::RefCell;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::ThreadPool;
use serde::Serialize;

use super::{Conditions, Measurement};
use crate::labs::{Context, Setup, Update};
use crate::measure::host::{self, Host};
use crate::measure::{self, Load, Timing};
use crate::report::Report;

/// Each report of progress wakes the screen, which takes a core from the work being timed.
pub(super) const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

type Reporter<'a> = &'a dyn Fn(&Measurement) -> Result<Report>;

pub struct Bench<'a> {
    pub(super) setup: Setup,
    pub(super) conditions: Conditions,
    listener: RefCell<Box<dyn FnMut(Update) + 'a>>,
    /// As last reported.
    share_done: f64,
    reporter: Reporter<'a>,
}

impl<'a> Bench<'a> {
    /// `reporter` turns unfinished readings into something to show.
    pub fn new(context: &'a mut Context, reporter: Reporter<'a>) -> Bench<'a> {
        Bench {
            setup: context.setup.clone(),
            conditions: Conditions::default(),
            listener: RefCell::new(Box::new(|update| context.send(update))),
            share_done: 0.0,
            reporter,
        }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn host(&self) -> Host {
        Host::detect()
    }

    /// Hardware threads that a lab may use.
    pub fn cores(&self) -> usize {
        host::usable_cores()
    }

    /// Call before allocating. Within a search for a size, a refusal leads to a smaller one.
    pub fn ensure_fits(&self, bytes: u64) -> Result<()> {
        host::ensure_fits(bytes)
    }

    /// Says that `share` (0 to 1) of the work is done. Call it between timings, never inside one.
    pub fn progress(&mut self, share: f64, doing: &str) {
        self.share_done = share.clamp(0.0, 1.0);
        self.show_life(doing);
    }

    /// Progress with no new share. A worker that is silent for long is taken to have hung.
    pub(super) fn show_life(&self, doing: &str) {
        let progress = Update::Progress { share: self.share_done, doing: doing.to_owned() };
        self.listener.borrow_mut()(progress);
    }

    /// Shows the report for the readings so far.
    pub fn show(&mut self, so_far: &impl Serialize) {
        self.publish(so_far, Update::Partial);
    }

    /// Readings too unfinished to be reported are passed over.
    pub(super) fn publish(&mut self, so_far: &impl Serialize, update: fn(Report) -> Update) {
        if let Ok(report) = self.measurement(so_far).and_then(|so_far| (self.reporter)(&so_far)) {
            self.listener.borrow_mut()(update(report));
        }
    }

    /// The time for one call of `work` on the CPU, after a warm-up.
    pub fn time(&self, budget: Duration, work: impl FnMut()) -> Timing {
        measure::time(budget, work)
    }

    /// The same for work that spreads over a pool's threads. Entering the pool is not timed.
    pub fn time_in_pool(
        &self,
        pool: &ThreadPool,
        budget: Duration,
        work: impl FnMut() + Send,
    ) -> Timing {
        pool.install(|| measure::time(budget, work))
    }

    /// The time for one call of each of `count` variants, whose index `work` is given. They take
    /// turns for about `budget` in all, so that a change in load or clock speed affects them alike.
    pub fn time_in_turns(
        &self,
        count: usize,
        budget: Duration,
        work: impl FnMut(usize),
    ) -> Vec<Timing> {
        measure::time_in_turns(count, budget, work)
    }

    /// The same for work that times itself, and gives whatever else it saw. Returns each variant's
    /// samples after the warm-up.
    pub fn take_turns<T>(
        &self,
        count: usize,
        budget: Duration,
        sample: impl FnMut(usize) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        measure::take_turns(count, budget, sample)
    }

    /// `take_turns` for work that spreads over a pool's threads, which stay awake between samples.
    pub fn take_turns_in_pool<T: Send>(
        &self,
        pool: &ThreadPool,
        count: usize,
        budget: Duration,
        sample: impl FnMut(usize) -> Result<T> + Send,
    ) -> Result<Vec<Vec<T>>> {
        pool.install(|| measure::take_turns(count, budget, sample))
    }

    /// `take_turns` for a long budget. Between samples, the progress moves across `shares`.
    pub fn take_turns_with_progress<T>(
        &mut self,
        doing: &str,
        shares: Range<f64>,
        count: usize,
        budget: Duration,
        mut sample: impl FnMut(&Self, usize) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        let (start, mut next_report) = (Instant::now(), Duration::ZERO);
        measure::take_turns(count, budget, |variant| {
            let elapsed = start.elapsed();
            if elapsed >= next_report {
                let spent = elapsed.div_duration_f64(budget).min(1.0);
                self.progress(shares.start + spent * (shares.end - shares.start), doing);
                next_report = elapsed + PROGRESS_INTERVAL;
            }
            sample(self, variant)
        })
    }

    /// The highest rate that any of `count` variants reached, taking turns. Other programs can only
    /// lower a rate, so this finds a limit of the hardware where a median would find the load.
    pub fn best_rate(
        &self,
        count: usize,
        budget: Duration,
        rate: impl FnMut(usize) -> Result<f64>,
    ) -> Result<f64> {
        Ok(self.take_turns(count, budget, rate)?.into_iter().flatten().fold(0.0, f64::max))
    }

    pub fn warn(&mut self, warning: String) {
        if !self.conditions.warnings.contains(&warning) {
            self.conditions.warnings.push(warning);
        }
    }

    /// `readings` with the conditions as they are now.
    pub fn measurement(&self, readings: &impl Serialize) -> Result<Measurement> {
        Measurement::new(readings, Conditions { load: Load::now(), ..self.conditions.clone() })
    }
}

/// What `work` gives on a bench that nobody is watching.
#[cfg(test)]
pub fn on_a_bench<T>(work: impl FnOnce(&mut Bench) -> T) -> T {
    let mut context = Context::unwatched(Setup::default());
    work(&mut Bench::new(&mut context, &|_| Ok(Report::default())))
}
