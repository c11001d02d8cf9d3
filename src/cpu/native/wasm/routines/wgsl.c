// WGSL's built-in functions, with the results that the interpreter gives.

static float clamped(float x, float low, float high) { return fminf(fmaxf(x, low), high); }

float wgsl_modulo(float x, float y) { return x - y * truncf(x / y); }
float wgsl_saturate(float x) { return clamped(x, 0, 1); }
float wgsl_sign_f32(float x) { return (x > 0) - (x < 0); }
float wgsl_step(float edge, float x) { return edge <= x; }
float wgsl_mix(float x, float y, float share) { return x * (1 - share) + y * share; }
float wgsl_fract(float x) { return x - floorf(x); }
float wgsl_radians(float x) { return x * ((float)M_PI / 180); }
float wgsl_degrees(float x) { return x * (float)(180 / M_PI); }
float wgsl_quantizeToF16(float x) { return half_to_float(float_to_half(x)); }
float wgsl_modf_fraction(float x) { return x - truncf(x); }
float wgsl_modf_rest(float x) { return truncf(x); }
int wgsl_frexp_rest(float x) { return x == 0 || !isfinite(x) ? 0 : ilogbf(x) + 1; }
float wgsl_frexp_fraction(float x) { return ldexpf(x, -wgsl_frexp_rest(x)); }

float wgsl_smoothstep(float from, float to, float x) {
    float share = clamped((x - from) / (to - from), 0, 1);
    return from == to ? NAN : share * share * (3 - 2 * share);
}

float wgsl_pow(float x, float y) {
    if (!(x >= 0) || y != y || (x == 1 && isinf(y)) || (isinf(x) && y == 0)) return NAN;
    return powf(x, y);
}

int wgsl_abs_i32(int x) { return x < 0 ? -x : x; }
int wgsl_sign_i32(int x) { return (x > 0) - (x < 0); }
int wgsl_firstLeadingBit_u32(unsigned x) { return 31 - __clz(x); }
int wgsl_firstLeadingBit_i32(int x) { return 31 - __clz(x ^ x >> 31); }
int wgsl_firstTrailingBit(unsigned x) { return 31 - __clz(x & -x); }

// A shift of 32 or more gives zero, so the field is cut off at the top bit.
static unsigned field(unsigned offset, unsigned count) { return ~(~0u << count) << offset; }

unsigned wgsl_extractBits_u32(unsigned x, unsigned offset, unsigned count) {
    return (x & field(offset, count)) >> offset;
}

int wgsl_extractBits_i32(int x, unsigned offset, unsigned count) {
    unsigned mask = field(offset, count);
    return mask == 0 ? 0 : x << __clz(mask) >> __popc(~mask);
}

unsigned wgsl_insertBits(unsigned old, unsigned bits, unsigned offset, unsigned count) {
    unsigned mask = field(offset, count);
    return old & ~mask | bits << offset & mask;
}

// Each of these packs or unpacks one component, in the low bits.
static int quantised(float x, float lowest, float scale) {
    return floorf(0.5f + scale * clamped(x, lowest, 1));
}

int wgsl_pack4x8snorm(float x) { return quantised(x, -1, 127); }
int wgsl_pack4x8unorm(float x) { return quantised(x, 0, 255); }
int wgsl_pack2x16snorm(float x) { return quantised(x, -1, 32767); }
int wgsl_pack2x16unorm(float x) { return quantised(x, 0, 65535); }
int wgsl_pack2x16float(float x) { return float_to_half(x); }
int wgsl_pack4xI8(int x) { return x; }
int wgsl_pack4xU8(int x) { return x; }
int wgsl_pack4xI8Clamp(int x) { return min(max(x, -128), 127); }
int wgsl_pack4xU8Clamp(unsigned x) { return min(x, 255u); }
float wgsl_unpack4x8snorm(int x) { return fmaxf((int8_t)x / 127.0f, -1); }
float wgsl_unpack4x8unorm(int x) { return (uint8_t)x / 255.0f; }
float wgsl_unpack2x16snorm(int x) { return fmaxf((int16_t)x / 32767.0f, -1); }
float wgsl_unpack2x16unorm(int x) { return (uint16_t)x / 65535.0f; }
float wgsl_unpack2x16float(int x) { return half_to_float(x); }
int wgsl_unpack4xI8(int x) { return (int8_t)x; }
int wgsl_unpack4xU8(int x) { return (uint8_t)x; }

int wgsl_dot4I8Packed(int x, int y) {
    int sum = 0;
    for (int by = 0; by < 32; by += 8) sum += (int8_t)(x >> by) * (int8_t)(y >> by);
    return sum;
}

int wgsl_dot4U8Packed(int x, int y) {
    int sum = 0;
    for (int by = 0; by < 32; by += 8) sum += (uint8_t)(x >> by) * (uint8_t)(y >> by);
    return sum;
}

// A shorter vector is padded with zeros, and a lone number is in `x`.
static float dot(float4 u, float4 v) { return u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w; }
static double squared(double x) { return x * x; }

float4 wgsl_length(float4 v) {
    return splat4((float)sqrt(squared(v.x) + squared(v.y) + squared(v.z) + squared(v.w)));
}

float4 wgsl_distance(float4 u, float4 v) { return wgsl_length(u - v); }
float4 wgsl_normalize(float4 v) { return v / wgsl_length(v); }

float4 wgsl_cross(float4 u, float4 v) {
    return make_float4(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x, 0);
}

float4 wgsl_faceForward(float4 v, float4 incident, float4 normal) {
    return dot(incident, normal) < 0 ? v : v * -1.0f;
}

float4 wgsl_reflect(float4 incident, float4 normal) {
    return incident - 2 * dot(normal, incident) * normal;
}

float4 wgsl_refract(float4 incident, float4 normal, float4 ratio) {
    float cosine = dot(normal, incident);
    float k = 1 - ratio.x * ratio.x * (1 - cosine * cosine);
    if (k < 0) return splat4(0.0f);
    return ratio.x * incident - (ratio.x * cosine + sqrtf(k)) * normal;
}

// By cofactors of the first column. `without_` drops a row and moves the later ones up.
static float4 without_x(float4 v) { return make_float4(v.y, v.z, v.w, 0); }
static float4 without_y(float4 v) { return make_float4(v.x, v.z, v.w, 0); }
static float4 without_z(float4 v) { return make_float4(v.x, v.y, v.w, 0); }

float wgsl_determinant2(float4 a, float4 b) { return a.x * b.y - a.y * b.x; }

float wgsl_determinant3(float4 a, float4 b, float4 c) {
    return a.x * wgsl_determinant2(without_x(b), without_x(c))
         - a.y * wgsl_determinant2(without_y(b), without_y(c)) + a.z * wgsl_determinant2(b, c);
}

float wgsl_determinant4(float4 a, float4 b, float4 c, float4 d) {
    return a.x * wgsl_determinant3(without_x(b), without_x(c), without_x(d))
         - a.y * wgsl_determinant3(without_y(b), without_y(c), without_y(d))
         + a.z * wgsl_determinant3(without_z(b), without_z(c), without_z(d))
         - a.w * wgsl_determinant3(b, c, d);
}
