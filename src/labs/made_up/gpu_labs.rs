//! Readings for the labs that run small kernels. Their counters come from the real simulator.

use std::collections::BTreeSet;

use anyhow::Result;

use super::gpu::Gpu;
use super::machine::Machine;
use super::params::{count, number, word};
use super::untimed::{modelled, untimed};
use crate::gpu::{Features, Limits};
use crate::labs::ParamValues;
use crate::labs::bench::{AdapterUse, Measurement, simulate};
use crate::labs::comparison::{Comparison, Counted, Timed};
use crate::labs::gpu::{banks, divergence, experiment, offload, stride, vector_add};
use crate::labs::loop_work::Work;
use crate::labs::start::machine::advice::System;
use crate::labs::start::machine::{self as survey, DeviceReadings};
use crate::labs::start::waiting::{self, Clocks};
use crate::labs::tpu::compilers::race;
use crate::labs::vector_sum::VectorSum;
use crate::sim::warp::SECTOR_BYTES;

pub fn survey(_: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let device = machine.gpu.map(|gpu| DeviceReadings {
        features: Features {
            timestamps: gpu.has_timestamps,
            f16: true,
            subgroups: gpu.lanes.map(|lanes| (lanes, lanes)),
        },
        limits: Limits {
            storage_bytes: 2 << 30,
            uniform_bytes: 64 << 10,
            workgroup_bytes: 32 << 10,
            threads_per_workgroup: 1024,
            groups_per_dimension: 65_535,
        },
        failure: gpu.failure.map(str::to_owned),
    });
    let mut measurement = machine.measured_with_adapter(&survey::Readings {
        host: machine.cpu.host(),
        system: System::Linux,
        has_nvidia_card: false,
        adapters: Some(machine.gpu.iter().map(Gpu::adapter).collect()),
        device,
    })?;
    // The survey names an adapter that fails, and gives the reason itself.
    if let Some(gpu) = machine.gpu.filter(|gpu| gpu.failure.is_some()) {
        measurement.conditions.adapter = AdapterUse::Used(gpu.adapter());
        measurement.conditions.warnings.clear();
    }
    Ok(measurement)
}

pub fn waiting(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let (cpu, works) = (machine.cpu, [1.0, number(params, "work")]);
    let thread = works.map(|work| {
        let waited = machine.timing(work * 4e6 * cpu.step(1.0, 1));
        // On one core, the thread that is woken may run before the one that woke it.
        Clocks { early: if cpu.cores == 1 { waited } else { machine.timing(4e-6) }, waited }
    });
    let adapter = machine.working_adapter().map(|gpu| {
        let large_flops = (gpu.gflops * 1e7).min(works[1] * 4e10);
        works.map(|work| {
            let time = machine.kernel_time(&gpu, gpu.run(large_flops * work / works[1], 0.0));
            Clocks { early: time.handed_over, waited: time.waited }
        })
    });
    machine.measured_with_adapter(&waiting::Readings { thread, adapter })
}

pub fn vector_add(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let (elements, sums) = (count(params, "elements"), number(params, "elements"));
    let kernel = VectorSum { workgroup: count(params, "workgroup") as u32 };
    let trip =
        |gpu: Gpu| machine.round_trip(&gpu, 8.0 * sums, gpu.run(sums, 12.0 * sums), 4.0 * sums);
    let gpu = word(params, "gpu");
    machine.measured_with_adapter(&vector_add::Readings {
        modelled: modelled(&vector_add::LAB, params, |bench| {
            vector_add::ModelledSum::new(bench, &gpu, &kernel, elements)
        })?,
        elements,
        cores: machine.cpu.cores,
        cpu: machine.timing(machine.cpu.stream(sums, 12.0 * sums)),
        simulated: simulate(&kernel, elements.min(vector_add::MOST_SIMULATED))?,
        adapter: machine.working_adapter().map(trip),
    })
}

pub fn divergence(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let mut readings: divergence::Readings = untimed(&divergence::LAB, params)?;
    let streak = count(params, "streak");
    let sizes = (11..=21).map(|power| Work { threads: 1 << power, rounds: 2048 });
    readings.comparison.timed = machine.compare(sizes, |gpu, work| {
        let flops = f64::from(work.threads) * f64::from(work.rounds) * 16.0;
        let mut seconds = Vec::new();
        for Counted { label, .. } in &readings.comparison.counted {
            // Each label but that of the agreeing warps begins with its number of paths.
            let paths = label[..1].parse().unwrap_or(1);
            let lanes = gpu.lanes.unwrap_or(32) as usize;
            seconds.push(gpu.run(flops * paths_in_a_warp(paths, streak, lanes), 0.0));
        }
        seconds
    });
    machine.measured_with_adapter(&readings)
}

/// On average, over as many warps as it takes for the pattern to repeat.
fn paths_in_a_warp(paths: usize, streak: usize, lanes: usize) -> f64 {
    let mut total = 0;
    for warp in 0..streak {
        let threads = warp * lanes..(warp + 1) * lanes;
        total += BTreeSet::from_iter(threads.map(|thread| thread / streak % paths)).len();
    }
    total as f64 / streak as f64
}

