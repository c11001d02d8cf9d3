//! A whole random program and the data to launch it with.

use std::rc::Rc;

use fastrand::Rng;

use super::statement::{COMMUTATIVE, Context};
use super::types::{Kind, Type, UINT};

pub struct Program {
    pub source: String,
    pub groups: [u32; 3],
    /// Each buffer's name and specification.
    pub buffers: Vec<(&'static str, String)>,
    pub threads: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// A whole `var` of the current function, which can be lent to a helper.
    Local,
}

/// Anything that names a value, such as `v3` or `records[thread].m2`.
#[derive(Clone)]
pub struct Variable {
    pub text: String,
    pub ty: Type,
    pub access: Access,
}

#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub values: Vec<Type>,
    pub pointee: Option<Type>,
    pub result: Option<Type>,
}

#[derive(Default)]
pub struct Generator {
    pub rng: Rng,
    pub scope: Vec<Variable>,
    pub helpers: Vec<Helper>,
    /// Adapters inline every call, so their number is kept small.
    pub calls_left: usize,
    pub exact_cells: usize,
    pub inexact_cells: usize,
    pub indent: usize,
    structs: Vec<Type>,
    names: usize,
    text: String,
}

const PRELUDE: &str = "
struct Totals { ints: array<array<atomic<i32>, 2>, KINDS>, uints: array<array<atomic<u32>, 2>, KINDS> }
struct Own { ints: atomic<i32>, uints: atomic<u32> }
@group(0) @binding(0) var<storage, read> inputs: array<Input>;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read_write> records: array<Record>;
@group(1) @binding(0) var<storage, read_write> exact: array<array<u32, EXACT_CELLS>>;
@group(1) @binding(1) var<storage, read_write> inexact: array<array<vec4f, INEXACT_CELLS>>;
@group(1) @binding(2) var<storage, read_write> totals: Totals;
@group(1) @binding(3) var<storage, read_write> own: array<Own>;
var<workgroup> group_totals: Totals;
var<workgroup> tile: array<Shared, SIZE>;
var<private> thread: u32;
var<private> slot: u32;
override START = 7u;
var<private> ticks = START * 3u;
var<private> balance: i32;
fn tick(x: u32) -> bool { ticks = ticks * 5u + x; return ticks % 7u < 4u; }
fn digest(v: vec4u) -> u32 { return v.x + 3u * v.y + 5u * v.z + 7u * v.w; }
fn record(cell: u32, word: u32) { exact[thread][cell] = exact[thread][cell] * 33u + word + 1u; }";

const ENTRY: &str = "fn main(@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u) {
  slot = index;
  thread = ((group.z * groups.y + group.y) * groups.x + group.x) * SIZE + index;
  tile[slot] = Shared();";

