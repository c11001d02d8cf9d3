//! Every limit is a count, so a kernel gets the same answer on every host.

/// Steps in one workgroup, beyond which it is taken never to end.
pub const MOST_GROUP_STEPS: u64 = 40_000_000;
/// Steps in a whole launch.
pub const MOST_STEPS: u64 = 400_000_000;
/// Steps of a C function, on all its cores. A multiply of two 256x256 matrices fits.
pub const MOST_CPU_STEPS: u64 = 600_000_000;
/// Turns of one loop in C, beyond which it is taken never to end.
pub const MOST_LOOP_TURNS: u64 = 20_000_000;
/// Steps that a launch may take when it is run again with narrower warps.
pub const MOST_RERUN_STEPS: u64 = 100_000_000;
/// Workgroups that run at once in the interleaved order.
pub const INTERLEAVED_GROUPS: u32 = 4;
pub const MOST_FINDINGS_OF_A_KIND: usize = 8;
pub const MOST_UNDEFINED_USES_OF_A_KIND: usize = 64;
/// From `printf`, over a whole launch.
pub const MOST_PRINTED_BYTES: usize = 64 << 10;
/// Of a width or a precision in `printf`. A `double` has no more digits to give.
pub const WIDEST_CONVERSION: usize = 1_100;
pub const MOST_TRACE_BYTES: usize = 48 << 20;
/// Statements with a miss, and others with a wrong guess, that a core's trace keeps once it is full.
pub const MOST_NOTABLE_STEPS: usize = 8_000;
/// Statements that a core's trace looks through for those.
pub const MOST_TRACED_STEPS: u32 = 4_000_000;
/// Scalars written, in a trace. They take 32 MiB.
pub const MOST_WRITES_KEPT: usize = 1 << 20;
