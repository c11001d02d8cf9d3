//! The report. It comes from the timetable, so it is quick at any size; short runs are also
//! simulated, to check C.

use std::sync::Arc;

use super::narration::counted;
use super::scene::{Scene, percent, shape};
use super::settings::Settings;
use crate::report::{
    Axis, Bar, Bars, Caption, Curves, Figure, Report, Scale, Series, Source, Table, Viewport,
    format_count,
};
use crate::sim::replay::Step;
use crate::sim::systolic::{Array, Dataflow, Job, Moment, Phase, Plan};

const MOST_POINTS: u64 = 120;
const FOLDS_PLOTTED: u64 = 4;

pub fn report(settings: &Settings, job: Option<&Arc<Job>>) -> Report {
    let plan = &settings.plan;
    let finished = job.filter(|_| settings.is_quick_to_check()).map(|job| {
        let mut array = Array::new(job.clone());
        while array.step() {}
        array
    });
    let wrong = finished.as_ref().map(Array::wrong_outputs);
    let followed = job.map(|job| {
        let factors = job.terms(settings.follow).filter_map(|term| term.factors);
        factors.map(|(x, y)| (x * y) as i64).sum::<i64>()
    });
    let mut report = Report::default();
    report
        .metric("cycles", plan.cycles())
        .metric("drain_cycles", plan.unload_cycles())
        .metric("utilisation", plan.utilisation())
        .metric("mapping_efficiency", plan.mapping_efficiency())
        .metric("folds", plan.folds())
        .metric("macs", plan.macs())
        .metric("peak_busy", peak_busy(plan))
        .metric("wrong_cells", wrong)
        .metric("followed_value", followed)
        .metric("followed_cycle", plan.finished(settings.follow))
        .figure(Figure::Text(headline(plan)));
    if let Some(array) = &finished {
        let scene = Scene::new(array, settings.follow, Viewport::SMALLEST);
        report.figures.extend(super::matrices::in_a_row(&scene).map(Figure::Picture));
    }
    report.figure(stages(plan)).figure(activity(plan)).figure(dataflows(plan));
    if let Some(wrong @ 1..) = wrong {
        let places = counted(wrong as u64, "place");
        report.warn(format!("With this skew, C differs from A × B in {places}, marked `!`."));
    }
    report
}

pub fn headline(plan: &Plan) -> String {
    format!(
        "A ({}) times B ({}) on {} cells takes {} in {}, with the array {} busy.",
        shape(plan.m, plan.k),
        shape(plan.k, plan.n),
        shape(plan.rows, plan.cols),
        counted(plan.cycles(), "cycle"),
        counted(plan.folds(), "fold"),
        percent(plan.utilisation()),
    )
}

/// The first fold is the fullest, and its count stops changing once every row is under way.
fn peak_busy(plan: &Plan) -> usize {
    let latest = plan.skew.iter().copied().fold(plan.rows, usize::max);
    let busy =
        |tick| plan.busy(&Moment { fold: plan.fold(0), phase: Phase::Compute(tick), offset: tick });
    (0..latest + plan.cols).map(busy).max().unwrap_or(0)
}

fn stages(plan: &Plan) -> Bars {
    let notes = [
        "shifting the held matrix in",
        "the wave spreads",
        "the wave covers the array",
        "the wave leaves",
        "shifting the results out",
    ];
    let used = plan.stages().into_iter().zip(notes).filter(|((_, cycles), _)| *cycles > 0);
    let bars = used.map(|((stage, cycles), note)| {
        let cycles = cycles as u64 * plan.folds();
        let (label, text) = (stage.word().to_owned(), counted(cycles, "cycle"));
        Bar { label, value: cycles as f64, text, note: note.to_owned() }
    });
    Bars { caption: Caption::new(Source::Simulated, "Where the cycles go"), bars: bars.collect() }
}

fn activity(plan: &Plan) -> Curves {
    let last = plan.folds().min(FOLDS_PLOTTED) * plan.fold_cycles() as u64;
    let count = last.min(MOST_POINTS);
    let point = |index| {
        let cycle = index * last / count;
        (cycle as f64, 100.0 * plan.busy(&plan.moment(cycle)) as f64 / plan.cells() as f64)
    };
    let title = if last < plan.cycles() {
        format!("Busy cells in the first {FOLDS_PLOTTED} folds")
    } else {
        "Busy cells in each cycle".to_owned()
    };
    Curves {
        caption: Caption::new(Source::Simulated, title),
        x: Axis::new("cycle", Scale::Linear),
        y: Axis::new("% busy", Scale::Linear),
        series: vec![Series::line(plan.dataflow.name(), (1..=count).map(point).collect())],
    }
}

fn dataflows(plan: &Plan) -> Table {
    let row = |dataflow: Dataflow| {
        let mark = if dataflow == plan.dataflow { " (this run)" } else { "" };
        let plan = Plan { dataflow, ..plan.clone() };
        vec![
            format!("{}{mark}", dataflow.name()),
            format_count(plan.folds()),
            format_count(plan.cycles()),
            percent(plan.mapping_efficiency()),
            percent(plan.utilisation()),
        ]
    };
    Table {
        caption: Caption::new(Source::Simulated, "The same product under each dataflow"),
        header: ["dataflow", "folds", "cycles", "in use", "busy"].map(String::from).into(),
        rows: Dataflow::ALL.map(row).into(),
    }
}
