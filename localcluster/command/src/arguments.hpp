#pragma once

#include <teacup/flux.hpp>
#include <teacup/testkit/grouping_prediction.hpp>

namespace teacup::flux {

struct RunArguments {
  std::string file;
  Options options = {};
  std::vector<std::string> inputs = {};
};

struct ExploreArguments : RunArguments {
  std::vector<std::string> comparisons = {};
  std::vector<std::string> settings = {};
  std::optional<int> schedules = {};
  std::uint64_t seed = 0;
  bool withoutFaults = false;
  double runOnSeconds = 0;
  std::string replay = {};
};

struct GroupingsArguments {
  std::string file;
  std::string column = {};
  /// It has no keys yet.
  testkit::GroupingScenario scenario = {};
  std::vector<int> sweep = {};
  bool json = false;
  std::string chart = {};
};

struct StateArguments {
  std::string action;
  /// This is the path of an SQLite file, or the URL of a state in Redis.
  std::string state;
  std::string component = {};
  std::string newId = {};
  std::string backup = {};
};

/// It is thrown once the help, the version or a mistake in the arguments, has been printed.
struct Exit {
  int code;
};

// Each takes what follows the verb, and throws Exit.
RunArguments parseRun(std::vector<std::string> arguments);
ExploreArguments parseExplore(std::vector<std::string> arguments);
GroupingsArguments parseGroupings(std::vector<std::string> arguments);
StateArguments parseState(std::vector<std::string> arguments);

// Each returns the exit code.
int explore(const ExploreArguments& arguments, const Registry& registry);
int compareGroupings(const GroupingsArguments& arguments);
int maintainState(const StateArguments& arguments);

}  // namespace teacup::flux
