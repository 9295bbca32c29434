#pragma once

#include <string_view>

namespace teacup {

/// Under this key, a sink's state has the handle of a transaction for as long as its commit is owed.
inline constexpr std::string_view kPrepared = "prepared";

}  // namespace teacup
