// Rounding, remainders, roots, the error function and the gamma function.

// Halves go away from zero.
double soft_round(double x) {
    double whole = trunc(x);
    return copysign(fabs(whole) + (fabs(x - whole) >= 0.5 ? 1.0 : 0.0), x);
}

int soft_ilogb(double x) {
    if (x == 0.0 || x != x) return -2147483647 - 1;
    if (fabs(x) == INFINITY) return 2147483647;
    struct Split parts = split(fabs(x));
    return (int)parts.exponent - (parts.fraction < 0.0);
}

// Scales a number near 1, so that only the last step can round.
double soft_ldexp(double x, int n) {
    if (x == 0.0 || !(fabs(x) < INFINITY)) return x;
    struct Split parts = split(fabs(x));
    return copysign(scaled(1.0 + parts.fraction, within(parts.exponent + n, -1100.0, 1100.0)), x);
}

// Neighbouring numbers of one sign have neighbouring bit patterns.
double soft_nextafter(double x, double y) {
    if (x != x || y != y) return x + y;
    if (x == y) return y;
    if (x == 0.0) return copysign(__longlong_as_double(1), y);
    return __longlong_as_double(__double_as_longlong(x) + ((x < y) == (x > 0.0) ? 1 : -1));
}

// Goes three quarters of the way to the next float, and lets narrowing round the rest.
float soft_nextafterf(float x, float y) {
    if (x != x || y != y) return x + y;
    if (x == y) return y;
    double from = within(x, -0x1p128, 0x1p128);
    double beside = fabs(soft_nextafter(from, y));
    double gap = beside < 0x1p-126 ? 0x1p-149 : leading(beside, 1) * 0x1p-23;
    return (float)(from + (x < y ? 0.75 : -0.75) * gap);
}

// The 53 bits of a finite magnitude as a whole number, and the exponent that goes with them.
static int biased_exponent(double size) {
    int field = (int)(__double_as_longlong(size) >> 52);
    return field == 0 ? 1 : field;
}

static unsigned long long significand_of(double size) {
    return __double_as_longlong(size) - ((long long)(biased_exponent(size) - 1) << 52);
}

// Long division of the significands, 11 bits at a time. It is exact.
double soft_fmod(double x, double y) {
    double a = fabs(x), b = fabs(y);
    if (!(a < INFINITY) || !(b > 0.0)) return NAN;
    if (a < b) return x;
    unsigned long long rest = significand_of(a), divisor = significand_of(b);
    int places = biased_exponent(a) - biased_exponent(b);
    do {
        int step = places < 11 ? places : 11;
        rest = (rest << step) % divisor;
        places -= step;
    } while (places > 0);
    return copysign(scaled((double)(long long)rest, biased_exponent(b) - 1075.0), x);
}

// The remainder by 2y shows whether the quotient is odd, which settles a tie.
double soft_remainder(double x, double y) {
    double b = fabs(y), rest = fabs(soft_fmod(x, 2.0 * b));
    int is_odd = rest >= b;
    if (is_odd) rest -= b;
    if (2.0 * rest > b || (2.0 * rest == b && is_odd)) rest -= b;
    return copysign(1.0, x) * rest;
}

// Scaled by a power of two, so that the squares neither overflow nor vanish.
double soft_hypot(double x, double y) {
    double a = fabs(x), b = fabs(y), larger = a > b ? a : b;
    double scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1.0;
    double result = sqrt((a * scale) * (a * scale) + (b * scale) * (b * scale)) / scale;
    return ((a == INFINITY) | (b == INFINITY)) ? INFINITY : result;
}

// A guess of 26 bits, whose square is exact, then a step of Halley's method.
double soft_cbrt(double x) {
    double a = fabs(x);
    if (a == 0.0 || !(a < INFINITY)) return x;
    double guess = leading(soft_exp2(soft_log2(a) * 0.3333333333333333), 26);
    double quotient = a / (guess * guess);
    return copysign(guess + guess * ((quotient - guess) / (2.0 * guess + quotient)), x);
}

// Taylor's series, for |x| up to 1.
static double erf_series(double x) {
    double z = x * x, sum = 0.0;
    for (double n = z < 0.25 ? 12.0 : 18.0; n > 0.0; n -= 1.0) {
        sum = (1.0 + sum) * (-z * (2.0 * n - 1.0) / (n * (2.0 * n + 1.0)));
    }
    return x + x * (0.1283791670955126 + M_2_SQRTPI * sum);
}

