//! Random statements. Every loop counts to a small bound that nothing else can change, and a
//! thread writes only its own part of memory, so programs end and have one possible result.

use super::forms;
use super::program::{Access, Generator, Variable};
use super::types::{BOOL, Kind, Type, UINT};

/// Each has its own cells, so the order in which threads arrive does not matter.
pub const COMMUTATIVE: [&str; 7] = ["Add", "Sub", "Min", "Max", "And", "Or", "Xor"];

/// What surrounds a statement, and so where it may jump.
#[derive(Clone, Default)]
pub struct Context {
    pub nesting: usize,
    pub loops: usize,
    pub may_break: bool,
    pub may_continue: bool,
    /// `None` where a return would skip a barrier; `Some(None)` for a function with no result.
    pub returns: Option<Option<Type>>,
}

impl Generator {
    pub fn statements(&mut self, count: usize, context: &Context) {
        for _ in 0..count {
            match self.rng.u8(..if context.nesting < 3 { 22 } else { 16 }) {
                0..=2 => self.declaration(),
                3..=5 => self.assignment(),
                6 => self.update(),
                7..=9 => self.observation(),
                10 => self.estimate(),
                11 => self.atomic(),
                12 => self.pointer(),
                13 | 14 if context.nesting > 0 => self.jump(context),
                13..=15 => self.call(),
                16..=17 => self.branch(context),
                18 => self.switch(context),
                _ if context.loops < 2 => self.repetition(context),
                _ => self.branch(context),
            }
        }
    }

    /// The inside of a pair of braces. It notes its passing, so that a wrong path shows.
    fn block(&mut self, opening: String, context: &Context, closing: &str) {
        self.line(opening);
        self.indent += 1;
        let (outer, count) = (self.scope.len(), self.rng.usize(1..=3));
        self.statements(count, &Context { nesting: context.nesting + 1, ..context.clone() });
        self.record("1u".to_owned());
        self.scope.truncate(outer);
        self.indent -= 1;
        if !closing.is_empty() {
            self.line(closing);
        }
    }

    fn declaration(&mut self) {
        let (ty, name) = (self.any_type(), self.name("v"));
        let value = self.expression(&ty, 2);
        let (text, access) = match self.rng.u8(..5) {
            0 => (format!("var {name}: {ty};"), Access::Local),
            1 | 2 => (format!("var {name} = {value};"), Access::Local),
            _ => (format!("let {name} = {value};"), Access::Read),
        };
        self.line(text);
        self.declare(name, ty, access);
    }

    fn target(&mut self, suits: impl Fn(&Type) -> bool, stops: impl Fn(&Type) -> bool) -> Variable {
        let is_open = |v: &&Variable| v.access != Access::Read && suits(&v.ty);
        let mut target = self.pick(&self.scope.iter().filter(is_open).cloned().collect::<Vec<_>>());
        while !(target.ty.parts().is_empty() || stops(&target.ty) && self.rng.bool()) {
            target = self.part(&target, &suits);
        }
        target
    }

    fn assignment(&mut self) {
        let target = self.target(|_| true, |_| true);
        let value = self.expression(&target.ty, 3);
        self.line(format!("{} = {value};", target.text));
    }

    fn update(&mut self) {
        let scalar = Type::Vector(self.pick(&[Kind::Int, Kind::Uint]), 1);
        let target = self.target(|ty| ty.contains(&scalar), |ty| matches!(ty, Type::Vector(..)));
        let change = match self.pick(&["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--"])
        {
            step @ ("++" | "--") if target.ty == scalar => step.to_owned(),
            "++" | "--" => format!(" += {}", self.expression(&scalar, 2)),
            operator => format!(" {operator} {}", self.expression(&target.ty, 2)),
        };
        self.line(format!("{}{change};", target.text));
    }

    fn pointer(&mut self) {
        // WGSL has no pointers to a vector's components.
        let mut target = self.target(|_| true, |_| true);
        while matches!(target.ty, Type::Vector(_, 1)) && !target.text.ends_with(char::is_numeric) {
            target = self.target(|_| true, |_| true);
        }
        let name = self.name("p");
        self.line(format!("let {name} = &{};", target.text));
        self.declare(format!("(*{name})"), target.ty, Access::Write);
    }

    pub fn observation(&mut self) {
        let kind = self.pick(&[Kind::Bool, Kind::Int, Kind::Uint, Kind::Float]);
        let ty = Type::Vector(kind, self.rng.usize(1..=4));
        let value = self.expression(&ty, 3);
        self.observe(value, &ty);
    }

    pub fn observe(&mut self, value: String, ty: &Type) {
        match *ty {
            Type::Vector(kind, length) => {
                let value =
                    if kind == Kind::Float { format!("{value} * 4.0 + 32.0") } else { value };
                let words = format!("{}({value})", Type::Vector(Kind::Uint, length));
                self.record(format!("digest({})", widen(&words, length, "u")));
            }
            _ => {
                let whole = Variable { text: value, ty: ty.clone(), access: Access::Read };
                let part = self.part(&whole, |_| true);
                self.observe(part.text, &part.ty);
            }
        }
    }

    /// Each place has a cell of its own in `exact`, so a difference points to its line.
    fn record(&mut self, word: String) {
        let cell = self.exact_cells;
        self.exact_cells += 1;
        self.line(format!("record({cell}, {word});"));
    }

