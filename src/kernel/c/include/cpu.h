// What a .c file has that CUDA has not, or has otherwise. The vectors' operators are built in.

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

// As a real library's do, these two move sixteen bytes at a time where they can.
void* memcpy(void* to, const void* from, size_t bytes) {
    char* out = (char*)to;
    const char* in = (const char*)from;
    unsigned at = 0;
    if ((((size_t)to | (size_t)from) & 3) == 0) {
        for (; at + 16 <= bytes; at += 16) store4((int*)(out + at), load4((const int*)(in + at)));
        for (; at + 4 <= bytes; at += 4) *(int*)(out + at) = *(const int*)(in + at);
    }
    for (; at < bytes; at++) out[at] = in[at];
    return to;
}

void* memset(void* to, int byte, size_t bytes) {
    char* out = (char*)to;
    const int word = (byte & 255) * 0x01010101u;
    unsigned at = 0;
    if (((size_t)to & 3) == 0) {
        for (; at + 16 <= bytes; at += 16) store4((int*)(out + at), splat4(word));
        for (; at + 4 <= bytes; at += 4) *(int*)(out + at) = word;
    }
    for (; at < bytes; at++) out[at] = byte;
    return to;
}

void* memmove(void* to, const void* from, size_t bytes) {
    if (to <= from) return memcpy(to, from, bytes);
    for (unsigned at = bytes; at > 0; at--) ((char*)to)[at - 1] = ((const char*)from)[at - 1];
    return to;
}

int memcmp(const void* one, const void* other, size_t bytes) {
    for (unsigned at = 0; at < bytes; at++) {
        const int gap = ((const uint8_t*)one)[at] - ((const uint8_t*)other)[at];
        if (gap != 0) return gap;
    }
    return 0;
}

size_t strlen(const char* text) {
    unsigned length = 0;
    while (text[length]) length++;
    return length;
}

int strcmp(const char* one, const char* other) {
    unsigned at = 0;
    while (one[at] && one[at] == other[at]) at++;
    return (uint8_t)one[at] - (uint8_t)other[at];
}

int puts(const char* text) { return printf("%s\n", text); }
int putchar(int letter) { printf("%c", letter); return letter; }
