//! An operation's working, compiled for a warp and for one lane from a single definition.

use super::LaneFn;

/// Takes up to three values, each of one or two registers with the first in the low half.
pub type ScalarFn = fn(u64, u64, u64) -> u64;

#[derive(Clone, Copy, Debug)]
pub enum OneLane {
    /// It is called for each register of the result. A scalar stands for every component.
    Componentwise(ScalarFn),
    /// It is called once.
    Whole(ScalarFn),
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub all_lanes: LaneFn,
    /// Every operation of C has this.
    pub one_lane: Option<OneLane>,
}

impl From<LaneFn> for Function {
    fn from(all_lanes: LaneFn) -> Function {
        Function { all_lanes, one_lane: None }
    }
}

/// From the `Format` of each argument and of the result, and a function on their values.
macro_rules! componentwise {
    ($a:ty => $r:ty, $f:expr) => {
        componentwise!(@ map1, once1, [$a, $r], $f)
    };
    ($a:ty, $b:ty => $r:ty, $f:expr) => {
        componentwise!(@ map2, once2, [$a, $b, $r], $f)
    };
    ($a:ty, $b:ty, $c:ty => $r:ty, $f:expr) => {
        componentwise!(@ map3, once3, [$a, $b, $c, $r], $f)
    };
    (@ $map:ident, $once:ident, [$($ty:ty),+], $f:expr) => {
        Function {
            all_lanes: |a, o| $crate::kernel::program::ops::format::$map::<$($ty),+>(a, o, $f),
            one_lane: Some($crate::kernel::program::ops::OneLane::Componentwise(|x, y, z| {
                $crate::kernel::program::ops::format::$once::<$($ty),+>([x, y, z], $f)
            })),
        }
    };
}

/// From how many arguments there are, and a function on scalars of any width.
macro_rules! whole {
    (1, $f:expr) => {
        whole!(@ each1, once1, $f)
    };
    (2, $f:expr) => {
        whole!(@ each2, once2, $f)
    };
    (3, $f:expr) => {
        whole!(@ each3, once3, $f)
    };
    (@ $each:ident, $once:ident, $f:expr) => {
        Function {
            all_lanes: |a, o| $crate::kernel::program::ops::wide::$each(a, o, $f),
            one_lane: Some($crate::kernel::program::ops::OneLane::Whole(|x, y, z| $crate::kernel::program::ops::wide::$once([x, y, z], $f))),
        }
    };
}

pub(super) use {componentwise, whole};
