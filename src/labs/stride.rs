//! What a gap between the words that neighbouring lanes read costs, in sectors and in time.

use anyhow::{Context as _, Result};

use super::debugger::{Touch, sectors};
use super::variants::{self, Comparison, Sizes, Trial, Variant};
use super::{Body, Context, Kind, Lab, Metric, Param, Params, Place, adapter};
use crate::kernel::{Buffers, Kernel, Launch, Size};
use crate::measure::host::ensure_fits;
use crate::report::{
    Caption, Figure, Line, Report, Source, Style, Table, Viewport, format_bytes, format_number,
    format_percent, format_seconds,
};
use crate::sim::warp::{self, Access, Counters};

const WGSL: &str = include_str!("../../shaders/stride.wgsl");
/// As in the shader.
const GROUP: u32 = 256;
const READS: u32 = 4;
const SECTOR_BYTES: f64 = 32.0;
/// What 32 lanes want when each reads a word of its own.
const WARP_BYTES: f64 = 128.0;
const SWEEP: [u32; 5] = [1, 2, 4, 8, 16];
/// Holds a warp's first request at the widest stride and offset.
const SIMULATED: Words = Words { power: 12 };
/// The last is 128 MiB: the most that WebGPU promises, and past an RTX 4090's 72 MB of L2. Only
/// an adapter too slow to repeat that stops sooner.
const ON_ADAPTER: [Words; 3] = [Words { power: 20 }, Words { power: 22 }, Words { power: 25 }];
const PICTURE_ROWS: usize = 4;

