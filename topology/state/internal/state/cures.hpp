#pragma once

#include <string>
#include <vector>

namespace teacup {

/// Returns how to do one of the things in <teacup/state/maintenance.hpp>, for the end of a message. That is a
/// command of `teacup state` if the state has an address, and otherwise the name of a function.
std::string cureFor(const std::string& address, const std::string& verb,
                    const std::vector<std::string>& arguments = {});

}  // namespace teacup
