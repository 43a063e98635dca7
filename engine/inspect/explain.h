#pragma once

#include "engine/inspect/derivation.h"

namespace convscope {

/// A small table of numbers, row by row.
struct Grid {
    int rows = 0;
    int columns = 0;
    std::vector<double> values;

    double at(int row, int column) const { return values[static_cast<size_t>(row) * columns + column]; }
};

/// The arithmetic behind one value, redone in f64.
struct Explanation {
    /// One channel of a convolution, a stretch of a dot product, or the values that any other step reads.
    struct Part {
        QString title;
        Grid inputs;
        /// Both are empty where nothing is multiplied.
        Grid weights;
        Grid products;
        std::vector<bool> padded;
        double sum = 0;
    };
    /// A line of the calculation that follows the parts.
    struct Line {
        QString label;
        double result;
        std::optional<Activation> activation;
    };

    std::vector<Part> parts;
    /// Never empty. The last line's result is the value.
    std::vector<Line> lines;
};

/// `index` counts through the result.
Explanation explain(const Derivation& derivation, int64_t index);

/// A product or convolution as left × right = result, cut down to a window around one output.
struct ProductWindow {
    /// Of the whole product.
    int64_t rows, depth, columns;
    int64_t firstRow, firstColumn;
    /// The output's place in the window.
    int row, column;
    /// The index in the result of the window's first value.
    int64_t firstIndex;
    Grid left, right, result;
    /// Over the whole depth, for the output.
    double sum;
};

/// Nothing unless the core is a convolution or a matmul. Builds only what the window shows.
std::optional<ProductWindow> productWindow(const Derivation& derivation, int64_t index, int mostRows,
                                           int mostDepth, int mostColumns);

} // namespace convscope
