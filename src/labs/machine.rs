//! A survey of the machine that measurements run on.

use anyhow::Result;

use super::{Body, Context, Lab, Metric, Params, Place, adapter, vector_add};
use crate::gpu::{self, Adapter, Device};
use crate::measure::host::{Host, has_nvidia_card};
use crate::report::{Caption, Figure, Report, Source, Table, format_bytes, format_count};

pub static LAB: Lab = Lab {
    name: "machine",
    summary: "Describe this machine's CPU, memory and adapters, and check that a kernel runs.",
    params: &[],
    metrics: &[
        Metric::measured("cpu", "", "the CPU's name"),
        Metric::measured("cores", "", "hardware threads that the tutor may use"),
        Metric::measured("simd", "", "vector instruction sets"),
        Metric::measured("cache_bytes", "bytes", "advertised data caches, nearest first"),
        Metric::measured("memory_bytes", "bytes", "memory available"),
        Metric::measured("adapters", "", "every adapter, best first"),
        adapter::NAME,
        adapter::KIND,
        Metric::measured("backend", "", "the graphics interface in use"),
        Metric::measured("driver", "", "the driver in use"),
        Metric::measured("kernel_works", "", "whether a test kernel gave the right answer"),
        Metric::measured("advice", "", "what to install for a GPU"),
    ],
    place: Place::Worker,
    body: Body::Run(run),
};

fn run(_: &Params, context: &mut Context) -> Result<Report> {
    let mut report = Report::default();
    describe_host(&Host::detect(), &mut report);
    context.progress(0.2, "Looking for an adapter");
    let device = adapter::open(context, &mut report)?;
    if gpu::is_switched_off(context.setup.adapter.as_deref()) {
        return Ok(report);
    }

    let adapters = gpu::adapters();
    report.metric("adapters", adapters.iter().map(Adapter::label).collect::<Vec<String>>());
    let chosen = device.and_then(|device| adapters.iter().position(|one| *one == device.adapter));
    if !adapters.is_empty() {
        report.figure(adapter_table(&adapters, chosen));
    }
    if let Some(device) = device {
        context.progress(0.7, "Trying a kernel");
        describe_device(device, &mut report);
    }
    let is_nvidia = |one: &Adapter| format!("{} {}", one.name, one.driver).contains("NVIDIA");
    if has_nvidia_card("/sys/bus/pci/devices".as_ref())
        && !adapters.iter().any(|one| one.backend == "Vulkan" && is_nvidia(one))
    {
        report.warn(
            "This machine has an NVIDIA card, but no Vulkan driver for it. CUDA alone is not \
             enough: install the driver's Vulkan part and the Vulkan loader.",
        );
    }
    if adapters.iter().all(Adapter::is_software) {
        report.metric("advice", advice(std::env::consts::OS, !adapters.is_empty()));
    }
    Ok(report)
}

fn describe_host(host: &Host, report: &mut Report) {
    let sizes: Vec<u64> = host.caches.iter().map(|cache| cache.bytes).collect();
    report
        .metric("cpu", host.cpu.as_str())
        .metric("cores", host.cores)
        .metric("simd", host.simd.clone())
        .metric("cache_bytes", Some(sizes).filter(|sizes| !sizes.is_empty()))
        .metric("memory_bytes", host.available_memory);

    let size = |bytes: u64| format_bytes(bytes as f64);
    let caches = host.caches.iter().map(|cache| format!("L{} {}", cache.level, size(cache.bytes)));
    let rows = [
        ("Usable cores", format_count(host.cores)),
        ("Vector instructions", host.simd.join(", ")),
        ("Advertised caches", caches.collect::<Vec<String>>().join(", ")),
        ("Available memory", host.available_memory.map(size).unwrap_or_default()),
    ];
    let row = |(name, value): (&str, String)| {
        vec![name.to_owned(), if value.is_empty() { "not reported".to_owned() } else { value }]
    };
    report.figure(Table {
        caption: Caption::new(Source::Measured, "This machine"),
        header: vec!["CPU".to_owned(), host.cpu.clone()],
        rows: rows.map(row).into(),
    });
}