pub static LAB: Lab = Lab {
    name: "stride",
    summary: "Draw the sectors that one warp's load fetches, or count and time a range of strides.",
    params: &[
        Param::int("stride", 0, 64, "2", "words from one lane's read to the next lane's"),
        Param::int("offset", 0, 64, "0", "the word that lane 0 reads"),
        Param::new("sweep", Kind::Bool, "false", "compare strides 1 to 16 instead of drawing"),
    ],
    metrics: &[
        Metric::simulated("sectors", "", "sectors fetched by one warp's load"),
        Metric::simulated("used_share", Metric::SHARE, "fetched bytes that were wanted"),
        Metric::simulated("sector_ratio", "×", "sectors at stride 16, against stride 1"),
        Metric::measured("time_ratio", "×", "time at stride 16, against stride 1"),
        Metric::measured("clear_gap", "", "whether those times differ by more than noise"),
        Metric::measured("buffer_mib", "MiB", "the buffer that the adapter read"),
        adapter::NAME,
        adapter::KIND,
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(params: &Params, context: &mut Context) -> Result<Report> {
    let (stride, offset) = (params.size("stride") as u32, params.size("offset") as u32);
    let chosen = Pattern { stride, offset };
    let load = chosen.first_load()?;
    let touch = Touch { offsets: &load.offsets, size: load.size, marked: Some(load.offsets[0]) };
    let fetched = f64::from(load.cost) * SECTOR_BYTES;
    let mut report = Report::default();
    report
        .metric("sectors", u64::from(load.cost))
        .metric("used_share", touch.pieces(1).len() as f64 / fetched);
    if params.flag("sweep") {
        sweep(context, &mut report)?;
    } else {
        report.figure(picture(&chosen, touch));
    }
    Ok(report)
}

fn picture(Pattern { stride, offset }: &Pattern, touch: Touch) -> Figure {
    let title = format!("One warp loads a[lane * {stride} + {offset}]");
    let mut lines = vec![Caption::new(Source::Simulated, title).line()];
    // Eight boxes to a row, whatever the margins.
    lines.extend(sectors::strip(touch, Viewport::SMALLEST.width - 2, PICTURE_ROWS));
    lines.push(Line::styled("A box is a sector.  ■ wanted  ◆ lane 0's  · wasted", Style::DIM));
    lines.push(sectors::cost(touch));
    Figure::Picture(lines)
}

fn sweep(context: &mut Context, report: &mut Report) -> Result<()> {
    let patterns = SWEEP.map(|stride| Pattern { stride, offset: 0 });
    let sizes = Sizes { simulated: SIMULATED, on_adapter: ON_ADAPTER.to_vec() };
    let comparison = variants::compare(&patterns, sizes, context, report)?;
    let (dense, sparse) = comparison.ends();
    report.metric("sector_ratio", per_load(&sparse.counters) / per_load(&dense.counters));
    let timed = dense.timing.zip(sparse.timing).zip(comparison.timed_size());
    let Some(((dense, sparse), words)) = timed else {
        report.figure(comparison.counts("Sectors for each warp's load".to_owned(), |counters| {
            (per_load(counters).round() as u64, format!("{} of their bytes used", used(counters)))
        }));
        return Ok(());
    };
    report
        .metric("time_ratio", sparse.median / dense.median)
        .metric("clear_gap", sparse.clearly_differs(&dense))
        .metric("buffer_mib", words.bytes() >> 20)
        .figure(counts_beside_times(&comparison, words, dense.median));
    Ok(())
}

fn counts_beside_times(comparison: &Comparison<Words>, words: Words, dense: f64) -> Table {
    let row = |Trial { label, counters, timing }: &Trial| {
        let timing = (*timing)?;
        Some(vec![
            label.clone(),
            format!("{:.0}", per_load(counters)),
            format_seconds(timing.median),
            format!("{}×", format_number(timing.median / dense)),
            timing.note(),
        ])
    };
    let title = format!("Time to read {}, results checked", format_bytes(words.bytes() as f64));
    Table {
        caption: Caption::new(Source::Measured, title),
        header: ["", "simulated sectors", "time", "ratio", "spread"].map(String::from).to_vec(),
        rows: comparison.trials.iter().filter_map(row).collect(),
    }
}

fn per_load(counters: &Counters) -> f64 {
    counters.global_load_sectors as f64 / counters.global_load_requests as f64
}

fn used(counters: &Counters) -> String {
    format_percent(WARP_BYTES / (per_load(counters) * SECTOR_BYTES))
}

/// The length of the buffer that is read.
#[derive(Clone, Copy)]
struct Words {
    power: u32,
}

impl Words {
    fn count(self) -> u32 {
        1 << self.power
    }

    fn bytes(self) -> u64 {
        4 << self.power
    }
}

struct Pattern {
    stride: u32,
    offset: u32,
}

impl Pattern {
    /// The first warp's first request, as the simulator recorded it.
    fn first_load(&self) -> Result<Access> {
        let kernel = Kernel::parse(WGSL)?;
        let trace = warp::trace(&kernel, &self.launch(SIMULATED)?.prepare(&kernel)?, 0, 0)?;
        let mut accesses = trace.warps.into_iter().flatten().flat_map(|step| step.accesses);
        accesses.find(|access| access.variable == "a").context("the kernel never read `a`")
    }

    /// The word that the launch's read number `read` wants.
    fn word(&self, read: u32, words: Words) -> u32 {
        let far = read * self.stride + self.offset;
        (far + (far >> words.power)) & (words.count() - 1)
    }
}

impl Variant for Pattern {
    type Size = Words;

    fn label(&self) -> String {
        format!("stride {}", self.stride)
    }

    fn source(&self) -> &str {
        WGSL
    }

    fn launch(&self, words: Words) -> Result<Launch> {
        // The adapter's copy, its staging copy, and those that are checked.
        ensure_fits(6 * words.bytes())?;
        let threads = words.count() / READS;
        let buffers = [
            ("settings", format!("{:?}", [self.stride, self.offset, words.power])),
            ("a", format!("iota:{}", words.count())),
            ("out", format!("zeros:{threads}")),
        ];
        variants::launch(Size::Threads([threads, 1, 1]), &buffers)
    }

    /// Each word holds its own index, so a thread's sum says where it read.
    fn check(&self, words: Words, _: &Buffers, after: &Buffers) -> Result<()> {
        let sum = |thread: u32| {
            let first = thread / GROUP * GROUP * READS + thread % GROUP;
            (0..READS).map(|turn| self.word(first + turn * GROUP, words)).sum()
        };
        variants::expect::<u32>(after, "out", (0..words.count() / READS).map(sum))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;
    use crate::report::{Glyphs, plain_text};

    fn report(adapter: Option<&str>, words: &str) -> Report {
        let setup = Setup::with_adapter(adapter);
        let params = LAB.parse_params(&words.split(' ').collect::<Vec<_>>()).unwrap();
        LAB.run(&params, &mut Context::unwatched(setup)).unwrap()
    }

    fn text(report: &Report) -> String {
        plain_text(&report.lines(Viewport::SMALLEST), Glyphs::Ascii)
    }

    /// Worked out from the rule in NVIDIA's CUDA Best Practices Guide.
    #[test]
    fn a_load_costs_each_aligned_sector_that_it_touches() {
        for (words, sectors, used_share) in [
            ("stride=1", 4.0, 1.0),
            ("stride=1 offset=1", 5.0, 0.8),
            ("stride=2", 8.0, 0.5),
            ("stride=8", 32.0, 0.125),
            ("stride=32", 32.0, 0.125),
            ("stride=33", 32.0, 0.125),
            ("stride=0", 1.0, 0.125),
            ("stride=64 offset=64", 32.0, 0.125),
        ] {
            let report = report(Some("none"), words);
            assert_eq!(report.metrics["sectors"].as_number(), Some(sectors), "{words}");
            assert_eq!(report.metrics["used_share"].as_number(), Some(used_share), "{words}");
        }
    }

    #[test]
    fn the_picture_shows_the_spill_into_a_fifth_sector() {
        let text = text(&report(Some("none"), "stride=1 offset=1"));
        assert!(text.contains("|.*######|########|########|########|#.......|"), "{text}");
    }

    #[test]
    fn every_stride_of_the_sweep_reads_each_word_once() {
        for stride in SWEEP {
            let (pattern, all) = (Pattern { stride, offset: 0 }, 0..SIMULATED.count());
            let mut read: Vec<_> = all.clone().map(|read| pattern.word(read, SIMULATED)).collect();
            read.sort_unstable();
            assert!(read.into_iter().eq(all), "stride {stride}");
        }
    }

    #[test]
    fn the_sweep_counts_without_an_adapter() {
        let report = report(Some("none"), "sweep=true");
        let Figure::Bars(bars) = &report.figures[0] else { panic!("{}", text(&report)) };
        let sectors: Vec<f64> = bars.bars.iter().map(|bar| bar.value).collect();
        assert_eq!(sectors, [4.0, 8.0, 16.0, 32.0, 32.0]);
        assert_eq!(report.metrics["sector_ratio"].as_number(), Some(8.0));
        assert!(report.metrics["time_ratio"].is_absent());
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn every_stride_is_checked_and_timed_on_the_adapter() {
        let report = report(None, "sweep=true");
        assert!(report.metrics["time_ratio"].as_number().unwrap() > 0.0);
        let Figure::Table(table) = &report.figures[0] else { panic!("{}", text(&report)) };
        assert_eq!(table.rows.len(), SWEEP.len());
    }
}
