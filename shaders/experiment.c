// Two ways to total the columns of a table that has `size` rows of `width` numbers.

// Down one column, and then down the next.
void by_column(const float *a, float *out, int size, int width) {
    for (int column = 0; column < width; column++) {
        for (int row = 0; row < size; row++) {
            out[column] += a[row * width + column];
        }
    }
}

// Along each row, which is the order that the numbers lie in memory.
void by_row(const float *a, float *out, int size, int width) {
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < width; column++) {
            out[column] += a[row * width + column];
        }
    }
}
