//! buffer a = random:4096
//! arg n = 4096

float total(const float *a, int n) {
    float sum = 0.0f;
    for (int i = 0; i < n; i++) {
        sum += a[i];
    }
    return sum;
}
