// Exponentials, logarithms and powers, and the helpers that the other files of routines share.
// Special values are as in C99. Unless a comment says otherwise, a result is within a few units
// in the last place of a double, so narrowing it nearly always gives the nearest float.

// A number to more bits than a double has: `low` is far smaller than `high`.
struct Wide { double high; double low; };

// ln 2 in two parts. The first has 40 bits, so its product with an exponent is exact.
#define LN2_HIGH 0.6931471805592082
#define LN2_LOW 7.371002565167799e-13

// a + b, and exactly what rounding it lost.
static struct Wide wide_sum(double a, double b) {
    struct Wide sum;
    sum.high = a + b;
    double b_part = sum.high - a;
    sum.low = (a - (sum.high - b_part)) + (b - b_part);
    return sum;
}

// x cut to its first `bits` bits, so that products of such numbers are exact.
static double leading(double x, int bits) {
    return __longlong_as_double(__double_as_longlong(x) & -(1LL << (53 - bits)));
}

// 2^k for a whole k from -1022 to 1023. Adding 2^52 leaves the exponent in the lowest bits.
static double two_to(double k) {
    unsigned long long bits = __double_as_longlong(k + (0x1p52 + 1023.0));
    return __longlong_as_double((long long)(bits << 52));
}

// x * 2^k in two steps, so that the result can overflow or be subnormal.
static double scaled(double x, double k) {
    double first = floor(0.5 * k);
    return x * two_to(first) * two_to(k - first);
}

// A NaN stays one.
static double within(double x, double least, double most) {
    double raised = x < least ? least : x;
    return raised > most ? most : raised;
}

// e^r - 1 - r for |r| up to ln 2 / 2, by Taylor's series, in groups that can run side by side.
static double exp_tail(double r) {
    double r2 = r * r, r4 = r2 * r2;
    double a = (0.5 + r * 0.16666666666666666)
        + r2 * (0.041666666666666664 + r * 0.008333333333333333);
    double b = (0.001388888888888889 + r * 0.0001984126984126984)
        + r2 * (2.48015873015873e-05 + r * 2.7557319223985893e-06);
    double c = (2.755731922398589e-07 + r * 2.505210838544172e-08)
        + r2 * (2.08767569878681e-09 + r * 1.6059043836821613e-10);
    return r2 * (a + r4 * (b + r4 * c));
}

// With x = k ln 2 + r, e^x is 2^k e^r.
double soft_exp(double x) {
    x = within(x, -750.0, 750.0);
    double k = rint(x * M_LOG2E);
    double r = (x - k * LN2_HIGH) - k * LN2_LOW;
    return scaled(1.0 + (r + exp_tail(r)), k);
}

double soft_exp2(double x) {
    x = within(x, -1100.0, 1100.0);
    double k = rint(x);
    double r = (x - k) * M_LN2;
    return scaled(1.0 + (r + exp_tail(r)), k);
}

// e^(high + low), rounding only once, so that a result that a double can hold comes out exactly.
static double exp_of_wide(double high, double low) {
    double x = within(high, -750.0, 750.0);
    double k = rint(x * M_LOG2E);
    struct Wide r = wide_sum(x - k * LN2_HIGH, (x == high ? low : 0.0) - k * LN2_LOW);
    double sum = 1.0 + r.high;
    double lost = (1.0 - sum) + r.high;
    return scaled(sum + (lost + r.low * sum + exp_tail(r.high)), k);
}

// 2^k (e^r - 1 + 1 - 2^-k), in which nothing cancels when k is 0.
double soft_expm1(double x) {
    double held = within(x, -40.0, 710.0);
    double k = rint(held * M_LOG2E);
    double r = (held - k * LN2_HIGH) - k * LN2_LOW;
    double result = scaled((r + exp_tail(r)) + (1.0 - two_to(k > 60.0 ? -60.0 : -k)), k);
    return x == 0.0 ? x : result;
}

// A positive number as 2^exponent (1 + fraction), with 1 + fraction within a factor of sqrt 2 of 1.
struct Split { double exponent; double fraction; };

static struct Split split(double x) {
    int is_subnormal = x < 0x1p-1022;
    long long bits = __double_as_longlong(x * (is_subnormal ? 0x1p54 : 1.0));
    long long above = (bits - __double_as_longlong(M_SQRT1_2)) & -(1LL << 52);
    struct Split parts;
    parts.exponent = (double)((int)(above >> 52) - 54 * is_subnormal);
    parts.fraction = __longlong_as_double(bits - above) - 1.0;
    return parts;
}

// 1/5 + z/7 + z^2/9 + ..., for |z| up to 0.03: the end of the series of both atanh and atan.
static double odd_reciprocals(double z) {
    double z2 = z * z, z4 = z2 * z2;
    double a = (0.2 + z * 0.14285714285714285)
        + z2 * (0.1111111111111111 + z * 0.09090909090909091);
    double b = (0.07692307692307693 + z * 0.06666666666666667)
        + z2 * (0.058823529411764705 + z * 0.05263157894736842);
    return a + z4 * (b + z4 * (0.047619047619047616 + z * 0.043478260869565216));
}

// ln(1 + f) is 2 atanh s with s = f / (2 + f). Its first term, 2s, is f - sf, and f is exact.
static double log_near_one(double f) {
    double s = f / (2.0 + f), z = s * s;
    return f - s * (f - 2.0 * z * (0.3333333333333333 + z * odd_reciprocals(z)));
}

// `ordinary`, unless x is zero, negative, infinite or NaN.
static double logarithm_of(double x, double ordinary) {
    double special = x == 0.0 ? -INFINITY : x < 0.0 ? NAN : x;
    return ((x > 0.0) & (x < INFINITY)) ? ordinary : special;
}

