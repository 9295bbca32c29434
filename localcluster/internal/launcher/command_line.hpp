#pragma once

#include <teacup/cluster/options.hpp>

namespace teacup {

struct CommandLine {
  /// A verb is carried out on Apache Storm in place of running the body.
  enum class Verb { None, List, Info, Activate, Deactivate, Rebalance, Kill };

  std::vector<std::string> settings;
  std::string configFile;
  std::optional<std::uint64_t> seed;
  std::uint64_t steps = 50'000'000;
  std::string replayFile;
  std::optional<double> seconds;
  bool validate = false;
  bool printConfig = false;
  bool predict = false;
  bool stats = false;
  std::string dotFile;
  std::string traceFile;

  std::optional<int> uiPort;
  std::string uiHost = "127.0.0.1";

  /// An empty address stands for the config's nimbus.seeds.
  std::optional<std::string> nimbus;
  Verb verb = Verb::None;
  std::string topology;
  RebalanceOptions rebalance;

  /// The body gets these arguments.
  std::vector<std::string> rest;
  /// It is set when there is nothing more to do, as after --help or a mistake, which has been printed.
  std::optional<int> exitCode;
};

CommandLine parseCommandLine(const std::string& program, std::vector<std::string> arguments,
                             const std::string& about);

}  // namespace teacup
