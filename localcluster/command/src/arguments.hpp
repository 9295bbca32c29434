#pragma once

#include <teacup/flux.hpp>

namespace teacup::flux {

struct RunArguments {
  std::string file;
  Options options = {};
};

struct ExploreArguments : RunArguments {
  std::vector<std::string> inputs = {}, comparisons = {}, settings = {};
  std::optional<int> schedules = {};
  std::uint64_t seed = 0;
  bool withoutFaults = false;
  double runOnSeconds = 0;
  std::string replay = {};
};

struct GroupingsArguments {
  std::string file, column = {};
  int tasks = 4;
};

/// After --help or a mistake, which has been printed.
struct Exit {
  int code;
};

// Each takes what follows the verb, and throws Exit.
RunArguments parseRun(std::vector<std::string> arguments);
ExploreArguments parseExplore(std::vector<std::string> arguments);
GroupingsArguments parseGroupings(std::vector<std::string> arguments);

// Each returns the exit code.
int explore(const ExploreArguments& arguments, const Registry& registry);
int compareGroupings(const GroupingsArguments& arguments);

}  // namespace teacup::flux
