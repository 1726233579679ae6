/* The yardstick of scripts/compare.py: textbook bitmask backtracking, for sizes up to 31.
 *     baseline INPUT OUTPUT    the first completion of each line, which it trusts
 *     baseline SIZE            the number of solutions */
#include <stdio.h>
#include <stdlib.h>

static int size, stop_at_first, chosen[32];
static unsigned long long allowed[32];

static unsigned long long search(int column, unsigned long long rows, unsigned long long rising,
                                 unsigned long long falling) {
    if (column == size) return 1;
    unsigned long long found = 0, open = allowed[column] & ~(rows | rising | falling);
    for (; open && !(found && stop_at_first); open &= open - 1) {
        unsigned long long queen = open & -open;
        chosen[column] = __builtin_ctzll(queen) + 1;
        found += search(column + 1, rows | queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    return found;
}

static void clear(void) {
    for (int column = 0; column < size; column++) allowed[column] = (1ull << size) - 1;
}

static int give(int column, int row) {
    unsigned long long queen = 1ull << row;
    int alive = 1;
    for (int other = 0; other < size; other++) {
        int distance = abs(other - column);
        allowed[other] &= distance ? ~(queen | queen << distance | queen >> distance) : queen;
        alive &= allowed[other] != 0;
    }
    return alive;
}

/* The lower half of the first column, doubled, and the middle row if there is one. */
static unsigned long long count(void) {
    clear();
    allowed[0] = (1ull << size / 2) - 1;
    unsigned long long half = search(0, 0, 0, 0);
    allowed[0] = (unsigned long long)(size % 2) << size / 2;
    return 2 * half + search(0, 0, 0, 0);
}

int main(int argc, char **argv) {
    if (argc == 2) {
        size = atoi(argv[1]);
        return printf("%llu\n", count()) < 0;
    }
    FILE *input = argc == 3 ? fopen(argv[1], "r") : NULL, *output = input ? fopen(argv[2], "w") : NULL;
    if (!output) return 2;
    stop_at_first = 1;
    char line[1024], *rest;
    while (fgets(line, sizeof line, input)) {
        size = strtol(line, &rest, 10);
        clear();
        int alive = 1, column;
        while ((column = strtol(rest, &rest, 10))) alive &= give(column - 1, strtol(rest, &rest, 10) - 1);
        if (!alive || !search(0, 0, 0, 0)) {
            fputs("No Solution\n", output);
            continue;
        }
        for (column = 1; column <= size; column++)
            fprintf(output, column < size ? "%d %d " : "%d %d\n", column, chosen[column - 1]);
    }
    return fclose(output) != 0;
}
