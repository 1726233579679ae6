// A student's program. -DMISTAKE='"name"' gives it one typical mistake.
#include <fstream>
#include <map>
#include <sstream>
#include <string>

const std::string mistake = MISTAKE;
using Queens = std::multimap<int, int>;

bool attacked(const Queens &queens, int column, int row, bool diagonals = true) {
    for (auto [c, r] : queens)
        if (c == column || r == row || (diagonals && abs(c - column) == abs(r - row))) return true;
    return false;
}

bool fill(Queens &queens, int n, int column) {
    if (column > n) return true;
    if (queens.count(column)) return fill(queens, n, column + 1);
    for (int row = 1; row <= n; row++) {
        if (attacked(queens, column, row)) continue;
        auto placed = queens.emplace(column, row);
        if (fill(queens, n, column + 1)) return true;
        queens.erase(placed);
    }
    return false;
}

int main(int, char **argv) {
    std::ifstream in(argv[1]);
    std::ofstream out(argv[2]);
    for (std::string line; getline(in, line);) {
        std::istringstream numbers(line);
        Queens queens;
        int n, column, row;
        bool fine = bool(numbers >> n);
        while (numbers >> column >> row && !(mistake == "one-given" && queens.size())) {
            if (mistake == "swapped") std::swap(column, row);
            fine &= mistake == "trusting" || !attacked(queens, column, row, mistake != "trusts-diagonals");
            queens.emplace(column, row);
        }
        if (fine && fill(queens, n, 1))
            for (auto [c, r] : queens) out << c << ' ' << r << ' ';
        else
            out << "No Solution";
        out << '\n';
    }
}
