//! The types that generated programs use.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A length of 1 is a scalar.
    Vector(Kind, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    Array(Rc<Type>, usize),
    /// Its members are called `m0`, `m1` and so on.
    Struct(String, Rc<[Type]>),
}

pub const BOOL: Type = Type::Vector(Kind::Bool, 1);
pub const UINT: Type = Type::Vector(Kind::Uint, 1);

const EDGES: [u32; 12] =
    [0, 1, 2, 31, 32, 33, 255, 65536, 0x7fff_ffff, 0x8000_0000, 0xffff_fff9, 0xffff_ffff];

impl Type {
    /// The types one `.member` or `[index]` further in.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Vector(_, 1) => vec![],
            &Type::Vector(kind, length) => vec![Type::Vector(kind, 1); length],
            &Type::Matrix { columns, rows } => vec![Type::Vector(Kind::Float, rows); columns],
            Type::Array(element, length) => vec![Type::clone(element); *length],
            Type::Struct(_, members) => members.to_vec(),
        }
    }

    pub fn contains(&self, wanted: &Type) -> bool {
        self == wanted || self.parts().iter().any(|part| part.contains(wanted))
    }

    /// A constant expression with a random value.
    pub fn literal(&self, rng: &mut Rng) -> String {
        let parts = match self {
            Type::Vector(_, 1) => self.sample(rng),
            _ => self.parts().iter().map(|part| part.literal(rng)).collect(),
        };
        format!("{self}({})", parts.join(", "))
    }

    /// The scalars of a random value, in declaration order.
    pub fn sample(&self, rng: &mut Rng) -> Vec<String> {
        let &Type::Vector(kind, 1) = self else {
            return self.parts().iter().flat_map(|part| part.sample(rng)).collect();
        };
        let bits = match rng.u8(..3) {
            0 => EDGES[rng.usize(..EDGES.len())],
            1 => rng.u32(..40),
            _ => rng.u32(..),
        };
        vec![match kind {
            Kind::Bool => rng.bool().to_string(),
            Kind::Int => (bits as i32).to_string(),
            Kind::Uint => bits.to_string(),
            Kind::Float => format!("{:?}", f32::from(rng.i8(-32..=32)) / 4.0),
        }]
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            &Type::Vector(kind, 1) => f.write_str(["bool", "i32", "u32", "f32"][kind as usize]),
            &Type::Vector(kind, length) => write!(f, "vec{length}<{}>", Type::Vector(kind, 1)),
            Type::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}f"),
            Type::Array(element, length) => write!(f, "array<{element}, {length}>"),
            Type::Struct(name, _) => f.write_str(name),
        }
    }
}