// For x from 1/2: erfc x is (x / pi) e^(-x^2) times the integral of e^(-t^2) / (t^2 + x^2) over all
// t. The trapezium rule with steps of 1/2 finds that to 17 digits, but for a term from the poles.
static double erfc_integral(double x) {
    x = within(x, 0.0, 28.0);
    double z = x * x, sum = 0.0;
    sum += 2.3195228302435696e-16 / (z + 36.0) + 7.287724095819692e-14 / (z + 30.25);
    sum += 1.3887943864964021e-11 / (z + 25.0) + 1.6052280551856116e-09 / (z + 20.25);
    sum += 1.1253517471925912e-07 / (z + 16.0) + 4.785117392129009e-06 / (z + 12.25);
    sum += 0.00012340980408667956 / (z + 9.0) + 0.0019304541362277093 / (z + 6.25);
    sum += 0.01831563888873418 / (z + 4.0) + 0.10539922456186433 / (z + 2.25);
    sum += 0.36787944117144233 / (z + 1.0) + 0.7788007830714049 / (z + 0.25);
    double x_high = leading(x, 26);
    double bell = exp_of_wide(-x_high * x_high, (x_high - x) * (x_high + x));
    double poles = x < 2.0 * M_PI ? 2.0 / (soft_exp(4.0 * M_PI * x) - 1.0) : 0.0;
    return (sum + 0.5 / z) * x * M_1_PI * bell - poles;
}

double soft_erf(double x) {
    if (fabs(x) < 1.0) return erf_series(x);
    return copysign(1.0 - erfc_integral(fabs(x)), x);
}

double soft_erfc(double x) {
    if (fabs(x) < 0.5) return 1.0 - erf_series(x);
    double tail = erfc_integral(fabs(x));
    return x < 0.0 ? 2.0 - tail : tail;
}

// ln gamma(2 + t) for |t| up to 1/2, by Taylor's series. The first coefficient is 1 less Euler's
// constant, and that of (-t)^k is (zeta(k) - 1) / k.
static double lgamma_near_two(double t) {
    double sum = 5.731367241678862e-10;
    sum = 2.4836745438024785e-09 - t * (1.1921401405860912e-09 - t * sum);
    sum = 1.0838659214896955e-08 - t * (5.183475041970047e-09 - t * sum);
    sum = 4.7698101693639804e-08 - t * (2.2711094608943164e-08 - t * sum);
    sum = 2.1207184805554665e-07 - t * (1.0043224823968099e-07 - t * sum);
    sum = 9.55141213040742e-07 - t * (4.492469198764566e-07 - t * sum);
    sum = 4.374866789907488e-06 - t * (2.039215753801366e-06 - t * sum);
    sum = 2.050721277567069e-05 - t * (9.439488275268397e-06 - t * sum);
    sum = 9.945751278180853e-05 - t * (4.492623673813314e-05 - t * sum);
    sum = 0.0005096695247430425 - t * (0.00022315475845357939 - t * sum);
    sum = 0.0028905103307415234 - t * (0.001192753911703261 - t * sum);
    sum = 0.020580808427784546 - t * (0.007385551028673986 - t * sum);
    sum = 0.3224670334241132 - t * (0.0673523010531981 - t * sum);
    return t * (0.42278433509846713 + t * sum);
}

// gamma(x + 1) = x gamma(x) leads there from near 2. Each step rounds, so the error can reach 20
// units in the last place by 170. Factorials up to 22! are exact.
double soft_tgamma(double x) {
    double n = rint(x), t = x - n;
    if (x == 0.0) return 1.0 / x;
    if (x > 172.0) return INFINITY;
    if (x != x || (x < 0.0 && x == n)) return NAN;
    if (x < -190.0) return floor(0.5 * x) == 0.5 * floor(x) ? 0.0 : -0.0;
    double result = soft_exp(lgamma_near_two(t));
    for (double k = 2.0; k < n; k += 1.0) result *= k + t;
    for (double k = 1.0; k >= n; k -= 1.0) result /= k + t;
    return result;
}

// Near the zeros that it has below -2, the error is small beside 1, but not beside the result.
double soft_lgamma(double x) {
    double n = rint(x), t = x - n, a = fabs(x);
    if (x != x) return x;
    if (a == INFINITY || (x <= 0.0 && t == 0.0)) return INFINITY;
    if (a < 15.0) {
        double product = 1.0;
        for (double k = 2.0; k < n; k += 1.0) product *= k + t;
        for (double k = n; k < 2.0; k += 1.0) product *= k + t;
        return (lgamma_near_two(t) + (n < 2.0 ? -1.0 : 1.0) * soft_log(fabs(product))) + 0.0;
    }
    // Stirling's series, and for a negative x, gamma(x) gamma(-x) = -pi / (x sin(pi x)).
    double w = 1.0 / (a * a);
    double series = 1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)));
    double result = (a - 0.5) * (soft_log(a) - 1.0) + (0.4189385332046727 + series / a);
    if (x > 0.0) return result;
    double sine = fabs(t) < 0.25 ? sine_series(M_PI * t) : cosine_series(M_PI * (0.5 - fabs(t)));
    return -soft_log(fabs(a * sine) * M_1_PI) - result;
}
