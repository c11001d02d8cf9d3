//! Why a float operation gives NaN. WGSL lets a GPU give any value outside a function's domain,
//! whereas CUDA promises NaN there.

use crate::kernel::language::Language;
use crate::kernel::program::{
    BinaryOperator, MathFunction, RelationalFunction, ScalarType, UnaryOperator,
};

/// What an operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    BuiltIn(MathFunction),
    Operator(BinaryOperator),
    Unary(UnaryOperator),
    Select,
    /// A shift as CUDA has it: a count of the type's width or more moves every bit out.
    ClampedShift(BinaryOperator),
    /// To this type, by CUDA's rules: a float is cut towards zero and held within an integer's
    /// range, and NaN becomes zero.
    Convert(ScalarType),
    /// Moves a pointer. The arguments are the pointer, a count and the bytes in an element.
    Advance,
    /// A function of CUDA's library, by its name there.
    Library(&'static str),
    /// To this type, by WGSL's rules.
    Cast(ScalarType),
    Bitcast,
    Relational(RelationalFunction),
}

impl Operation {
    /// Whether each component of the result depends only on that component of each argument.
    pub fn is_component_wise(self, has_matrix: bool) -> bool {
        use MathFunction::*;
        !has_matrix
            && !matches!(
                self,
                Operation::BuiltIn(
                    Dot | Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract
                )
            )
    }

    pub fn spell(self, arguments: &[String]) -> String {
        match self {
            Operation::BuiltIn(function) => {
                format!("{}({})", wgsl_name(function), arguments.join(", "))
            }
            Operation::Operator(BinaryOperator::Add) => arguments.join(" + "),
            Operation::Operator(BinaryOperator::Subtract) => arguments.join(" - "),
            Operation::Operator(BinaryOperator::Multiply) => arguments.join(" * "),
            Operation::Operator(BinaryOperator::Divide) => arguments.join(" / "),
            Operation::Operator(BinaryOperator::Modulo) => arguments.join(" % "),
            Operation::Library(name) => format!("{name}({})", arguments.join(", ")),
            _ => arguments.join(", "),
        }
    }

    /// `arguments` are as `show` writes them, and none is NaN.
    pub fn why_nan(self, language: Language, arguments: &[String]) -> String {
        use MathFunction::*;
        if language.is_c_family()
            && let Some(why) = self.why_nan_in_cuda(arguments)
        {
            return why;
        }
        let has_infinity = arguments.iter().any(|argument| argument.contains("inf"));
        let is_negative = arguments.first().is_some_and(|first| first.starts_with('-'));
        let (function, outside) = match self {
            Operation::BuiltIn(Pow) if is_negative => (
                Pow,
                "a negative base, even with a whole power. Multiply instead, as in `x * x`, or \
                 use `abs(x)`",
            ),
            Operation::BuiltIn(function @ (Sqrt | InverseSqrt | Log | Log2)) => {
                (function, "a negative number")
            }
            Operation::BuiltIn(function @ (Asin | Acos | Atanh)) => {
                (function, "a number outside -1 to 1. If rounding took it there, `clamp` it")
            }
            Operation::BuiltIn(Acosh) => (Acosh, "a number below 1"),
            _ if has_infinity => {
                return "An infinity has no answer here. One comes from dividing by zero, or from \
                        a result too large for its type, as `exp` of a large number is."
                    .to_owned();
            }
            Operation::BuiltIn(Normalize) => {
                (Normalize, "a vector of zeros, which has no direction. Test its length first")
            }
            Operation::BuiltIn(SmoothStep) => (SmoothStep, "two edges that are equal"),
            Operation::Operator(BinaryOperator::Divide | BinaryOperator::Modulo) => {
                return "Dividing by zero has no answer here. Test the divisor first, or find why \
                        it is zero."
                    .to_owned();
            }
            _ => return "A part of the working is too large for its type.".to_owned(),
        };
        format!("WGSL does not define `{}` for {outside}.", wgsl_name(function))
    }

    /// `None` where the reason is the same in both languages.
    fn why_nan_in_cuda(self, arguments: &[String]) -> Option<String> {
        let name = match self {
            Operation::Library(name) => name.to_owned(),
            Operation::BuiltIn(function) => wgsl_name(function),
            _ => return None,
        };
        let is_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let ends_in_zero = arguments.last().is_some_and(|last| last.parse() == Ok(0.0));
        let outside = if name == "__powf" {
            "a negative base, even with a whole power. Multiply instead, as in `x * x`"
        } else if is_any(&["pow"]) {
            "a negative base, unless the power is a whole number"
        } else if is_any(&["log1p"]) {
            "a number below -1"
        } else if is_any(&["sqrt", "Sqrt", "log"]) {
            "a negative number"
        } else if is_any(&["acosh"]) {
            "a number below 1"
        } else if is_any(&["asin", "acos", "atanh", "erfinv"]) {
            "a number outside -1 to 1. If rounding took it there, hold it in with `fminf` and \
             `fmaxf`"
        } else if is_any(&["div", "mod", "remainder"]) && ends_in_zero {
            "this division by zero. Test the divisor first, or find why it is zero"
        } else if arguments.iter().any(|argument| argument.contains("inf")) {
            return None;
        } else {
            "such an argument"
        };
        Some(format!("`{name}` has no answer for {outside}."))
    }
}

pub fn wgsl_name(function: MathFunction) -> String {
    if function == MathFunction::SmoothStep {
        return "smoothstep".to_owned();
    }
    let mut name = format!("{function:?}");
    name[..1].make_ascii_lowercase();
    name
}
