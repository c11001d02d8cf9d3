// 16-bit floats, and arithmetic on whole numbers that takes more than an instruction.

float half_to_float(unsigned bits) {
    unsigned size = (bits & 0x7fff) << 13;
    // The exponents' biases differ by 112, and multiplying also makes a subnormal normal.
    float finite = __uint_as_float(size) * 0x1p112f;
    unsigned wide = size >= 0x0f800000 ? size | 0x7f800000 : __float_as_uint(finite);
    return __uint_as_float(wide | (bits & 0x8000) << 16);
}

// Drops the lowest `count` bits, rounding to the nearest and a tie to even.
static unsigned shortened(unsigned bits, int count) {
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

unsigned float_to_half(float x) {
    if (x != x) return 0x7e00;
    unsigned sign = __float_as_uint(x) >> 16 & 0x8000;
    float size = fabsf(x);
    if (size >= 65520.0f) return sign | 0x7c00;
    if (size < 0x1p-14f) return sign | (unsigned)rintf(size * 0x1p24f);
    return sign | shortened(__float_as_uint(size) - (112u << 23), 13);
}

unsigned float_to_bfloat(float x) {
    return x != x ? 0x7fc0 : shortened(__float_as_uint(x), 16);
}

// A float that rounds to 16 bits as `exact` would: the neighbour whose last bit is set.
float rounded_to_odd(double exact) {
    float nearest = exact;
    unsigned bits = __float_as_uint(nearest);
    if (nearest == exact || exact != exact || bits & 1) return nearest;
    return __uint_as_float(fabsf(nearest) < fabs(exact) ? bits + 1 : bits - 1);
}

unsigned count_up(unsigned old, unsigned top) { return old >= top ? 0 : old + 1; }
unsigned count_down(unsigned old, unsigned top) { return old == 0 || old > top ? top : old - 1; }

static unsigned swapped(unsigned x, unsigned low, int by) { return (x & low) << by | x >> by & low; }

unsigned soft_brev(unsigned x) {
    x = swapped(swapped(swapped(x, 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4);
    return swapped(swapped(x, 0x00ff00ff, 8), 0x0000ffff, 16);
}

unsigned soft_umulhi(unsigned x, unsigned y) { return (uint64_t)x * y >> 32; }
int soft_mulhi(int x, int y) { return (int64_t)x * y >> 32; }

uint64_t soft_umul64hi(uint64_t x, uint64_t y) {
    uint64_t x_low = (unsigned)x, x_high = x >> 32, y_low = (unsigned)y, y_high = y >> 32;
    uint64_t first = x_high * y_low + (x_low * y_low >> 32);
    uint64_t second = x_low * y_high + (unsigned)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

// Read as unsigned, a negative factor is 2^64 too large.
int64_t soft_mul64hi(int64_t x, int64_t y) {
    return soft_umul64hi(x, y) - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}