pub fn generate(seed: u64) -> Program {
    let mut g = Generator { rng: Rng::with_seed(seed), ..Generator::default() };
    let size = g.pick(&[[1, 1, 1], [7, 1, 1], [32, 1, 1], [45, 1, 1], [5, 3, 3], [8, 9, 1]]);
    let groups = g.pick(&[[1, 1, 1], [3, 1, 1], [2, 2, 1], [1, 2, 2]]);
    let group_threads: u32 = size.iter().product();
    let threads = (group_threads * groups.iter().product::<u32>()) as usize;

    let scalars = [Kind::Int, Kind::Uint, Kind::Float].map(|kind| Type::Vector(kind, 1));
    let shared = g.structure("Shared", 2, &[], false);
    let settings = g.structure("Settings", 3, &[], false);
    let input = g.structure("Input", 5, &scalars, true);
    let record = g.structure("Record", 3, &[], true);
    g.line(PRELUDE);
    g.taming_functions();
    g.declare("thread", UINT, Access::Read);
    g.declare("ticks", UINT, Access::Write);
    g.declare("balance", scalars[0].clone(), Access::Write);
    g.declare("settings", settings.clone(), Access::Read);
    for element in ["thread", "(thread * 7u + 1u) % THREADS", "THREADS - 1u - thread"] {
        g.declare(format!("inputs[{element}]"), input.clone(), Access::Read);
    }
    g.declare("records[thread]", record.clone(), Access::Write);
    g.declare("tile[slot]", shared.clone(), Access::Write);
    let private = g.any_type();
    g.line(format!("var<private> kept: {private};"));
    g.declare("kept", private, Access::Write);
    let constant = record.literal(&mut g.rng);
    g.line(format!("const TABLE = array(Record(), {constant});"));
    g.declare("TABLE[thread % 2u]", record.clone(), Access::Read);
    g.line("var<private> preset = TABLE[1];");
    g.declare("preset", record.clone(), Access::Write);

    for _ in 0..g.rng.u8(1..=3) {
        g.helper();
    }
    g.line(format!("@compute @workgroup_size({}, {}, {})", size[0], size[1], size[2]));
    g.entry_point(&shared, &record);
    g.line(format!("const SIZE = {group_threads}u; const THREADS = {threads}u;"));
    g.line(format!("const KINDS = {};", COMMUTATIVE.len()));
    g.line(format!("const EXACT_CELLS = {};", g.exact_cells));
    g.line(format!("const INEXACT_CELLS = {};", g.inexact_cells));

    let mut list = |ty: &Type, count: usize| {
        let values: Vec<String> = (0..count).flat_map(|_| ty.sample(&mut g.rng)).collect();
        format!("[{}]", values.join(","))
    };
    let buffers = vec![
        ("inputs", list(&input, threads)),
        ("settings", list(&settings, 1)),
        ("records", list(&record, threads)),
        ("totals", format!("random:{}:0:1000000", COMMUTATIVE.len() * 4)),
        ("own", format!("zeros:{}", threads * 2)),
        ("exact", format!("zeros:{}", threads * g.exact_cells)),
        ("inexact", format!("zeros:{}", threads * g.inexact_cells * 4)),
    ];
    Program { source: g.text, groups, buffers, threads }
}

