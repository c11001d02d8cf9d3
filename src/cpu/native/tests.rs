use std::time::Duration;

use super::*;
use crate::kernel::{Kernel, Language, Launch, Size, Source, parse_argument};

struct Case {
    kernel: Kernel,
    launch: Launch,
}

/// `given` is such as `v=iota:8 n=8`.
fn case(text: &str, cores: u32, given: &str) -> Case {
    let mut launch = Launch::new(Size::Groups([cores, 1, 1]));
    for (name, value) in given.split(' ').filter_map(|pair| pair.split_once('=')) {
        if value.contains(':') {
            launch.buffers.insert(name.into(), value.parse().unwrap());
        } else {
            launch.args.insert(name.into(), parse_argument(value).unwrap());
        }
    }
    Case { kernel: Kernel::parse(&Source::new(Language::C, text), &launch.passes).unwrap(), launch }
}

fn in_c(text: &str, given: &str) -> Case {
    case(text, 1, given)
}

impl Case {
    fn refusal(&self, cores: usize) -> String {
        let job = Job::within(&self.kernel, &self.launch, cores, Duration::from_millis(300));
        format!("{:#}", job.err().unwrap())
    }

    fn imports(&self, threads: usize) -> Vec<wasmtime::ExternType> {
        let plan = self.launch.plan(&self.kernel).unwrap();
        let translation =
            wasm::translate(&plan, &plan.lower(&self.kernel).unwrap(), threads, wasm::Checks::Off);
        let module = wasmtime::Module::new(&Default::default(), translation.unwrap().module);
        module.unwrap().imports().map(|import| import.ty()).collect()
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let refusal = |body: &str| {
        in_c(&format!("void f(int* v, int n) {{\n{body}\n}}"), "v=zeros:8 n=8").refusal(1)
    };
    assert_eq!(refusal("v[n] = 1;"), "line 2 writes outside `v`, at index 8 of 8");
    assert_eq!(refusal("v[0] = v[7 - n];"), "line 2 reads outside `v`, at index -1 of 8");
    assert_eq!(refusal("v[0] = n / v[1];"), "line 2 divides a whole number by zero");
    assert_eq!(refusal("assert(n < 8); v[0] = 1;"), "the assertion `n < 8` on line 2 failed");
    assert!(refusal("int* p = v + (1 << 27) * n; *p = 1;").contains("outside `v`"));
}

#[test]
fn an_endless_loop_is_stopped_on_every_core() {
    let text = "void f(int* v) { while (v[0] == 0) {} }";
    for cores in [1, 2] {
        let refusal = case(text, 2, "v=zeros:1").refusal(cores);
        assert!(refusal.contains("endless loop"), "{refusal}");
    }
}

#[test]
fn a_module_imports_nothing_but_a_memory_that_threads_share() {
    let case = in_c("void f(float* v) { printf(\"hi\"); v[0] = expf(v[1]); }", "v=iota:2");
    assert!(case.imports(1).is_empty());
    assert!(matches!(&case.imports(2)[..], [wasmtime::ExternType::Memory(_)]));
}
