#pragma once

#include <functional>
#include <string>
#include <vector>

namespace teacup {

/// Builds topologies and gives them to StormSubmitter. It gets the arguments that teacup::run does not know.
using ProgramBody = std::function<void(const std::vector<std::string>& args)>;

/// Serves as the main() of a topology program: it parses the command line (docs/cluster.md), runs `body`, and then
/// runs its topologies until they complete. `about` opens the text of --help. Returns 0; 1 for an error or a failed
/// topology; 2 for a wrong command line; 130 after Ctrl-C.
int run(int argc, const char* const* argv, const ProgramBody& body, const std::string& about = "");

}  // namespace teacup
