//! Token buckets. The caller supplies the time, so the same code runs on a real or an ideal clock.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

pub const FREE: &str = "free";
pub const PRO: &str = "pro";
/// Tokens are counted in billionths, so that a nanosecond adds a whole number of them.
const TOKEN: u128 = 1_000_000_000;
const MOST_BUCKETS: usize = 1024;

/// A bucket starts with `burst` tokens, never holds more, and gains `rate` of them a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub rate: u32,
    pub burst: u32,
}

/// With none of the rules, everything passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// One bucket for each address.
    pub address: Option<Rule>,
    /// One bucket for each user.
    pub user: Option<Rule>,
    /// Replaces `user` for the paying tier.
    pub pro: Option<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Address(IpAddr),
    User { name: String, tier: String },
}

pub struct Limiter {
    limits: Limits,
    buckets: HashMap<Key, Bucket>,
}

struct Bucket {
    rule: Rule,
    level: u128,
    filled_at: Duration,
}

impl Limiter {
    pub fn new(limits: Limits) -> Limiter {
        Limiter { limits, buckets: HashMap::new() }
    }

    /// Takes a token from `key`'s bucket, or says how long it will be until there is one.
    pub fn admit(&mut self, key: Key, now: Duration) -> Result<(), Duration> {
        let Some(rule) = self.rule(&key) else { return Ok(()) };
        if self.buckets.len() >= MOST_BUCKETS && !self.buckets.contains_key(&key) {
            self.forget_one(now);
        }
        let full = Bucket { rule, level: u128::from(rule.burst) * TOKEN, filled_at: now };
        self.buckets.entry(key).or_insert(full).take(now)
    }

    fn rule(&self, key: &Key) -> Option<Rule> {
        match key {
            Key::Address(_) => self.limits.address,
            Key::User { tier, .. } if tier == PRO => self.limits.pro.or(self.limits.user),
            Key::User { .. } => self.limits.user,
        }
    }

    /// A forgotten bucket comes back full, so the one that lacks least is the one to lose.
    fn forget_one(&mut self, now: Duration) {
        let fullest = self.buckets.iter().min_by_key(|(_, bucket)| bucket.size() - bucket.at(now));
        if let Some(key) = fullest.map(|(key, _)| key.clone()) {
            self.buckets.remove(&key);
        }
    }
}

impl Bucket {
    fn size(&self) -> u128 {
        u128::from(self.rule.burst) * TOKEN
    }

    fn at(&self, now: Duration) -> u128 {
        let gained = now.saturating_sub(self.filled_at).as_nanos() * u128::from(self.rule.rate);
        (self.level + gained).min(self.size())
    }

    fn take(&mut self, now: Duration) -> Result<(), Duration> {
        (self.level, self.filled_at) = (self.at(now), self.filled_at.max(now));
        if self.level < TOKEN {
            let wait = (TOKEN - self.level).div_ceil(u128::from(self.rule.rate.max(1)));
            return Err(Duration::from_nanos(wait as u64));
        }
        self.level -= TOKEN;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn user(name: &str) -> Key {
        Key::User { name: name.to_owned(), tier: FREE.to_owned() }
    }

    fn per_user(rate: u32, burst: u32) -> Limits {
        Limits { user: Some(Rule { rate, burst }), ..Limits::default() }
    }

    #[test]
    fn each_user_has_a_bucket_of_their_tier() {
        let pro = Some(Rule { rate: 1, burst: 5 });
        let cleo = Key::User { name: "cleo".to_owned(), tier: PRO.to_owned() };
        let mut limiter = Limiter::new(Limits { pro, ..per_user(1, 2) });
        let mut passed = |key: Key| {
            (0..9).filter(|_| limiter.admit(key.clone(), Duration::ZERO).is_ok()).count()
        };
        let keys = [user("ada"), user("ben"), cleo, Key::Address([127, 0, 0, 1].into())];
        assert_eq!(keys.map(&mut passed), [2, 2, 5, 9]);
    }

    #[test]
    fn a_crowd_of_keys_is_bounded_and_does_not_refill_an_empty_bucket() {
        let mut limiter = Limiter::new(per_user(1, 2));
        while limiter.admit(user("greedy"), Duration::ZERO).is_ok() {}
        for number in 0..MOST_BUCKETS + 50 {
            assert!(limiter.admit(user(&number.to_string()), Duration::ZERO).is_ok());
        }
        assert_eq!(limiter.buckets.len(), MOST_BUCKETS);
        assert!(limiter.admit(user("greedy"), Duration::ZERO).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn no_stretch_of_time_passes_more_than_the_burst_and_the_refill(
            rate in 1..50u32, burst in 1..10u32, gaps in prop::collection::vec(0..300u64, 1..60),
        ) {
            let (mut limiter, mut now, mut passed) = (Limiter::new(per_user(rate, burst)), 0, Vec::new());
            for gap in gaps {
                now += gap * gap / 100;
                if limiter.admit(user("a"), Duration::from_millis(now)).is_ok() {
                    passed.push(now);
                }
                for (first, since) in passed.iter().enumerate() {
                    let allowed = u64::from(burst) + u64::from(rate) * (now - since) / 1000;
                    prop_assert!((passed.len() - first) as u64 <= allowed);
                }
            }
        }

        #[test]
        fn the_stated_wait_is_exactly_enough(rate in 1..1000u32, burst in 1..10u32) {
            let mut limiter = Limiter::new(per_user(rate, burst));
            let wait = (0..=burst).find_map(|_| limiter.admit(user("a"), Duration::ZERO).err()).unwrap();
            prop_assert!(limiter.admit(user("a"), wait - Duration::from_nanos(1)).is_err());
            prop_assert!(limiter.admit(user("a"), wait).is_ok());
        }
    }
}
