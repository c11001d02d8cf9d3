//! Writing a kernel: in a graded step, and in the playground's sandbox.

mod checker;
mod cpu_timing;
mod diff;
mod draft_editor;
mod editor_keys;
mod editor_pane;
mod feedback;
mod graded;
mod modelling;
mod panel;
#[cfg(test)]
mod panel_tests;
mod sandbox;
#[cfg(test)]
mod saving_tests;
#[cfg(test)]
mod tests;

pub use self::graded::KernelActivity;
pub use self::sandbox::Sandbox;
