//! How wasmtime is set up to keep code inside its memory, and to stop it.

use wasmtime::{Config, Engine};

use super::wasm::{Checks, MOST_MEMORY_BYTES};
use crate::measure::limits;
use crate::text::format_bytes;

#[derive(Clone, Copy)]
pub enum Bounds {
    /// Every address that the code can form is reserved, so that it needs no test.
    GuardPages,
    /// Each access is tested, since `ulimit -v` allows only this many bytes of addresses.
    Tested(u64),
}

impl Bounds {
    /// The jobs of one comparison must all be alike, so any limit at all rules out guard pages.
    pub fn for_this_host() -> Bounds {
        limits::address_space().map_or(Bounds::GuardPages, Bounds::Tested)
    }

    pub fn note(self) -> Option<String> {
        let Bounds::Tested(limit) = self else { return None };
        Some(format!(
            "`ulimit -v` is {}, so the sandbox tests every address, which slows short loops.",
            format_bytes(limit as f64)
        ))
    }

    /// For when the sandbox's memory could not be made.
    pub fn refusal(self) -> String {
        match self {
            Bounds::GuardPages => "this host refused the sandbox its memory".to_owned(),
            Bounds::Tested(limit) => {
                format!(
                    "`ulimit -v`, at {}, leaves the sandbox no room",
                    format_bytes(limit as f64)
                )
            }
        }
    }

    pub fn engine(self, checks: Checks) -> wasmtime::Result<Engine> {
        let mut config = Config::new();
        config.epoch_interruption(checks == Checks::On).wasm_threads(true).shared_memory(true);
        // A multiply-add is then fused on every host.
        config.relaxed_simd_deterministic(true);
        config.wasm_backtrace_max_frames(None).generate_address_map(false).memory_init_cow(false);
        match self {
            // An array's address is a constant in each instruction, which the guard must cover.
            Bounds::GuardPages => config.memory_guard_size(MOST_MEMORY_BYTES),
            Bounds::Tested(_) => {
                config.memory_reservation(0).memory_reservation_for_growth(0).memory_guard_size(0)
            }
        };
        Engine::new(config.guard_before_linear_memory(false))
    }
}
