// No other file of the library includes CLI11, which is slow to compile.
#include "launcher/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <charconv>
#include <iostream>

namespace teacup {
namespace {

template <class Number>
Number parseNumber(const std::string& flag, const std::string& written, Number least, Number most) {
  Number number{};
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (error == std::errc() && end == written.data() + written.size() && number >= least && number <= most) {
    return number;
  }
  std::ostringstream message;
  message << "needs a number from " << least << " to " << most << ", not \"" << written << '"';
  throw CLI::ValidationError(flag, message.str());
}

class CommandLineParser {
 public:
  CommandLineParser(const std::string& program, const std::string& about) : app_(about, program) {
    app_.allow_extras();
    app_.set_version_flag("--version", "Teacup " TEACUP_VERSION, "Print Teacup's version and exit");
    group_ = "Running";
    option("-c", "KEY=VALUE", "Set a config key; the value is JSON if it parses, else a string",
           [this](const std::string& setting) { line_.settings.push_back(setting); })
        ->trigger_on_parse();
    path("--config", "Read settings from storm.yaml or a JSON file", line_.configFile);
    number("--for", "SECONDS", "Drain and stop after this long, on the cluster's clock", line_.seconds, 0.0, 1e9);
    number("--seed", "N", "Run in the simulator", line_.seed, std::uint64_t{0}, UINT64_MAX);
    number("--steps", "N", "The simulator's step limit", line_.steps, std::uint64_t{1}, UINT64_MAX);
    path("--replay", "Repeat a simulated run from a replay file", line_.replayFile);
    group_ = "Looking";
    flag("--validate", "Check the topologies, and run nothing", line_.validate);
    flag("--print-config", "Show each setting and its layer, and run nothing", line_.printConfig);
    flag("--predict", "Measure the topologies briefly, and predict how they would run on a cluster", line_.predict);
    flag("--stats", "Print a table of the components at the end", line_.stats);
    path("--dot", "Write the graph for Graphviz", line_.dotFile);
    path("--trace", "Write the latest events for Perfetto", line_.traceFile);
    number("--ui", "PORT", "Serve the dashboard (0 picks a port); needs teacup::ui", line_.uiPort, 0, 65535);
    option("--ui-host", "ADDRESS", "Listen there, and demand a token unless it is loopback",
           [this](const std::string& host) { line_.uiHost = host; });
    addStormOptions();
  }

  CommandLine parse(std::vector<std::string> arguments) && {
    std::vector<std::string> afterDashes;
    if (const auto dashes = std::find(arguments.begin(), arguments.end(), "--"); dashes != arguments.end()) {
      afterDashes.assign(dashes, arguments.end());
      arguments.erase(dashes, arguments.end());
    }
    // The address is optional, and must not swallow the name of an input file.
    for (auto at = arguments.begin(); at != arguments.end(); ++at) {
      if (*at == "--submit" && (at + 1 == arguments.end() || !looksLikeAddress(at[1]))) {
        at = arguments.insert(at + 1, kFromConfig);
      }
    }
    std::reverse(arguments.begin(), arguments.end());
    try {
      app_.parse(arguments);
      line_.rest = app_.remaining();
      line_.rest.insert(line_.rest.end(), afterDashes.begin(), afterDashes.end());
      if (line_.verb != CommandLine::Verb::None && !line_.nimbus) line_.nimbus = "";
      const bool local = line_.seed || line_.seconds || line_.uiPort || line_.stats || !line_.replayFile.empty() ||
                         !line_.traceFile.empty();
      if (line_.nimbus && local) {
        throw CLI::ValidationError(
            "--seed, --replay, --for, --ui, --stats and --trace are for a local run, not for Apache Storm");
      }
      if (line_.predict && (local || line_.nimbus)) {
        throw CLI::ValidationError(
            "--predict goes with none of --seed, --replay, --for, --ui, --stats, --trace and --submit");
      }
    } catch (const CLI::CallForHelp&) {
      std::cout << app_.help();
      line_.exitCode = 0;
    } catch (const CLI::CallForVersion& version) {
      std::cout << version.what() << '\n';
      line_.exitCode = 0;
    } catch (const CLI::ParseError& error) {
      std::cerr << app_.get_name() << ": " << error.what() << '\n';
      line_.exitCode = 2;
    }
    return std::move(line_);
  }

