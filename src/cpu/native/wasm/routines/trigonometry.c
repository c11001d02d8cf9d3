// Circular functions and their inverses. sin, cos and tan are accurate up to 1e50, which is beyond
// every float. Past that they give the value at some other angle.

// An angle as a whole number of quarter turns, and the rest, which is at most pi / 4 either way.
struct Angle { double quarters; double rest; };

// x less its nearest multiple of 4, which is exact.
static double without_turns(double x) { return x - 4.0 * rint(0.25 * x); }

// Multiplies x by 2 / pi, 25 bits at a time. Each product is exact, and sheds its whole turns.
static struct Angle reduce_large(double x) {
    unsigned long long a = 0xa2f9836e4e441529ULL, b = 0xfc2757d1f534ddc0ULL;
    unsigned long long c = 0xdb6295993c439041ULL, d = 0xfe5163abdebbc561ULL;
    double x_high = leading(x, 26), x_low = x - x_high, weight = 1.0, sum = 0.0, lost = 0.0;
    for (int step = 0; step < 10; step++) {
        weight *= 0x1p-25;
        double piece = (double)(int)(a >> 39) * weight;
        a = a << 25 | b >> 39;
        b = b << 25 | c >> 39;
        c = c << 25 | d >> 39;
        d = d << 25;
        struct Wide first = wide_sum(sum, without_turns(x_high * piece));
        struct Wide second = wide_sum(first.high, without_turns(x_low * piece));
        sum = second.high;
        lost += first.low + second.low;
    }
    struct Angle angle;
    angle.quarters = rint(sum);
    angle.rest = ((sum - angle.quarters) + lost) * M_PI_2;
    return angle;
}

// Subtracts multiples of pi / 2 in three parts. The first two have 33 bits, for exact products.
static struct Angle reduce(double x) {
    if (fabs(x) > 0x1p20) return reduce_large(x);
    double n = rint(x * M_2_PI);
    struct Angle angle;
    angle.quarters = n;
    angle.rest = ((x - n * 1.5707963267341256) - n * 6.077100506303966e-11)
        - n * 2.0222662487959506e-21;
    return angle;
}

// Adding 1.5 * 2^52 leaves a whole number in the lowest bits.
static int quadrant(double quarters) {
    return (int)(__double_as_longlong(quarters + 0x1.8p52) & 3);
}

// Taylor's series, for |r| up to pi / 4.
static double sine_series(double r) {
    double z = r * r, z2 = z * z;
    double a = (-0.16666666666666666 + z * 0.008333333333333333)
        + z2 * (-0.0001984126984126984 + z * 2.7557319223985893e-06);
    double b = (-2.505210838544172e-08 + z * 1.6059043836821613e-10)
        + z2 * (-7.647163731819816e-13 + z * 2.8114572543455206e-15);
    return r + r * z * (a + z2 * z2 * b);
}

static double cosine_series(double r) {
    double z = r * r, z2 = z * z;
    double a = (-0.5 + z * 0.041666666666666664)
        + z2 * (-0.001388888888888889 + z * 2.48015873015873e-05);
    double b = (-2.755731922398589e-07 + z * 2.08767569878681e-09)
        + z2 * (-1.1470745597729725e-11 + z * 4.779477332387385e-14);
    return 1.0 + z * (a + z2 * z2 * b);
}

// Both series are summed, since that costs less than a branch that cannot be predicted.
static double sine_in(int quarter, double rest) {
    double sine = sine_series(rest), cosine = cosine_series(rest);
    return ((quarter & 1) ? cosine : sine) * (double)(1 - (quarter & 2));
}

double soft_sin(double x) {
    struct Angle angle = reduce(x);
    double result = sine_in(quadrant(angle.quarters), angle.rest);
    return x == 0.0 ? x : result;
}

double soft_cos(double x) {
    struct Angle angle = reduce(x);
    return sine_in(quadrant(angle.quarters) + 1, angle.rest);
}

double soft_tan(double x) {
    struct Angle angle = reduce(x);
    double sine = sine_series(angle.rest), cosine = cosine_series(angle.rest);
    int is_odd = quadrant(angle.quarters) & 1;
    double result = (is_odd ? -cosine : sine) / (is_odd ? sine : cosine);
    return x == 0.0 ? x : result;
}

// For q from 0 to 1: atan q = atan c + atan((q - c) / (1 + qc)), with c the nearest of four points.
static double atan_to_one(double q) {
    double c = q < 0.17 ? 0.0 : q < 0.47 ? 0.3125 : q < 0.8 ? 0.625 : 1.0;
    double known = q < 0.17 ? 0.0
        : q < 0.47 ? 0.3028848683749714 : q < 0.8 ? 0.5585993153435624 : M_PI_4;
    double t = (q - c) / (1.0 + q * c), z = t * t;
    return known + (t - t * z * (0.3333333333333333 - z * odd_reciprocals(-z)));
}

// The angle in the first eighth of the circle, mirrored into its own.
double soft_atan2(double y, double x) {
    double up = fabs(y), along = fabs(x);
    int is_steep = up > along;
    double ratio = (is_steep ? along : up) / (is_steep ? up : along);
    // Two zeros or two infinities have no quotient.
    double angle = atan_to_one(up != along ? ratio : up == 0.0 ? 0.0 : 1.0);
    angle = is_steep ? M_PI_2 - angle : angle;
    return copysign(__double_as_longlong(x) < 0 ? M_PI - angle : angle, y);
}

double soft_atan(double x) { return soft_atan2(x, 1.0); }

double soft_asin(double x) { return soft_atan2(x, sqrt((1.0 - x) * (1.0 + x))); }

double soft_acos(double x) { return soft_atan2(sqrt((1.0 - x) * (1.0 + x)), x); }
