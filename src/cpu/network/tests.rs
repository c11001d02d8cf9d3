use super::*;

/// Each layer's weights and then its biases.
fn flattened(network: &Network, part: fn(&Parameters) -> &[f32]) -> Vec<f64> {
    let parts = network.layers.iter().flat_map(|layer| [part(&layer.weights), part(&layer.bias)]);
    parts.flatten().map(|value| f64::from(*value)).collect()
}

/// The loss by plain loops in `f64`, for a network of this shape that holds `values`.
fn plain_loss(network: &Network, values: &[f64], points: &Points) -> f64 {
    let surprise = |(place, class): (&[f32], &bool)| {
        let (mut row, mut rest): (Vec<f64>, _) = (vec![place[0].into(), place[1].into()], values);
        for (index, layer) in network.layers.iter().enumerate() {
            let weights = rest.split_off(..layer.inputs * layer.outputs).unwrap();
            let bias = rest.split_off(..layer.outputs).unwrap();
            let output = |col: usize| {
                let terms = (0..layer.inputs).map(|i| row[i] * weights[i * layer.outputs + col]);
                let sum = terms.sum::<f64>() + bias[col];
                if network.has_relu && index + 1 < network.layers.len() {
                    sum.max(0.0)
                } else {
                    sum
                }
            };
            row = (0..layer.outputs).map(output).collect();
        }
        let chance = 1.0 / (1.0 + (-row[0]).exp());
        -(if *class { chance } else { 1.0 - chance }).ln()
    };
    let total: f64 = points.places.chunks(2).zip(&points.classes).map(surprise).sum();
    total / points.classes.len() as f64
}

#[test]
fn every_gradient_matches_a_finite_difference() {
    const NUDGE: f64 = 1e-6;
    for (width, hidden, has_relu, rows) in [(7, 3, true, 19), (5, 2, false, 3), (18, 1, true, 1)] {
        let random = &mut fastrand::Rng::with_seed(3);
        let mut network = Network::new(width, hidden, has_relu, random);
        // An earlier step must leave nothing behind in the gradients.
        network.learn(&Pattern::Ring.points(4, random), &mut Ledger::default());
        let points = Pattern::Spiral.points(rows, random);
        network.find_gradients(&points, &mut Ledger::default());
        let values = flattened(&network, |part| &part.values);
        let ours = loss(&network.scores(&points.places), &points.classes);
        assert!((ours - plain_loss(&network, &values, &points)).abs() < 1e-5);

        let gradients = flattened(&network, |part| &part.gradients);
        assert_eq!(gradients.len(), network.parameters());
        assert!(gradients[..2 * width].iter().any(|gradient| gradient.abs() > 1e-3));
        for (index, gradient) in gradients.iter().enumerate() {
            let nudged = |by: f64| {
                let mut values = values.clone();
                values[index] += by;
                plain_loss(&network, &values, &points)
            };
            let slope = (nudged(NUDGE) - nudged(-NUDGE)) / (2.0 * NUDGE);
            assert!((gradient - slope).abs() < 2e-6, "{index}: {gradient}, not {slope}");
        }
    }
}

#[test]
fn the_backward_matmuls_are_twice_the_forward_ones_but_for_the_first_layer() {
    let (random, mut ledger) = (&mut fastrand::Rng::with_seed(1), Ledger::default());
    Network::new(8, 2, true, random).learn(&Pattern::Ring.points(5, random), &mut ledger);
    let [first, later] = [2 * 8, 8 * 8 + 8].map(|weights| f64::from(2 * 5 * weights));
    assert_eq!(ledger.flops(&[Operation::Forward]), first + later);
    assert_eq!(ledger.flops(&[Operation::Backward]), first + 2.0 * later);
}

#[test]
fn the_loss_stays_finite_however_sure_the_network_is() {
    assert_eq!(loss(&[1e4, -1e4], &[true, true]), 5e3);
}
