//! What the highlighter knows of each language. Lists of words are separated by spaces.

pub(super) struct Syntax {
    names: &'static str,
    /// Starts a line comment. Languages that use `//` also have `/* */`.
    pub comment: Option<&'static str>,
    /// Longest first.
    pub quotes: &'static [&'static str],
    /// Starts an attribute, a directive or a variable.
    pub sigil: Option<char>,
    /// Has C's `#` lines, and its ways with numbers and with a backslash at the end of a line.
    pub is_c: bool,
    /// Follows a key, in a data format.
    pub key_end: Option<char>,
    pub keywords: &'static str,
    pub types: &'static str,
}

pub(super) fn syntax(language: &str) -> Option<&'static Syntax> {
    let is_named = |name: &str| name.eq_ignore_ascii_case(language);
    LANGUAGES.iter().find(|syntax| syntax.names.split(' ').any(is_named))
}

const BARE: Syntax = Syntax {
    names: "",
    comment: None,
    quotes: &["\""],
    sigil: None,
    is_c: false,
    key_end: None,
    keywords: "",
    types: "",
};

const LANGUAGES: &[Syntax] = &[
    Syntax {
        names: "wgsl",
        comment: Some("//"),
        quotes: &[],
        sigil: Some('@'),
        keywords: "alias break case const continue continuing default else enable false fn for if \
                   let loop override return struct switch true var while",
        types: "array atomic bool f16 f32 i32 u32 mat2x2 mat3x3 mat4x4 ptr vec2 vec3 vec4 vec2f \
                vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u private read read_write storage \
                uniform workgroup",
        ..BARE
    },
    Syntax {
        names: "rust rs",
        comment: Some("//"),
        sigil: Some('#'),
        keywords: "as async await break const continue else enum false fn for if impl in let loop \
                   match mod move mut pub return self static struct trait true type unsafe use \
                   where while",
        types: "bool char f32 f64 i8 i16 i32 i64 isize str u8 u16 u32 u64 usize Option Result \
                Self String Vec",
        ..BARE
    },
    Syntax {
        names: "python py",
        comment: Some("#"),
        quotes: &["\"\"\"", "'''", "\"", "'"],
        sigil: Some('@'),
        keywords: "and as assert async await break class continue def elif else except False \
                   finally for from if import in is lambda None not or pass raise return True try \
                   while with yield",
        types: "bool bytes dict float int len list print range set str sum tuple zip",
        ..BARE
    },
    Syntax {
        names: "cuda cu cuh c cpp c++",
        comment: Some("//"),
        quotes: &["\"", "'"],
        is_c: true,
        keywords: "__constant__ __device__ __forceinline__ __global__ __host__ __launch_bounds__ \
                   __restrict__ __shared__ alignas auto break case class const const_cast \
                   constexpr continue default delete do else enum extern false for goto if inline \
                   namespace new nullptr operator private public reinterpret_cast restrict return \
                   sizeof static static_assert static_cast struct switch template this true \
                   typedef typename union using volatile while",
        types: "blockDim blockIdx gridDim threadIdx warpSize bool char double float int long short \
                signed unsigned void size_t ptrdiff_t int8_t int16_t int32_t int64_t uint8_t \
                uint16_t uint32_t uint64_t half half2 __half __half2 dim3 char4 uchar4 int2 int3 \
                int4 uint2 uint3 uint4 float2 float3 float4 double2",
        ..BARE
    },
    Syntax {
        names: "toml",
        comment: Some("#"),
        quotes: &["\"\"\"", "'''", "\"", "'"],
        key_end: Some('='),
        keywords: "true false",
        ..BARE
    },
    Syntax { names: "json", key_end: Some(':'), keywords: "true false null", ..BARE },
    Syntax {
        names: "http",
        key_end: Some(':'),
        keywords: "DELETE GET HEAD HTTP OPTIONS PATCH POST PUT",
        ..BARE
    },
    Syntax {
        names: "sh bash shell console",
        comment: Some("#"),
        quotes: &["\"", "'"],
        sigil: Some('$'),
        keywords: "case do done elif else esac export fi for if in then while",
        ..BARE
    },
];
