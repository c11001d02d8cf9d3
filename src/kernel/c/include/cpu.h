// What a .c file has and CUDA has not. The operators of the two vector types are built in.

struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) int4 { int x, y, z, w; };

#define VECTOR(T)                                               \
    T##4 make_##T##4(T x, T y, T z, T w);                       \
    T##4 splat4(T x);                                           \
    T##4 load4(const T* from);                                  \
    void store4(T* to, T##4 vector);                            \
    T sum4(T##4 v) { return (v.x + v.y) + (v.z + v.w); }
VECTOR(float) VECTOR(int)

int core_id();
int core_count();
