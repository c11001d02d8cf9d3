// A little of everything: a strided read, and a branch that is hard to guess.
void tour(const float *a, float *out) {
    for (int i = 0; i < 32; i++) {
        float x = a[i * 4];
        if (x > 0.5f) {
            out[i] = x;
        }
    }
}
