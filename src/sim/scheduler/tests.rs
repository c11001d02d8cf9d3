use proptest::prelude::*;

use super::*;

/// One scheduler, 4 instructions a round, and every load from DRAM.
fn small(warps: usize, latency: u64, bandwidth: u64) -> Config {
    let cache = Tier { latency: 2, bandwidth: 1024, hit_percent: 0 };
    let tiers = [cache, cache, Tier { latency, bandwidth, hit_percent: 100 }];
    Config { warps, schedulers: 1, loads: 1, arithmetic: 3, tiers }
}

fn configs() -> impl Strategy<Value = Config> {
    let tier = || {
        (1..300u64, 4..200u64, prop_oneof![Just(0), 0..=100u64])
            .prop_map(|(latency, bandwidth, hit_percent)| Tier { latency, bandwidth, hit_percent })
    };
    (1..=32usize, 1..=4usize, 1..=4u64, 0..40u64, [tier(), tier(), tier()]).prop_map(
        |(warps, schedulers, loads, arithmetic, tiers)| Config {
            warps,
            schedulers,
            loads,
            arithmetic,
            tiers,
        },
    )
}

#[test]
fn a_second_load_queues_and_a_woken_warp_waits_its_turn() {
    let mut sm = Sm::new(small(2, 3, 64));
    let cycles: Vec<Vec<Activity>> = (0..12).map(|_| sm.step()).collect();
    let row = |warp: usize| -> String {
        cycles.iter().map(|cycle| b"L#rq."[cycle[warp] as usize] as char).collect()
    };
    assert_eq!([row(0), row(1)], ["L...###L...r", "rLq...rr###L"]);
}

#[test]
fn past_the_bandwidth_more_warps_only_lengthen_the_queue() {
    let [few, many] = [8, 16].map(|warps| steady(small(warps, 12, 16)));
    assert_eq!((few.utilisation, many.utilisation), (0.5, 0.5));
    assert_eq!(many.latency - few.latency, 8.0 * 8.0);
    assert_eq!(small(8, 12, 16).ceiling(), (Level::Dram, 0.5));
}

#[test]
fn each_level_answers_its_share_of_the_loads() {
    let tier = |latency, hit_percent| Tier { latency, bandwidth: 128, hit_percent };
    let tiers = [tier(40, 50), tier(200, 50), tier(600, 100)];
    assert_eq!(steady(Config { tiers, ..small(1, 1, 1) }).latency, 20.0 + 50.0 + 150.0);
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    /// Loads in flight are counted cycle by cycle, and latency load by load.
    #[test]
    fn loads_in_flight_obey_littles_law(config in configs()) {
        let run = steady(config);
        let expected = run.loads_per_cycle * run.latency;
        prop_assert!((run.in_flight / expected - 1.0).abs() < 0.05, "{run:?}");
        prop_assert!(run.in_flight <= (config.warps as u64 * config.loads) as f64);
    }

    #[test]
    fn littles_law_gives_the_warps_that_cover_a_stall(
        each in 1..=16usize,
        schedulers in 1..=4usize,
        loads in 1..=4u64,
        arithmetic in 0..40u64,
        latency in 1..600u64,
    ) {
        let config = Config { schedulers, loads, arithmetic, ..small(each * schedulers, latency, 1024) };
        let round = config.round() as f64;
        let expected = (each as f64 * round / (round + latency as f64)).min(1.0);
        prop_assert!((steady(config).utilisation - expected).abs() < 1e-9);
    }

    #[test]
    fn no_run_beats_its_schedulers_or_its_bandwidth(config in configs()) {
        let mut sm = Sm::new(config);
        sm.run_to_round(40);
        let utilisation = sm.issued as f64 / (sm.cycle * config.schedulers as u64) as f64;
        prop_assert!(utilisation <= config.ceiling().1.min(1.0) * 1.05);
    }

    #[test]
    fn a_scheduler_issues_once_whenever_it_has_a_ready_warp(config in configs()) {
        let mut sm = Sm::new(config);
        for _ in 0..400 {
            let activities = sm.step();
            for scheduler in 0..config.schedulers {
                let own = || activities.iter().skip(scheduler).step_by(config.schedulers);
                let issuing = own().filter(|activity| activity.issues()).count();
                prop_assert!(issuing == 1 || issuing == 0 && own().all(|it| *it != Activity::Ready));
            }
        }
    }

    #[test]
    fn skipping_ahead_matches_single_cycles(config in configs()) {
        let (mut skipping, mut stepping) = (Sm::new(config), Sm::new(config));
        skipping.run_to_round(2);
        while stepping.cycle < skipping.cycle {
            stepping.step();
        }
        let state = |sm: Sm| (sm.warps, sm.issued, sm.memory.totals);
        prop_assert_eq!(state(skipping), state(stepping));
    }
}
