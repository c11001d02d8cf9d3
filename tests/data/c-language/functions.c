#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 4
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static float matrix[N][N];
static const char *const names[] = {"zero", "one"};
int calls;
double sqrt(double);
static int later(int);

static int min(int a, int b) { return a < b ? a : b; }

static void fill(int n, float rows[][N], const float values[static restrict n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < N; j++)
            rows[i][j] = values[i] * j;
}

static int apply(int (*function)(int), int x) { return function(x); }

void check(void) {
    const float values[N] = {1, 2, 3, 4};
    fill(N, matrix, values);
    assert(matrix[3][2] == 8 && MAX(matrix[1][1], 1) == 2);
    assert(apply(later, 2) == 3 && later(0) == 2 && calls == 2);
    assert(min(2.5, 7) == 2);
    assert(sizeof sqrt(values[1]) == 8 && sqrt(values[1]) != sqrtf(values[1]));
    assert(abs(-3) == 3 && fabsf(-0.5f) == 0.5f && isnan(NAN) && pow(2, 3) == 8);

    char text[40];
    memset(text, 'a', sizeof text);
    memset(text + 1, 'b', 21);
    memcpy(text + 36, "end", 4);
    assert(strlen(text) == 39 && text[21] == 'b' && text[22] == 'a');
    assert(strcmp(text + 36, "end") == 0 && strcmp(names[calls - 1], names[0]) < 0);
    float copy[N][N];
    memcpy(copy, matrix, sizeof matrix - 4);
    assert(copy[3][2] == 8 && memcmp(copy, matrix, 60) == 0);
    int row[6] = {0, 1, 2, 3, 4, 5}, *end = row + 6;
    memmove(row + 1, row, 5 * sizeof *row);
    assert(end[-1] == 4 && row[1] == 0);
    memmove(row, row + 1, 5 * sizeof *row);
    assert(row[3] == 3 && row[4] == 4);
    puts(names[1]);
}

static int later(int x) { return x + ++calls; }
