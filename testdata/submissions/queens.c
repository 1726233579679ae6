/* A student's program. -DMISTAKE='"name"' gives it one typical mistake. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS(name) (strcmp(MISTAKE, name) == 0)

static int n, rows[12];

static int safe(int column, int row) {
    for (int other = 1; other <= (IS("looks-left") ? column : n); other++) {
        if (other == column || !rows[other]) continue;
        if (rows[other] == row || rows[other] - row == other - column) return 0;
        if (rows[other] - row == column - other && !IS("one-diagonal")) return 0;
    }
    return 1;
}

static int fill(int column) {
    if (column > n) return 1;
    if (rows[column]) return fill(column + 1);
    for (int row = 1; row <= n - IS("short-loop"); row++) {
        rows[column] = row;
        if (safe(column, row) && fill(column + 1)) return 1;
    }
    rows[column] = 0;
    return 0;
}

int main(int argc, char **argv) {
    FILE *in = IS("stdin") ? stdin : fopen(argv[1], "r"), *out = fopen(argv[argc - 1], "w");
    char line[256], *at;
    while (fgets(line, sizeof line, in)) {
        int fine = 1, column;
        if (!(n = strtol(line, &at, 10))) continue;
        memset(rows, 0, sizeof rows);
        while ((column = strtol(at, &at, 10))) {
            fine &= !rows[column] || IS("overwrites");
            rows[column] = strtol(at, &at, 10);
        }
        for (column = 1; column <= n; column++) fine &= !rows[column] || safe(column, rows[column]);
        if (fine && fill(1))
            for (column = 1; column <= n; column++) fprintf(out, "%d %d%c", column, rows[column], column < n ? ' ' : '\n');
        else
            fputs("No Solution\n", out);
    }
    return fclose(out) + IS("status");
}
