mod fuzz;
mod limits;
mod mistakes;

use crate::kernel::{Invalid, Kernel, Language, Launch, Size, Source};

/// Compiles the file's kernel, with the launch that would be suggested for it.
fn compile(text: &str) -> Result<(), Invalid> {
    let (source, launch) = (Source::new(Language::Cuda, text), Launch::new(Size::Groups([1; 3])));
    let kernel = Kernel::parse(&source, &launch.passes)?;
    let launch = kernel.needs(&launch).unwrap_or(launch);
    let kernel = Kernel::parse(&source, &launch.passes)?;
    launch.plan(&kernel)?.lower(&kernel).map(drop)
}

/// `body` starts on line 3.
fn wrapped(body: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!(
        "__global__ void scale(const float* a, float* out, int n) {{\n    \
         int i = threadIdx.x;\n    {body}\n}}\n"
    )
}

#[test]
fn every_function_of_the_built_in_headers_is_readable() {
    use super::ast::{Body, Declaration, DeclarationKind};
    fn check<'a>(declarations: impl IntoIterator<Item = &'a Declaration>) -> usize {
        let mut functions = 0;
        for declaration in declarations {
            match &declaration.kind {
                DeclarationKind::Unreadable(fault, words) => panic!("{fault:?} in {words:?}"),
                DeclarationKind::Record(record) => {
                    functions += check(record.members.as_deref().unwrap())
                }
                DeclarationKind::Function(function) => {
                    if let Body::Device(Err(fault)) = &function.body {
                        panic!("{fault:?} in {}", declaration.name);
                    }
                    functions += 1;
                }
                _ => {}
            }
        }
        functions
    }
    assert!(check(super::library::declarations(Language::Cuda)) > 500);
}

#[test]
fn every_plain_function_of_the_built_in_headers_can_be_called() {
    use super::ast::TypeSyntax;
    let mut failures = Vec::new();
    for declaration in super::library::declarations(Language::Cuda) {
        let Some(function) = declaration.function() else { continue };
        let name = &*declaration.name;
        let is_left_out =
            ["printf", "__grid_sync", "memcpy", "memset", "__assertion_failed"].contains(&name);
        if declaration.template.is_some()
            || !declaration.namespace.is_empty()
            || name.starts_with("operator")
            || is_left_out
        {
            continue;
        }
        let spell = |ty: &TypeSyntax| match ty {
            TypeSyntax::Scalar(scalar) => scalar.c_name().to_owned(),
            TypeSyntax::Named(path) => path.last().name.to_string(),
            TypeSyntax::Const(_) => "const char".to_owned(),
            _ => "unsigned".to_owned(),
        };
        let argument = |ty: &TypeSyntax| match ty {
            TypeSyntax::Pointer(target) => format!("({}*)out", spell(target)),
            ty => format!("*({}*)out", spell(ty)),
        };
        let arguments: Vec<String> =
            function.parameters.iter().map(|it| argument(&it.ty)).collect();
        let call = format!("{name}({});", arguments.join(", "));
        failures.extend(
            compile(&wrapped(&call)).err().map(|error| format!("{call} {}", error.message)),
        );
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
