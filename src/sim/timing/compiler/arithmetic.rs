//! Folds, reuses and hoists arithmetic. Whole numbers are kept as sums, so that a constant can go
//! into an address and whatever a loop does not change can leave it.

use super::graph::{Id, Kind};
use super::knowledge::{Linear, OperationKey};
use super::optimiser::Optimiser;
use crate::kernel::Language;
use crate::kernel::program::ops::{Lanes, Op, Operation};
use crate::kernel::program::{BinaryOperator, MathFunction, ScalarType, UnaryOperator};

/// No two conversions agree on all of these. The last is negative as a float, a half or an integer.
const TELLING_BITS: [u32; 3] = [7, 0x4049_0fdb, 0xc0a0_c500];

/// The result of `op` when every word of every argument is known.
pub fn fold(op: &Op, arguments: &[Vec<u32>], words: usize) -> Vec<u32> {
    let spread = |words: &Vec<u32>| words.iter().map(|&bits| [bits; 32]).collect();
    let arguments: Vec<Vec<Lanes>> = arguments.iter().map(spread).collect();
    let mut out = vec![[0; 32]; words];
    op.apply(&Vec::from_iter(arguments.iter().map(Vec::as_slice)), &mut out);
    out.iter().map(|lanes| lanes[0]).collect()
}

fn is_whole(scalar: ScalarType) -> bool {
    matches!(scalar, ScalarType::I32 | ScalarType::U32 | ScalarType::I64 | ScalarType::U64)
}