fn adapter_table(adapters: &[Adapter], chosen: Option<usize>) -> Table {
    let row = |(index, adapter): (usize, &Adapter)| {
        let marker = if chosen == Some(index) { '*' } else { ' ' };
        // Mesa repeats the name and its LLVM version, which would push the table past 80 columns.
        let driver = adapter.driver.trim_start_matches("llvmpipe ").split(" (LLVM").next();
        vec![
            format!("{marker} {}", adapter.name.split(" (LLVM").next().unwrap_or_default()),
            adapter.kind.words().to_owned(),
            adapter.backend.to_owned(),
            driver.unwrap_or_default().to_owned(),
        ]
    };
    Table {
        caption: Caption::new(Source::Measured, "Adapters (* is in use; --adapter picks another)"),
        header: ["  Name", "Kind", "Back end", "Driver"].map(str::to_owned).into(),
        rows: adapters.iter().enumerate().map(row).collect(),
    }
}

fn describe_device(device: &Device, report: &mut Report) {
    let outcome = vector_add::try_out(device);
    report
        .metric("backend", device.adapter.backend)
        .metric("driver", device.adapter.driver.as_str())
        .metric("kernel_works", outcome.is_ok());
    if let Err(error) = outcome {
        report
            .warn(format!("A test kernel failed: {error:#}. Try another `--adapter`, or `none`."));
        return;
    }
    let yes_or_no = |offered| if offered { "yes" } else { "no" };
    let subgroups = match device.features.subgroups {
        None => "no".to_owned(),
        Some((narrowest, widest)) if narrowest == widest => format!("{widest} wide"),
        Some((narrowest, widest)) => format!("{narrowest} to {widest} wide"),
    };
    report.figure(Figure::Text(format!(
        "A test kernel ran correctly. Timestamps: {}; f16: {}; subgroups: {subgroups}; at most {} \
         threads in a workgroup and {} in a buffer.",
        yes_or_no(device.features.timestamps),
        yes_or_no(device.features.f16),
        format_count(device.limits.threads_per_workgroup),
        format_bytes(device.limits.storage_bytes as f64),
    )));
}

/// Markdown for a host on which no GPU was found.
fn advice(os: &str, has_software: bool) -> String {
    let remedy = match os {
        "macos" => "Metal comes with macOS. Update it, and run outside any virtual machine.",
        "windows" => {
            "Install the current driver from NVIDIA, AMD or Intel; it brings DirectX 12 and Vulkan."
        }
        _ => {
            "Install the Vulkan loader (`libvulkan1` on Debian and Ubuntu, `vulkan-loader` on \
             Fedora) and a driver: `mesa-vulkan-drivers` for AMD and Intel, or NVIDIA's own with \
             its Vulkan files. Check that your account is in the `render` group, which may use GPUs. \
             An NVIDIA container needs `NVIDIA_DRIVER_CAPABILITIES=all`."
        }
    };
    let fallback = match os {
        "linux" if !has_software => " With no GPU, those Mesa drivers give a software adapter.",
        _ => "",
    };
    format!("No GPU was found; the course works without one. If there is one: {remedy}{fallback}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::Setup;

    fn survey(adapter: Option<&str>) -> Result<Report> {
        let mut context = Context::unwatched(Setup::with_adapter(adapter));
        LAB.run(&LAB.resolve(&Default::default())?, &mut context)
    }

    #[test]
    fn with_adapters_switched_off_only_the_host_is_described() {
        let report = survey(Some("none")).unwrap();
        assert!(report.metrics["cores"].as_int().unwrap() >= 1);
        assert_eq!(report.metrics["adapter_kind"], "none".into());
        for name in ["adapters", "kernel_works", "advice"] {
            assert!(report.metrics[name].is_absent(), "{name}");
        }
    }

    #[test]
    fn advice_fits_the_system() {
        assert!(advice("linux", false).contains("software adapter"));
        assert!(!advice("linux", true).contains("software adapter"));
        assert!(advice("macos", false).contains("Metal"));
        assert!(advice("windows", true).contains("DirectX"));
    }

    #[test]
    #[ignore = "needs an adapter"]
    fn the_chosen_adapter_runs_a_kernel_and_an_unknown_one_lists_it() {
        let report = survey(None).unwrap();
        assert_eq!(report.metrics["kernel_works"], true.into());
        assert!(!format!("{:?}", report.figures).contains("No GPU was found"));
        let message = survey(Some("no such thing")).unwrap_err().to_string();
        assert!(message.contains(report.metrics["adapter"].as_text().unwrap()), "{message}");
    }
}
