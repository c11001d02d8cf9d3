//! Random expressions of a wanted type. Nearly every leaf is a run-time value, because WGSL
//! refuses a constant expression that overflows or divides by zero.

use super::forms::{self, Form};
use super::program::{Generator, Variable};
use super::types::{Kind, Type, UINT};

const KINDS: [(char, Kind); 4] =
    [('b', Kind::Bool), ('i', Kind::Int), ('u', Kind::Uint), ('f', Kind::Float)];

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.rng.u8(..6) == 0 {
            return self.leaf(ty);
        }
        match ty {
            Type::Vector(..) => self.form(forms::EXACT, ty, depth),
            Type::Matrix { .. } => {
                let pattern = self.pick(forms::MATRICES);
                self.fill(pattern, ty, depth)
            }
            _ => self.leaf(ty),
        }
    }

    pub fn form(&mut self, forms: &[Form], ty: &Type, depth: usize) -> String {
        let &Type::Vector(kind, length) = ty else { unreachable!("forms make vectors") };
        let fits = |(kinds, sizes, _): &&Form| {
            kinds.contains(KINDS[kind as usize].0) && sizes.contains(&length.to_string())
        };
        let (.., pattern) = self.pick(&forms.iter().filter(fits).collect::<Vec<_>>());
        self.fill(pattern, ty, depth)
    }

    fn fill(&mut self, pattern: &str, ty: &Type, depth: usize) -> String {
        let (own_kind, columns, rows) = match *ty {
            Type::Vector(kind, length) => (kind, 1, length),
            Type::Matrix { columns, rows } => (Kind::Float, columns, rows),
            _ => unreachable!("patterns make vectors and matrices"),
        };
        let chosen = self.rng.usize(2..=4);
        let size = |letter| match letter {
            'n' | 'r' => rows,
            'c' => columns,
            'm' => chosen,
            digit => digit as usize - '0' as usize,
        };
        let vector = |letter: char, length| {
            let named = KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&letter));
            Type::Vector(named.map_or(own_kind, |&(_, kind)| kind), size(length))
        };
        let pattern = pattern.replace("tame(", &format!("tame{columns}x{rows}("));
        let mut text = String::new();
        for (index, piece) in pattern.split(['{', '}']).enumerate() {
            text += &match piece.chars().collect::<Vec<_>>()[..] {
                _ if index % 2 == 0 => piece.to_owned(),
                ['k'] => self.rng.u8(1..32).to_string(),
                ['x', c, r] => {
                    self.expression(&Type::Matrix { columns: size(c), rows: size(r) }, depth - 1)
                }
                [kind, length] if kind.is_uppercase() => vector(kind, length).to_string(),
                [kind, length] => self.expression(&vector(kind, length), depth - 1),
                _ => unreachable!("`{piece}` is not a kind of hole"),
            };
        }
        text
    }

    /// Reads part of a variable, or builds the value from smaller ones.
    fn leaf(&mut self, ty: &Type) -> String {
        let holders: Vec<Variable> =
            self.scope.iter().filter(|variable| variable.ty.contains(ty)).cloned().collect();
        if !holders.is_empty() {
            let mut holder = self.pick(&holders);
            while holder.ty != *ty {
                holder = self.part(&holder, |part| part.contains(ty));
            }
            return holder.text;
        }
        match *ty {
            Type::Vector(Kind::Bool, 1) => format!("({} % 3u == 1u)", self.leaf(&UINT)),
            _ => {
                let parts: Vec<String> = ty.parts().iter().map(|part| self.leaf(part)).collect();
                format!("{ty}({})", parts.join(", "))
            }
        }
    }

    /// A member, element, column or component, often chosen differently by each thread.
    pub fn part(&mut self, whole: &Variable, suits: impl Fn(&Type) -> bool) -> Variable {
        let parts = whole.ty.parts();
        let count = parts.len();
        let index = self.pick(&(0..count).filter(|&i| suits(&parts[i])).collect::<Vec<_>>());
        let step = match (&whole.ty, self.rng.u8(..5)) {
            (Type::Struct(..), _) => format!(".m{index}"),
            (_, 0) => format!("[{} % {count}u]", self.varying_scalar()),
            (_, 1) => format!("[i32({} % {count}u)]", self.varying_scalar()),
            (Type::Vector(..), 2 | 3) => format!(".{}", &"xyzw"[index..=index]),
            _ => format!("[{index}]"),
        };
        Variable { text: format!("{}{step}", whole.text), ty: parts[index].clone(), ..*whole }
    }

    fn varying_scalar(&mut self) -> String {
        let scalars: Vec<_> = self.scope.iter().filter(|v| v.ty == UINT).cloned().collect();
        self.pick(&scalars).text
    }
}