impl Optimiser<'_> {
    /// A vector's components are worked on one by one, if `may_split` and the operation allows it.
    pub fn apply(
        &mut self,
        op: Op,
        flops: u32,
        arguments: &[Vec<Id>],
        words: usize,
        may_split: bool,
    ) -> Vec<Id> {
        let is_vector = words > 1
            && may_split
            && op.scalar.bytes() <= 4
            && op.operation.is_component_wise(false)
            && !matches!(
                op.operation,
                Operation::Advance | Operation::BuiltIn(MathFunction::Transpose)
            )
            && arguments.iter().any(|it| it.len() == words)
            && arguments.iter().all(|it| it.len() == 1 || it.len() == words);
        if !is_vector {
            return self.simplified(op, flops, arguments, words);
        }
        let mut values = Vec::new();
        for word in 0..words {
            let own: Vec<Vec<Id>> = arguments.iter().map(|it| vec![it[word % it.len()]]).collect();
            values.extend(self.simplified(op, flops / words as u32, &own, 1));
        }
        values
    }

    fn simplified(&mut self, op: Op, flops: u32, arguments: &[Vec<Id>], words: usize) -> Vec<Id> {
        if op.operation == Operation::Advance {
            let distance = self.product(arguments[1][0], arguments[2][0]);
            let offset = self.sum(self.linear(arguments[0][0]), distance);
            return vec![self.value_of(offset), arguments[0][1]];
        }
        let known = |words: &Vec<Id>| words.iter().map(|word| self.graph.constant(*word)).collect();
        if let Some(known) = arguments.iter().map(known).collect::<Option<Vec<Vec<u32>>>>() {
            return fold(&op, &known, words).into_iter().map(|bits| self.constant(bits)).collect();
        }
        if op.operation == Operation::Select
            && let Some(holds) = self.graph.constant(arguments[0][0])
            && arguments[0].len() == 1
        {
            return arguments[if holds != 0 { 1 } else { 2 }].clone();
        }
        let low = self.low_word(&op, arguments, words);
        if let (Some(low), 1) = (low, words) {
            return vec![low];
        }
        let first = self.computed(op, flops, arguments, words);
        let mut values = Vec::from_iter(first..first + words);
        values[0] = low.unwrap_or(first);
        values
    }

    /// The low word of the result, where that has a simpler form. An address needs no other.
    fn low_word(&mut self, op: &Op, arguments: &[Vec<Id>], words: usize) -> Option<Id> {
        use BinaryOperator::{Add, Divide, InclusiveOr, Modulo, Multiply, ShiftLeft, Subtract};
        let left = arguments[0][0];
        if let Operation::Convert(_) | Operation::Cast(_) | Operation::Bitcast = op.operation {
            let keeps_bits = match op.operation {
                Operation::Convert(to) => is_whole(op.scalar) && is_whole(to),
                _ => arguments[0].len() == words && behaviour(op, arguments, words) == TELLING_BITS,
            };
            return keeps_bits.then_some(left);
        }
        if !is_whole(op.scalar) {
            return None;
        }
        let operator = match op.operation {
            Operation::Operator(operator) | Operation::ClampedShift(operator) => operator,
            Operation::Unary(UnaryOperator::Negate) => {
                return Some(self.value_of(self.linear(left).negated()));
            }
            _ => return None,
        };
        let (right, known) = (arguments[1][0], self.graph.constant(arguments[1][0]));
        let linear = match (operator, known) {
            (Add, _) => self.sum(self.linear(left), self.linear(right)),
            (Subtract, _) => self.sum(self.linear(left), self.linear(right).negated()),
            (Multiply, _) => self.product(left, right),
            (ShiftLeft, Some(count @ 0..32)) => self.linear(left).times(1 << count),
            (InclusiveOr, Some(bits))
                if 32 - bits.leading_zeros() <= self.graph.nodes[left].zeros =>
            {
                self.linear(left).plus(bits)
            }
            // This shares the work with a division of the same two numbers.
            (Modulo, _) if words == 1 && !known.is_some_and(u32::is_power_of_two) => {
                let divide = Op::c_binary(Divide, op.scalar)?;
                let quotient = self.computed(divide, 0, arguments, 1);
                let divisor = self.never_zero(right);
                let whole = self.product(quotient, divisor);
                self.sum(self.linear(left), whole.negated())
            }
            _ => return None,
        };
        Some(self.value_of(linear))
    }

    /// WGSL divides by 1 in place of 0.
    fn never_zero(&mut self, divisor: Id) -> Id {
        if self.program.language != Language::Wgsl {
            return divisor;
        }
        let is_zero = self.with_constant(BinaryOperator::Equal, divisor, 0);
        self.binary(BinaryOperator::Add, divisor, is_zero)
    }

    /// An unsigned operation on two values, simplified.
    pub fn binary(&mut self, operator: BinaryOperator, left: Id, right: Id) -> Id {
        self.simplified(unsigned(operator), 0, &[vec![left], vec![right]], 1)[0]
    }

    pub fn with_constant(&mut self, operator: BinaryOperator, left: Id, right: u32) -> Id {
        let right = self.constant(right);
        self.binary(operator, left, right)
    }

    pub fn linear(&self, value: Id) -> Linear {
        match (self.graph.constant(value), self.linear_forms.get(&value)) {
            (Some(constant), _) => Linear { terms: Vec::new(), constant },
            (_, Some(known)) => known.clone(),
            _ => Linear { terms: vec![(value, 1)], constant: 0 },
        }
    }

    pub fn sum(&mut self, left: Linear, right: Linear) -> Linear {
        let mut sum = left.plus(right.constant);
        for term in right.terms {
            let depth = self.depth_of(&[term.0]);
            match sum.terms.binary_search_by_key(&depth, |it| self.depth_of(&[it.0])) {
                Ok(place) => sum.terms[place] = self.merged(sum.terms[place], term),
                Err(place) => sum.terms.insert(place, term),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }

    /// Two terms as one, with their common power of two left outside.
    fn merged(&mut self, first: (Id, u32), second: (Id, u32)) -> (Id, u32) {
        if first.0 == second.0 {
            return (first.0, first.1.wrapping_add(second.1));
        }
        let shift = (first.1 | second.1).trailing_zeros();
        let [left, right] = [first, second]
            .map(|(value, factor)| self.scaled(value, (factor as i32 >> shift) as u32));
        (self.plain(BinaryOperator::Add, left, right), 1 << shift)
    }

    fn product(&mut self, left: Id, right: Id) -> Linear {
        let is_left_deeper = self.depth_of(&[left]) >= self.depth_of(&[right]);
        let (varying, steady) = if is_left_deeper { (left, right) } else { (right, left) };
        for (value, factor) in [(left, right), (right, left)] {
            if let Some(factor) = self.graph.constant(factor) {
                return self.linear(value).times(factor);
            }
        }
        // Multiplying out pays when all but one of the products can leave the loop.
        if self.depth_of(&[varying]) == self.depth_of(&[steady]) {
            let product = self.plain(BinaryOperator::Multiply, left, right);
            return self.linear(product);
        }
        let Linear { terms, constant } = self.linear(varying);
        let mut product = self.linear(steady).times(constant);
        for (value, factor) in terms {
            let term = self.plain(BinaryOperator::Multiply, value, steady);
            product = self.sum(product, self.linear(term).times(factor));
        }
        product
    }

    pub fn value_of(&mut self, linear: Linear) -> Id {
        let mut total = None;
        for &(value, factor) in &linear.terms {
            let term = self.scaled(value, factor);
            total = Some(total.map_or(term, |sum| self.plain(BinaryOperator::Add, sum, term)));
        }
        let constant = self.constant(linear.constant);
        let value = match total {
            None => return constant,
            Some(sum) if linear.constant == 0 => sum,
            Some(sum) => self.plain(BinaryOperator::Add, sum, constant),
        };
        if linear.terms != [(value, 1)] {
            self.linear_forms.insert(value, linear);
        }
        value
    }

    fn scaled(&mut self, value: Id, factor: u32) -> Id {
        if factor == 1 {
            return value;
        }
        let factor = self.constant(factor);
        self.plain(BinaryOperator::Multiply, value, factor)
    }

    /// An add or a multiply, as it stands.
    fn plain(&mut self, operator: BinaryOperator, left: Id, right: Id) -> Id {
        let arguments = [vec![left.min(right)], vec![left.max(right)]];
        let value = self.computed(unsigned(operator), 0, &arguments, 1);
        let zeros = [left, right].map(|it| self.graph.nodes[it].zeros);
        self.graph.nodes[value].zeros = match operator {
            BinaryOperator::Multiply => (zeros[0] + zeros[1]).min(32),
            _ => zeros[0].min(zeros[1]),
        };
        value
    }

    /// The node that has this result already, or a new one in the outermost loop that can have it.
    fn computed(&mut self, op: Op, flops: u32, arguments: &[Vec<Id>], words: usize) -> Id {
        let mut operands = arguments.concat();
        let key = OperationKey {
            operation: op.operation,
            scalar: op.scalar,
            words,
            operands: operands.clone(),
        };
        if let Some(&known) = self.computed.get(&key).filter(|known| self.is_open(**known)) {
            return known;
        }
        if op.operation == Operation::Operator(BinaryOperator::Divide)
            && is_whole(op.scalar)
            && self.graph.constant(arguments[1][0]).is_none()
        {
            operands.push(self.reciprocal(arguments[1][0]));
        }
        let (depth, widths) = (self.depth_of(&operands), arguments.iter().map(Vec::len).collect());
        let value = self.placed(Kind::Apply { op, flops, widths }, operands, words, depth);
        self.computed.insert(key, value);
        value
    }

    fn reciprocal(&mut self, divisor: Id) -> Id {
        if let Some(&known) = self.reciprocals.get(&divisor).filter(|known| self.is_open(**known)) {
            return known;
        }
        let value = self.placed(Kind::Reciprocal, vec![divisor], 1, self.depth_of(&[divisor]));
        self.reciprocals.insert(divisor, value);
        value
    }
}

fn unsigned(operator: BinaryOperator) -> Op {
    Op::c_binary(operator, ScalarType::U32).expect("every operator takes unsigned numbers")
}

fn behaviour(op: &Op, arguments: &[Vec<Id>], words: usize) -> [u32; 3] {
    TELLING_BITS.map(|bits| {
        let mut argument = vec![0; arguments[0].len()];
        argument[0] = bits;
        fold(op, &[argument], words)[0]
    })
}
