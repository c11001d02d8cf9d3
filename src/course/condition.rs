//! Conditions on a lab's metrics and parameters.

#[derive(Clone, Debug)]
pub struct Condition;