    pub fn estimate(&mut self) {
        let length = self.rng.usize(1..=4);
        let value = self.form(forms::INEXACT, &Type::Vector(Kind::Float, length), 2);
        let cell = self.inexact_cells;
        self.inexact_cells += 1;
        self.line(format!("inexact[thread][{cell}] = {};", widen(&value, length, "f")));
    }

    fn atomic(&mut self) {
        let index = self.rng.usize(..COMMUTATIVE.len());
        let (operation, which) = (COMMUTATIVE[index], self.expression(&UINT, 1));
        let (member, kind) = self.pick(&[("ints", Kind::Int), ("uints", Kind::Uint)]);
        let ty = Type::Vector(kind, 1);
        let value = self.expression(&ty, 2);
        if self.rng.u8(..3) > 0 {
            let variable = self.pick(&["totals", "group_totals"]);
            let cell = format!("&{variable}.{member}[{index}][{which} % 2u]");
            return self.line(format!("atomic{operation}({cell}, {value});"));
        }
        // Nothing else touches a thread's own cell, so what an atomic returns is certain too.
        let cell = format!("&own[thread].{member}");
        let old = match self.rng.u8(..4) {
            0 => format!("atomicExchange({cell}, {value})"),
            1 => {
                format!("atomicCompareExchangeWeak({cell}, {ty}({which} % 2u), {value}).old_value")
            }
            _ => format!("atomic{operation}({cell}, {value})"),
        };
        self.observe(old, &ty);
    }

    pub fn call(&mut self) {
        if self.helpers.is_empty() || self.calls_left == 0 {
            return self.observation();
        }
        self.calls_left -= 1;
        let helper = self.pick(&self.helpers.clone());
        let mut arguments: Vec<_> = helper.values.iter().map(|ty| self.expression(ty, 1)).collect();
        if let Some(ty) = &helper.pointee {
            let fits = |v: &&Variable| v.access == Access::Local && v.ty == *ty;
            let name = self.scope.iter().rfind(fits).map(|v| v.text.clone()).unwrap_or_else(|| {
                let (name, value) = (self.name("v"), self.expression(ty, 1));
                self.line(format!("var {name} = {value};"));
                self.declare(name.clone(), ty.clone(), Access::Local);
                name
            });
            arguments.push(format!("&{name}"));
        }
        let call = format!("{}({})", helper.name, arguments.join(", "));
        let Some(ty) = helper.result else { return self.line(format!("{call};")) };
        let name = self.name("v");
        self.line(format!("let {name} = {call};"));
        self.observe(name.clone(), &ty);
        self.declare(name, ty, Access::Read);
    }

    pub fn jump(&mut self, context: &Context) {
        let jump = match (self.rng.u8(..3), &context.returns) {
            (0, _) if context.may_break => "break".to_owned(),
            (0 | 1, _) if context.may_continue => "continue".to_owned(),
            (_, Some(Some(ty))) => format!("return {}", self.expression(ty, 1)),
            (_, Some(None)) => "return".to_owned(),
            _ if context.may_break => "break".to_owned(),
            _ => return self.assignment(),
        };
        let condition = self.expression(&BOOL, 2);
        self.line(format!("if {condition} {{ {jump}; }}"));
    }

    fn branch(&mut self, context: &Context) {
        let condition = self.expression(&BOOL, 2);
        self.block(format!("if {condition} {{"), context, "");
        if self.rng.u8(..4) == 0 {
            let condition = self.expression(&BOOL, 2);
            self.block(format!("}} else if {condition} {{"), context, "");
        }
        if self.rng.bool() {
            self.block("} else {".to_owned(), context, "");
        }
        self.line("}");
    }

    fn switch(&mut self, context: &Context) {
        let ty = Type::Vector(self.pick(&[Kind::Int, Kind::Uint]), 1);
        let selector = self.expression(&ty, 2);
        self.line(format!("switch {selector} % 5 {{"));
        let mut labels = ["0", "1", "2", "default"];
        self.rng.shuffle(&mut labels);
        let inside = Context { may_break: true, ..context.clone() };
        for labels in labels.chunks(self.rng.usize(1..=3)) {
            self.block(format!("case {} {{", labels.join(", ")), &inside, "}");
        }
        self.line("}");
    }

    fn repetition(&mut self, context: &Context) {
        let (counter, outer) = (self.name("i"), self.scope.len());
        let bound = format!("{} % 4u", self.expression(&UINT, 1));
        let loops = context.loops + 1;
        let inside = Context { loops, may_break: true, may_continue: true, ..context.clone() };
        self.declare(counter.clone(), UINT, Access::Read);
        match self.rng.u8(..3) {
            0 => {
                let opening =
                    format!("for (var {counter} = 0u; {counter} <= {bound}; {counter}++) {{");
                self.block(opening, &inside, "}");
            }
            1 => {
                self.line(format!("var {counter} = {bound};"));
                self.block(format!("while {counter} > 0u {{ {counter}--;"), &inside, "}");
            }
            _ => {
                self.line(format!("var {counter} = 0u;"));
                self.block("loop {".to_owned(), &inside, "");
                let last = Context { nesting: 2, loops: 2, ..Context::default() };
                let closing = format!("{counter}++; break if {counter} > {bound}; }} }}");
                self.block("continuing {".to_owned(), &last, &closing);
            }
        }
        self.scope.truncate(outer);
    }
}

/// A scalar or vector as a `vec4u` or `vec4f`.
fn widen(value: &str, length: usize, suffix: &str) -> String {
    format!("vec4{suffix}({value}{})", ", 0".repeat(4 - length))
}
