#pragma once

#include <array>
#include <limits>

/// Winograd's F(2, r): two neighbouring outputs of an r-tap filter from r + 1 multiplications, in place of
/// 2r.
///
/// The taps are taken as a polynomial's coefficients, and it is evaluated at r + 1 points. Each value is
/// multiplied by a mix of the r + 1 inputs. The first output is the sum of the products at the finite points.
/// The second is their sum weighted by the points' places, plus the product at infinity.
///
/// Only the point 0 reads the first input, and only the point at infinity reads the last. So neither output
/// takes anything from outside its own window.
namespace convscope::cpu::pairs {

/// Beyond this, rounding errors grow quickly.
constexpr int mostTaps = 7;
constexpr int atInfinity = 1;
/// A filter takes the first r + 1, so filters of different lengths can add their products up.
constexpr double places[mostTaps + 1] = {0, std::numeric_limits<double>::infinity(), 1, -1, 0.5, -2, -0.5, 2};

using Factors = std::array<double, mostTaps + 1>;

/// The coefficients of the polynomial that is zero at every other finite point. The highest is 1.
constexpr Factors inputFactors(int taps, int point) {
    Factors factors{1};
    for (int other = 0; other <= taps; ++other) {
        if (other == point || other == atInfinity) continue;
        for (int power = taps; power >= 0; --power)
            factors[power] = (power > 0 ? factors[power - 1] : 0) - places[other] * factors[power];
    }
    return factors;
}

/// The powers of the point's place, over that polynomial's value there.
constexpr Factors tapFactors(int taps, int point) {
    Factors factors{};
    if (point == atInfinity) {
        factors[taps - 1] = 1;
        return factors;
    }
    factors[0] = 1;
    for (int other = 0; other <= taps; ++other) {
        if (other != point && other != atInfinity) factors[0] /= places[point] - places[other];
    }
    for (int tap = 1; tap < taps; ++tap) factors[tap] = factors[tap - 1] * places[point];
    return factors;
}

} // namespace convscope::cpu::pairs
