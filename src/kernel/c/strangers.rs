//! Names that are not in the built-in headers, but that someone might well write.

use super::library;
use crate::kernel::Language;

/// Offered when a name is misspelt.
pub const KEYWORDS: [&str; 14] = [
    "float",
    "double",
    "int",
    "unsigned",
    "bool",
    "const",
    "constexpr",
    "return",
    "while",
    "break",
    "continue",
    "__shared__",
    "__device__",
    "__global__",
];

/// Names, where `*` stands for any ending, and the feature that they belong to.
const UNSUPPORTED: [(&[&str], &str); 12] = [
    (&["tex1D*", "tex2D*", "tex3D*", "texCubemap*", "texture", "cudaTextureObject_t"], "textures"),
    (&["surf1D*", "surf2D*", "surf3D*", "cudaSurfaceObject_t"], "surfaces"),
    (&["wmma::*", "nvcuda::*"], "tensor cores"),
    (&["cub::*"], "the CUB library"),
    (&["thrust::*"], "the Thrust library"),
    (&["cute::*", "cutlass::*"], "the CUTLASS library"),
    (&["torch::*", "at::*", "c10::*"], "PyTorch's types"),
    (&["curand*"], "the cuRAND library"),
    (&["cuda::*", "__pipeline_*"], "libcu++ or asynchronous copies"),
    (&["__grid_sync"], "a barrier across the whole grid"),
    (&["clock", "clock64", "clock_t", "__nanosleep"], "the GPU's clock"),
    (&["malloc", "free"], "a heap in device code"),
];

/// What another language calls something, and how CUDA says it.
const HABITS: [(&[&str], &str); 14] = [
    (
        &[
            "workgroupBarrier",
            "storageBarrier",
            "barrier",
            "syncthreads",
            "__syncThreads",
            "__sync_threads",
        ],
        "The barrier is `__syncthreads()`.",
    ),
    (
        &["arrayLength", "len"],
        "A pointer does not know its length. Take that as a parameter, such as `int n`.",
    ),
    (&["f32", "float32"], "The type is `float`."),
    (&["i32", "int32"], "The type is `int`."),
    (&["u32", "uint32"], "The type is `unsigned`."),
    (
        &["vec4f", "vec4", "vec3f", "vec2f"],
        "The vector types are `float2`, `float3` and `float4`, made by `make_float4(...)` and the like.",
    ),
    (&["select"], "Write `test ? if_true : if_false`."),
    (&["clamp"], "Write `min(max(x, low), high)`."),
    (&["inverseSqrt"], "It is `rsqrtf`."),
    (
        &["atomicLoad", "atomicStore"],
        "Read or write it as any other element, with a barrier between that and the atomics.",
    ),
    (
        &["subgroupAdd", "subgroupShuffleDown", "subgroupShuffle"],
        "Lanes trade values with `__shfl_down_sync(0xffffffff, x, offset)` and its kin.",
    ),
    (
        &["global_id", "global_invocation_id", "get_global_id"],
        "A thread's number is `blockIdx.x * blockDim.x + threadIdx.x`.",
    ),
    (&["print", "println", "cout", "std::cout"], "A kernel prints with `printf(\"%d\\n\", i)`."),
    (&["True", "False"], "C writes `true` and `false`."),
];

/// A message and advice.
pub fn explain(name: &str) -> Option<(String, String)> {
    let is_among = |pattern: &&str| {
        pattern.strip_suffix('*').map_or(name == *pattern, |start| name.starts_with(start))
    };
    if let Some((_, feature)) = UNSUPPORTED
        .iter()
        .find(|it| it.0.iter().any(is_among))
        .filter(|_| !name.starts_with("cuda::std::"))
    {
        let subject =
            if name.starts_with("__grid") { String::new() } else { format!(" (`{name}`)") };
        return Some((
            format!("hwtutor does not run {feature}{subject}"),
            "Kernels in this file that do not use it still run.".to_owned(),
        ));
    }
    if let Some((_, advice)) = HABITS.iter().find(|it| it.0.contains(&name)) {
        return Some((format!("CUDA has no `{name}`"), (*advice).to_owned()));
    }
    let is_runtime =
        name.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_for_the_host = is_runtime
        || ["rand", "srand", "exit", "std::vector", "std::string", "std::sort"].contains(&name);
    is_for_the_host.then(|| {
        (
            format!("`{name}` is for the host, so a kernel cannot use it"),
            "Do that work before the launch, and pass the result.".to_owned(),
        )
    })
}

