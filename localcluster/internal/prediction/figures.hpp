#pragma once

#include <teacup/cluster/cost.hpp>

// How a prediction's reports write their numbers.
namespace teacup::figures {

std::string withDecimals(double number, int decimals);
/// Returns three digits or the whole number, as in "0.25", "79,400" or "21.7 million".
std::string rounded(double number);
/// Returns text such as "400 µs".
std::string time(prediction::Seconds length);
/// Returns text such as "85%".
std::string percent(double fraction);

}  // namespace teacup::figures