 private:
  static constexpr const char* kFromConfig = "nimbus.seeds";

  static bool looksLikeAddress(const std::string& argument) {
    const std::size_t colon = argument.rfind(':');
    return colon != std::string::npos && argument[0] != '-' && argument.find('/') == std::string::npos;
  }

  CLI::Option* option(const std::string& name, const std::string& kind, const std::string& help,
                      const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(name, take, help)->type_name(kind)->group(group_);
  }
  void flag(const std::string& name, const std::string& help, bool& to) {
    app_.add_flag_callback(
            name, [&to] { to = true; }, help)
        ->group(group_);
  }
  void path(const std::string& name, const std::string& help, std::string& to) {
    option(name, "FILE", help, [&to](const std::string& given) { to = given; });
  }
  template <class To, class Number>
  void number(const std::string& name, const std::string& kind, const std::string& help, To& to, Number least,
              Number most) {
    option(name, kind, help,
           [=, &to](const std::string& written) { to = parseNumber(name, written, least, most); });
  }

  void setVerb(CommandLine::Verb verb, const std::string& topology) {
    if (line_.verb != CommandLine::Verb::None) {
      throw CLI::ValidationError(
          "give only one of --list, --info, --activate, --deactivate, --rebalance and --kill");
    }
    line_.verb = verb;
    line_.topology = topology;
  }

  void addStormOptions() {
    using Verb = CommandLine::Verb;
    group_ = "Apache Storm (needs teacup::storm)";
    option("--submit,--nimbus", "[HOST:PORT]", "Use that Nimbus, or the config's nimbus.seeds",
           [this](const std::string& address) { line_.nimbus = address == kFromConfig ? "" : address; });
    app_.add_flag_callback(
            "--list", [this] { setVerb(Verb::List, ""); }, "List its topologies")
        ->group(group_);
    for (const auto& [name, verb, help] : {std::tuple{"--info", Verb::Info, "Show a topology's counts"},
                                           std::tuple{"--activate", Verb::Activate, "Start its spouts"},
                                           std::tuple{"--deactivate", Verb::Deactivate, "Stop its spouts"},
                                           std::tuple{"--rebalance", Verb::Rebalance, "Spread it anew"},
                                           std::tuple{"--kill", Verb::Kill, "Kill it"}}) {
      option(name, "NAME", help, [this, chosen = verb](const std::string& topology) { setVerb(chosen, topology); });
    }
    number("--wait-secs", "N", "How long --kill and --rebalance wait first", line_.rebalance.wait_secs, 0,
           INT32_MAX);
    number("--num-workers", "N", "For --rebalance", line_.rebalance.num_workers, 1, INT32_MAX);
    option("--num-executors", "COMPONENT=N", "For --rebalance", [this](const std::string& written) {
      const std::size_t equals = written.rfind('=');
      if (equals == std::string::npos) throw CLI::ValidationError("--num-executors", "needs COMPONENT=N");
      line_.rebalance.num_executors[written.substr(0, equals)] =
          parseNumber("--num-executors", written.substr(equals + 1), 1, INT32_MAX);
    })->trigger_on_parse();
  }

  CLI::App app_;
  CommandLine line_;
  std::string group_;
};

}  // namespace

CommandLine parseCommandLine(const std::string& program, std::vector<std::string> arguments,
                             const std::string& about) {
  return CommandLineParser(program, about).parse(std::move(arguments));
}

}  // namespace teacup
