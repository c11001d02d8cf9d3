#include <assert.h>

static float a[11], out[11];

static float dot(const float *restrict x, const float *restrict y, int n) {
    float4 sums = splat4(0.0f);
    int i = 0;
    for (; i + 4 <= n; i += 4) sums += load4(x + i) * load4(&y[i]);
    float total = sum4(sums);
    for (; i < n; i++) total += x[i] * y[i];
    return total;
}

void check(void) {
    for (int i = core_id(); i < 11; i += core_count()) a[i] = i;
    assert(dot(a, a, 11) == 385);
    float4 rows[2] = {{1, 2, 3, 4}, make_float4(0, 0, 0, a[5])};
    rows[1].x = rows[0].w;
    store4(out + 7, a[1] > 0 ? rows[0] - rows[1] : -rows[0]);
    assert(out[7] == -3 && out[10] == -1);
    int4 bits = ~make_int4(0, 1, 2, -1) & 3;
    assert(sum4(bits >> 1) == 2 && (12 / splat4(bits.x)).z == 4);
}