pub fn stride(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let readings: stride::Readings = untimed(&stride::LAB, params)?;
    let stride::Readings::Sweep(mut sweep) = readings else { return machine.measured(&readings) };
    let largest = count(params, "largest_mib");
    let mibs = [1, 4, 16].into_iter().filter(|mib| *mib < largest).chain([largest]);
    let sizes = mibs.map(|mib| stride::Words { power: (mib << 18).ilog2() });
    let comparison = &mut sweep.comparison;
    comparison.timed = machine.compare(sizes, |gpu, words| {
        let (bytes, dense) = (f64::from(4 << words.power), comparison.ends().0.global_load_sectors);
        let mut seconds = Vec::new();
        for Counted { counters, .. } in &comparison.counted {
            let waste = counters.global_load_sectors as f64 / dense as f64;
            seconds.push(gpu.run(0.0, bytes * if gpu.is_cached(bytes) { 1.0 } else { waste }));
        }
        seconds
    });
    machine.measured_with_adapter(&stride::Readings::Sweep(sweep))
}

pub fn banks(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let mut readings: banks::Readings = untimed(&banks::LAB, params)?;
    let sizes = (11..=21).map(|power| Work { threads: 1 << power, rounds: 1000 });
    readings.comparison.timed = machine.compare(sizes, |gpu, work| {
        let loads = f64::from(work.threads) * f64::from(work.rounds);
        let mut seconds = Vec::new();
        for Counted { counters, .. } in &readings.comparison.counted {
            let passes = banks::passes_per_load(counters).min(gpu.banks.into());
            seconds.push(gpu.run(loads * 8.0 * (1 + passes) as f64, 0.0));
        }
        seconds
    });
    machine.measured_with_adapter(&readings)
}

pub fn offload(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let typed = params.read()?;
    let mut readings =
        modelled(&offload::LAB, params, |bench| offload::sweep::untimed(&typed, bench))?;
    let mut has_time = true;
    for elements in (8..=24).step_by(2).map(|power| 1 << power) {
        let (flops, bytes) =
            (2.0 * number(params, "work") * elements as f64, 4.0 * elements as f64);
        let cpu = machine.timing(machine.cpu.stream(flops, 2.0 * bytes));
        readings.cpu.push(cpu);
        if let Some(gpu) = machine.working_adapter().filter(|_| has_time) {
            let trip = machine.round_trip(&gpu, bytes, gpu.run(flops, 2.0 * bytes), bytes);
            readings.rounds.push(offload::sweep::Round { elements, cpu, trip });
            has_time = cpu.median + trip.total().median <= 0.15;
        }
        if cpu.median > 0.15 {
            break;
        }
    }
    machine.measured_with_adapter(&readings)
}

pub fn compilers(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let (elements, mut counted, mut bytes_each) = (count(params, "elements"), vec![], vec![]);
    for program in race::programs(&word(params, "ops"))? {
        let counters = simulate(&program, race::SIMULATED)?;
        let bytes = counters.global_sectors() as f64 * SECTOR_BYTES as f64;
        bytes_each.push(bytes / race::SIMULATED as f64);
        counted.push(Counted { label: program.label.to_owned(), counters });
    }
    let sizes = [64, 16, 4, 1].map(|parts| elements.div_ceil(parts));
    let timed = machine.compare(sizes, |gpu, size| {
        bytes_each.iter().map(|bytes| gpu.run(0.0, bytes * size as f64)).collect()
    });
    let cpu = [0, 1].map(|form| {
        machine
            .timing(machine.cpu.stream(4.0 * elements as f64, bytes_each[form] * elements as f64))
    });
    let kernels = Comparison { counted, timed };
    machine.measured_with_adapter(&race::Readings { kernels, cpu, cpu_elements: elements })
}

pub fn experiment(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    if params.is_for_cpu() {
        return experiment_in_c(params, machine);
    }
    let mut readings: experiment::Readings = untimed(&experiment::LAB, params)?;
    readings.comparison.timed = machine.compare((0..=8).map(|power| 1 << power), |gpu, scale| {
        let mut seconds = Vec::new();
        for Counted { counters, .. } in &readings.comparison.counted {
            let bytes = counters.global_sectors() as f64 * SECTOR_BYTES as f64;
            seconds.push(gpu.run(0.0, bytes * f64::from(scale)));
        }
        seconds
    });
    machine.measured_with_adapter(&readings)
}

fn experiment_in_c(params: &ParamValues, machine: &Machine) -> Result<Measurement> {
    let (typed, cpu) = (params.read()?, machine.cpu);
    let mut readings =
        modelled(&experiment::LAB, params, |bench| experiment::count(&typed, bench))?;
    let mut timings = Vec::new();
    for Counted { counters, .. } in &readings.comparison.counted {
        timings.push(machine.timing(cpu.counted_run(counters)));
    }
    readings.comparison.timed = Some(Timed { size: 1, timings });
    machine.measured(&readings)
}
