#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct point { int x, y; };
typedef struct node node;
struct node { int value; struct node *next; };
typedef struct { struct point corners[2]; char name[8]; double weight; } Box;
typedef enum { RED, GREEN = 4, BLUE } Colour;
enum side { LEFT, RIGHT };
union bits { float real; uint32_t whole; };
_Static_assert(sizeof(Box) == 32, "padded");

static inline int area(const struct point *point) { return point->x * point->y; }

static int total(const int values[], size_t count) {
    register int sum = 0;
    for (size_t i = 0; i < count; ++i) sum += values[i];
    return sum;
}

void check(void) {
    struct point point = {.y = 3, .x = 2};
    struct point other = point;
    assert(area(&other) == 6 && area(&(struct point){4, 5}) == 20);
    assert((struct point){.y = 7}.y == 7 && total((int[]){1, 2, 3}, 3) == 6);

    Box box = {.weight = 0.5, .corners[1].x = 8, 9, "box", .corners[0] = {1, 2}};
    assert(box.corners[1].y == 9 && box.corners[0].y == 2 && box.name[2] == 'x');
    assert(box.weight == 0.5 && offsetof(Box, weight) == 24);
    int sparse[] = {1, [BLUE] = point.x, 7, [2] = 3};
    assert(sizeof sparse == 7 * sizeof(int) && total(sparse, 7) == 13 && sparse[6] == 7);
    int grid[2][3] = {[1] = {[2] = 5}, [0][1] = 4};
    assert(grid[1][2] == 5 && grid[0][1] == 4 && grid[1][0] == 0);

    node last = {2, NULL}, first = {.next = &last, .value = 1};
    int length = 0;
    for (struct node *at = &first; at; at = at->next) length += at->value;
    assert(length == 3);

    Colour colour = 4;
    colour++;
    enum side side = colour == BLUE;
    assert(side == RIGHT);
    union bits bits = {.whole = 0x3f800000};
    _Bool is_one = bits.real == 1.0f;
    bool is_set = 256;
    assert(is_one && is_set == true);

    void *any = &point;
    struct point *back = any;
    assert(back->y == 3);
}
