//! The roofline model: work takes as long as its arithmetic or its memory traffic, whichever is
//! slower. Williams, Waterman and Patterson, "Roofline", Communications of the ACM, 2009.

use anyhow::Result;

use super::chips::Chip;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roof {
    /// FLOP/s.
    pub peak: f64,
    /// Bytes a second.
    pub bandwidth: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub flops: f64,
    pub bytes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Memory,
    Compute,
}

impl Bound {
    pub fn word(self) -> &'static str {
        match self {
            Bound::Memory => "memory",
            Bound::Compute => "compute",
        }
    }
}

impl Work {
    /// FLOPs for each byte: zero with no arithmetic, and infinite with arithmetic but no traffic.
    pub fn intensity(self) -> f64 {
        if self.flops == 0.0 { 0.0 } else { self.flops / self.bytes }
    }
}

impl Roof {
    /// `peak` names one of the chip's figures in TFLOP/s or TOPS, such as `fp32_tflops`.
    pub fn quoted(chip: &Chip, peak: &str) -> Result<Roof> {
        Ok(Roof { peak: chip.need(peak)? * 1e12, bandwidth: chip.need("bandwidth_gb_s")? * 1e9 })
    }

    /// The least intensity that can reach the peak.
    pub fn ridge(self) -> f64 {
        self.peak / self.bandwidth
    }

    /// The most FLOP/s at this intensity.
    pub fn ceiling(self, intensity: f64) -> f64 {
        self.peak.min(self.bandwidth * intensity)
    }

    pub fn bound(self, intensity: f64) -> Bound {
        if intensity < self.ridge() { Bound::Memory } else { Bound::Compute }
    }

    /// The least time, with arithmetic and traffic overlapping fully.
    pub fn seconds(self, work: Work) -> f64 {
        (work.flops / self.peak).max(work.bytes / self.bandwidth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::chips::Chips;

    #[test]
    fn the_slower_of_the_two_limits_decides() {
        let roof = Roof { peak: 200.0, bandwidth: 20.0 };
        let cases = [
            (100.0, 100.0, 20.0, 5.0, Bound::Memory),
            (1000.0, 100.0, 200.0, 5.0, Bound::Compute),
            (4000.0, 100.0, 200.0, 20.0, Bound::Compute),
            (0.0, 100.0, 0.0, 5.0, Bound::Memory),
            (100.0, 0.0, 200.0, 0.5, Bound::Compute),
            (0.0, 0.0, 0.0, 0.0, Bound::Memory),
        ];
        for (flops, bytes, ceiling, seconds, bound) in cases {
            let work = Work { flops, bytes };
            assert_eq!(roof.ceiling(work.intensity()), ceiling);
            assert_eq!((roof.seconds(work), roof.bound(work.intensity())), (seconds, bound));
        }
    }

    #[test]
    fn quoted_ridges_match_the_published_ones() {
        let roof = |id, peak| Roof::quoted(Chips::built_in().find(id).unwrap(), peak);
        assert_eq!(roof("h100", "bf16_tflops").unwrap().ridge().round(), 295.0);
        assert_eq!(roof("h100", "fp32_tflops").unwrap().ridge().round(), 20.0);
        assert!(roof("tpu-v1", "fp32_tflops").is_err());
    }
}
