// Times one call of ENTRY for each line of input. gcc.rs gives the macros.

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// The tutor's C has these built in.
#define min(x, y) ((y) < (x) ? (y) : (x))
#define max(x, y) ((x) < (y) ? (y) : (x))

#include "function.c"

struct array {
    void *start, *now;
    size_t bytes;
};

static void* restored(struct array array) { return memcpy(array.now, array.start, array.bytes); }
static void* as_it_is(struct array array) { return array.now; }

static struct array read_array(const char* name, size_t bytes) {
    struct array array = {malloc(bytes), aligned_alloc(4096, (bytes + 4095) / 4096 * 4096), bytes};
    if (fread(array.start, 1, bytes, fopen(name, "rb")) != bytes) abort();
    restored(array);
    return array;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(void) {
    // Through a volatile pointer, so that gcc knows the arguments no more than we do.
    __typeof__(ENTRY)* volatile function = ENTRY;
    ARRAYS
    while (getchar() != EOF) {
        VALUES
        double start = seconds();
        function(ARGUMENTS);
        printf("%.9f\n", seconds() - start);
        fflush(stdout);
    }
}