impl Generator {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}_{}", self.names)
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(self.indent), text.as_ref());
    }

    pub fn declare(&mut self, text: impl Into<String>, ty: Type, access: Access) {
        self.scope.push(Variable { text: text.into(), ty, access });
    }

    pub fn any_type(&mut self) -> Type {
        match self.rng.u8(..8) {
            0 => Type::Vector(Kind::Bool, self.rng.usize(1..=4)),
            _ => self.storable_type(true),
        }
    }

    fn storable_type(&mut self, may_nest: bool) -> Type {
        let kind = self.pick(&[Kind::Int, Kind::Uint, Kind::Float]);
        match self.rng.u8(..if may_nest { 10 } else { 7 }) {
            0..=5 => Type::Vector(kind, self.pick(&[1, 1, 2, 3, 3, 4])),
            6 => Type::Matrix { columns: self.rng.usize(2..=4), rows: self.rng.usize(2..=4) },
            7 => self.structs[self.rng.usize(..2)].clone(),
            8 => Type::Array(Rc::new(self.structs[0].clone()), 2),
            _ => Type::Array(Rc::new(self.storable_type(false)), self.rng.usize(1..=4)),
        }
    }

    fn structure(&mut self, name: &str, count: usize, extra: &[Type], may_nest: bool) -> Type {
        let mut members: Vec<Type> = (0..count).map(|_| self.storable_type(may_nest)).collect();
        members.extend_from_slice(extra);
        self.rng.shuffle(&mut members);
        self.line(format!("struct {name} {{"));
        for (index, ty) in members.iter().enumerate() {
            let attribute = match (self.rng.u8(..6), ty) {
                (0, _) => "@align(32) ",
                (1, Type::Vector(..)) => "@size(20) ",
                _ => "",
            };
            self.line(format!("  {attribute}m{index}: {ty},"));
        }
        self.line("}");
        self.structs.push(Type::Struct(name.to_owned(), members.into()));
        self.structs[self.structs.len() - 1].clone()
    }

    /// Each wraps a float into the multiples of 1/4 from -8 to 8, with no rounding on the way.
    fn taming_functions(&mut self) {
        for rows in 1..=4 {
            let ty = Type::Vector(Kind::Float, rows);
            let body = "fract(floor(x * 4.0) * 0.015625 + 0.5) * 16.0 - 8.0";
            self.line(format!("fn tame1x{rows}(x: {ty}) -> {ty} {{ return {body}; }}"));
            for columns in (2..=4).filter(|_| rows > 1) {
                let ty = Type::Matrix { columns, rows };
                let parts: String =
                    (0..columns).map(|c| format!("tame1x{rows}(x[{c}]),")).collect();
                self.line(format!(
                    "fn tame{columns}x{rows}(x: {ty}) -> {ty} {{ return {ty}({parts}); }}"
                ));
            }
        }
    }

    fn helper(&mut self) {
        let helper = Helper {
            name: self.name("helper"),
            values: (0..self.rng.u8(..3)).map(|_| self.any_type()).collect(),
            pointee: self.rng.bool().then(|| self.any_type()),
            result: (self.rng.u8(..4) > 0).then(|| self.any_type()),
        };
        let (outer, mut parameters) = (self.scope.len(), vec![]);
        for ty in &helper.values {
            let name = self.name("a");
            parameters.push(format!("{name}: {ty}"));
            self.declare(name, ty.clone(), Access::Read);
        }
        if let Some(ty) = &helper.pointee {
            parameters.push(format!("lent: ptr<function, {ty}>"));
            self.declare("(*lent)", ty.clone(), Access::Write);
        }
        let arrow = helper.result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        self.line(format!("fn {}({}){arrow} {{", helper.name, parameters.join(", ")));
        (self.indent, self.calls_left) = (1, 1);
        let returns = Some(helper.result.clone());
        let context = Context { nesting: 1, loops: 1, returns, ..Context::default() };
        self.statements(4, &context);
        if let Some(ty) = &helper.result {
            let value = self.expression(ty, 2);
            self.line(format!("return {value};"));
        }
        self.indent = 0;
        self.line("}");
        self.scope.truncate(outer);
        self.helpers.push(helper);
    }

    fn entry_point(&mut self, shared: &Type, record: &Type) {
        self.line(ENTRY);
        (self.indent, self.calls_left) = (1, 4);
        for id in ["global", "local", "group", "groups"] {
            self.declare(id, Type::Vector(Kind::Uint, 3), Access::Read);
        }
        self.statements(5, &Context::default());
        self.call();

        let (rounds, outer) = (self.rng.u8(1..=2), self.scope.len());
        self.line(format!("for (var turn = 1u; turn <= {rounds}u; turn++) {{"));
        self.indent += 1;
        self.exchange(shared, record);
        self.statements(3, &Context { loops: 1, ..Context::default() });
        self.indent -= 1;
        self.line("}");
        self.scope.truncate(outer);

        self.line("workgroupBarrier();");
        for (member, kind) in [("ints", Kind::Int), ("uints", Kind::Uint)] {
            let total = format!("atomicLoad(&group_totals.{member}[thread % KINDS][thread % 2u])");
            self.observe(total, &Type::Vector(kind, 1));
        }
        self.line("workgroupBarrier();");
        for _ in 0..3 {
            self.observation();
            self.estimate();
        }
        self.statements(3, &Context { returns: Some(None), ..Context::default() });
        for variable in self.scope.clone().into_iter().filter(|v| v.access != Access::Read) {
            self.observe(variable.text, &variable.ty);
        }
        self.indent = 0;
        self.line("}");
    }

    /// Reads another thread's memory, with a barrier on either side.
    fn exchange(&mut self, shared: &Type, record: &Type) {
        let other = format!("(slot + turn * {}u) % SIZE", self.rng.u8(1..40));
        let (barrier, value, ty) = match self.rng.u8(..4) {
            0 => ("storageBarrier();", format!("records[thread - slot + {other}]"), record),
            1 => ("", "workgroupUniformLoad(&tile[turn % SIZE])".to_owned(), shared),
            _ => ("workgroupBarrier();", format!("tile[{other}]"), shared),
        };
        self.line(format!("{barrier} let theirs = {value}; {barrier}"));
        self.observe("theirs".to_owned(), ty);
        self.declare("theirs", ty.clone(), Access::Read);
    }
}