/// Names that a C file may not use, with why not and what to do.
const LACKED_BY_C: [(&[&str], &str, &str); 5] = [
    (
        &["malloc", "calloc", "realloc", "free", "alloca", "aligned_alloc", "posix_memalign"],
        "it has no heap",
        "Declare an array of fixed length, such as `static float work[4096];`, or take one as a parameter.",
    ),
    (
        &["rand", "srand", "random", "drand48"],
        "a result may depend only on the inputs",
        "Take an array of random numbers as a parameter.",
    ),
    (
        &["clock", "clock_t", "time", "time_t", "clock_gettime", "gettimeofday", "struct timespec"],
        "it times the whole call itself",
        "Leave the timing out, or keep it in `main`, which is passed over.",
    ),
    (
        &["scanf", "getchar", "fopen", "FILE", "fprintf", "fgets", "fread", "fwrite", "stderr"],
        "a function has no files and no keyboard",
        "Take the numbers as parameters. `printf` works.",
    ),
    (&["exit", "abort"], "a function ends by returning", "Write `return`, or `assert(test)`."),
];

/// What Python calls something, and how C says it.
const PYTHON_HABITS: [(&[&str], &str); 15] = [
    (&["len"], "An array does not know its length. Use the parameter that holds it, such as `n`."),
    (&["range", "enumerate", "zip"], FOR_LOOP),
    (&["sum"], "Start a variable at 0, and add each element to it in a loop."),
    (&["True", "False"], "C writes `true` and `false`, or 1 and 0."),
    (&["None"], "A pointer to nothing is `NULL`. A number always has a value."),
    (&["and"], "Write `&&`."),
    (&["or"], "Write `||`."),
    (&["not"], "Write `!`, as in `!done` or `!(a < b)`."),
    (&["pass"], "An empty block is `{ }`."),
    (
        &["print", "cout", "std::cout"],
        "Write `printf(\"%d\\n\", i);` for an `int`, and `%f` for a `float`.",
    ),
    (&["math"], "Call its functions by name alone, as in `sqrtf(x)` or `fabsf(x)`."),
    (&["np", "numpy"], "C has no operations on whole arrays. Write a loop over the elements."),
    (&["import"], "The usual functions, such as `sqrtf` and `printf`, are here without it."),
    (&["f32", "float32"], "The type is `float`."),
    (&["i32", "int32"], "The type is `int`."),
];

pub const FOR_LOOP: &str = "A loop is written `for (int i = 0; i < n; i++) { ... }`.";

/// As `explain`, for a C file.
pub fn explain_in_c(name: &str) -> Option<(String, String)> {
    if let Some((_, why, advice)) = LACKED_BY_C.iter().find(|it| it.0.contains(&name)) {
        return Some((format!("hwtutor has no `{name}`, since {why}"), (*advice).to_owned()));
    }
    if let Some((_, advice)) = PYTHON_HABITS.iter().find(|it| it.0.contains(&name)) {
        return Some((format!("C has no `{name}`"), (*advice).to_owned()));
    }
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let is_of_cuda = library::named(Language::Cuda, name).next().is_some();
    let is_a_vector = name.ends_with(['2', '3', '4', '8'])
        && (is_of_cuda || name == "float8")
        && starts(&["float", "double", "int", "uint", "make_"]);
    if is_a_vector || starts(&["_mm_", "_mm256_", "__m128", "__m256"]) {
        let advice = "The vectors are `float4` and `int4`, with `+`, `*` and the like, `load4`, \
                      `store4`, `splat4` and `sum4`.";
        return Some((format!("hwtutor's C has no `{name}`"), advice.to_owned()));
    }
    if starts(&["omp_", "pthread_"]) {
        let advice =
            "Every core calls the function. `core_id()` and `core_count()` tell them apart.";
        return Some((format!("hwtutor's C has no `{name}`"), advice.to_owned()));
    }
    let is_an_index = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"].contains(&name);
    (is_an_index || (is_of_cuda && starts(&["__"]))).then(|| belongs_in_cuda(name))
}

pub fn belongs_in_cuda(name: &str) -> (String, String) {
    let advice =
        "A .c file is a function for a CPU. On several cores, `core_id()` tells them apart.";
    (format!("`{name}` is CUDA, so it belongs in a .cu file"), advice.to_owned())
}