double soft_log(double x) {
    struct Split parts = split(x);
    double small = log_near_one(parts.fraction) + parts.exponent * LN2_LOW;
    return logarithm_of(x, parts.exponent * LN2_HIGH + small);
}

double soft_log2(double x) {
    struct Split parts = split(x);
    return logarithm_of(x, parts.exponent + log_near_one(parts.fraction) * M_LOG2E);
}

// What rounding 1 + x loses is put back, times the slope of the logarithm.
double soft_log1p(double x) {
    struct Wide sum = wide_sum(1.0, x);
    double result = soft_log(sum.high) + sum.low / sum.high;
    return x == 0.0 ? x : logarithm_of(sum.high, result);
}

// ln x to about 63 bits. atanh s = atanh h + atanh d, where h is near s and so short that h and
// h^3 / 3 are exact, and d = (s - h) / (1 - sh) is tiny.
static struct Wide wide_log(double x) {
    struct Split parts = split(x);
    double f = parts.fraction, f_high = leading(f, 26);
    double third = leading(f / (6.0 + 3.0 * f), 16), h = 3.0 * third, z = h * h;
    double d = (((f - 2.0 * h) - h * f_high) - h * (f - f_high)) / ((2.0 + f) - h * f);
    double rest = 2.0 * (d + (d * d * d * 0.3333333333333333 + h * z * z * odd_reciprocals(z)));
    struct Wide start = wide_sum(2.0 * h, 2.0 * third * z);
    struct Wide whole = wide_sum(parts.exponent * LN2_HIGH, start.high);
    return wide_sum(whole.high, (whole.low + start.low + parts.exponent * LN2_LOW) + rest);
}

// The product's `high` is exact, and its `low` is up to 2^-24 of that.
static struct Wide wide_product(struct Wide a, double b) {
    double a_high = leading(a.high, 26), b_high = leading(b, 26);
    struct Wide product;
    product.high = a_high * b_high;
    product.low = a_high * (b - b_high) + ((a.high - a_high) + a.low) * b;
    return product;
}

// Through the wide logarithm, so that a power of ten gives a whole number.
double soft_log10(double x) {
    struct Wide natural = wide_log(x);
    struct Wide product = wide_product(natural, 0.4342944819032518);
    return logarithm_of(x, product.high + (product.low + natural.high * 1.098319650216765e-17));
}

// e^(y ln |x|), with the sign and the special cases chosen afterwards.
double soft_pow(double x, double y) {
    double size = fabs(x);
    // Any larger exponent overflows or underflows too.
    struct Wide exponent = wide_product(wide_log(size), within(y, -0x1p70, 0x1p70));
    double result = exp_of_wide(exponent.high, exponent.low);
    double extreme = (size == 0.0) == (y < 0.0) ? INFINITY : 0.0;
    int is_extreme = (size == 0.0) | (size == INFINITY);
    int is_whole = trunc(y) == y, is_odd = is_whole & (trunc(0.5 * y) != 0.5 * y);
    result = is_extreme ? extreme : result;
    result = copysign(result, is_odd ? x : 1.0);
    result = ((x != x) | (y != y) | ((x < 0.0) & !is_whole & !is_extreme)) ? NAN : result;
    return ((x == 1.0) | (y == 0.0)) ? 1.0 : result;
}

double soft_exp10(double x) {
    struct Wide ln10;
    ln10.high = 2.302585092994046;
    ln10.low = -2.1707562233822494e-16;
    struct Wide exponent = wide_product(ln10, within(x, -400.0, 400.0));
    return exp_of_wide(exponent.high, exponent.low);
}

// e^x / 2, which is finite for a little longer than e^x is.
static double half_exp(double x) {
    struct Wide exponent = wide_sum(within(x, 0.0, 750.0), -LN2_HIGH);
    return exp_of_wide(exponent.high, exponent.low - LN2_LOW);
}

// With t = e^x - 1, e^x - e^-x is t + t / (t + 1).
double soft_sinh(double x) {
    if (fabs(x) > 20.0) return copysign(half_exp(fabs(x)), x);
    double t = soft_expm1(fabs(x));
    return copysign(0.5 * (t + t / (t + 1.0)), x);
}

double soft_cosh(double x) {
    double rising = half_exp(fabs(x));
    return rising + 0.25 / rising;
}

// With t = e^2x - 1, it is t / (t + 2). From 20 on, that rounds to 1.
double soft_tanh(double x) {
    double twice = fabs(x) > 20.0 ? 40.0 : 2.0 * fabs(x);
    double k = rint(twice * M_LOG2E), power = two_to(k);
    double r = (twice - k * LN2_HIGH) - k * LN2_LOW;
    double t = power * (r + exp_tail(r)) + (power - 1.0);
    return copysign(t / (t + 2.0), x);
}

// ln(x + sqrt(x^2 + 1)), with the 1 taken out so that a small x keeps its digits.
double soft_asinh(double x) {
    double a = fabs(x);
    int is_large = a > 0x1p60;
    double above_one = is_large ? a : a + a * a / (1.0 + sqrt(a * a + 1.0));
    return copysign(soft_log1p(above_one) + (is_large ? M_LN2 : 0.0), x);
}

// ln(x + sqrt(x^2 - 1)), in terms of t = x - 1.
double soft_acosh(double x) {
    double t = x - 1.0;
    int is_large = x > 0x1p60;
    double result = soft_log1p(is_large ? x : t + sqrt(t * (t + 2.0))) + (is_large ? M_LN2 : 0.0);
    return x < 1.0 ? NAN : result;
}

// Half of ln((1 + x) / (1 - x)).
double soft_atanh(double x) {
    double a = fabs(x);
    return copysign(0.5 * soft_log1p(2.0 * a / (1.0 - a)), x);
}
