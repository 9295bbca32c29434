#include "prediction/figures.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace teacup::figures {

std::string withDecimals(double number, int decimals) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(decimals) << number;
  return out.str();
}

std::string rounded(double number) {
  if (number >= 999'500) return rounded(number / 1e6) + " million";
  if (number < 999.5) {
    std::ostringstream out;
    out << std::setprecision(3) << number;
    return out.str();
  }
  const double step = std::pow(10, std::floor(std::log10(number)) - 2);
  std::string digits = withDecimals(std::round(number / step) * step, 0);
  return digits.insert(digits.size() - 3, ",");
}

std::string time(prediction::Seconds length) {
  const double seconds = length.count();
  if (seconds == 0) return "0";
  if (seconds < 999.5e-9) return rounded(seconds * 1e9) + " ns";
  if (seconds < 999.5e-6) return rounded(seconds * 1e6) + " µs";
  if (seconds < 999.5e-3) return rounded(seconds * 1e3) + " ms";
  return rounded(seconds) + " s";
}

std::string percent(double fraction) { return withDecimals(100 * fraction, 0) + "%"; }

}  // namespace teacup::figures
