// How the macros that a .c file starts with differ from CUDA's.

#undef __cplusplus
#undef __CUDACC__
#undef __NVCC__
#undef __CUDA_ARCH__
#undef __CUDACC_VER_MAJOR__
#undef __CUDACC_VER_MINOR__
#undef CUDART_VERSION
#undef CUDA_VERSION
#undef __managed__
#undef __PRETTY_FUNCTION__
#undef __FUNCTION__
#undef __func__

#define __STDC__ 1
#define __STDC_VERSION__ 201710L
#define __PRETTY_FUNCTION__ "function"
#define __FUNCTION__ "function"
#define __func__ "function"
#define restrict __restrict__
#define typeof decltype
#define _Alignas alignas
#define _Alignof alignof
#define _Static_assert static_assert
#define _Noreturn
#define __builtin_popcountl __popcll
#define __builtin_popcountll __popcll
#define __builtin_clzl __clzll
#define __builtin_clzll __clzll
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
