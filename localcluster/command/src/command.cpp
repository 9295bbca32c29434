#include <teacup/command.hpp>
#include <teacup/teacup.hpp>
#include <teacup/text.hpp>

#include "arguments.hpp"
#include "inputs.hpp"

namespace teacup::flux {
namespace {

constexpr const char* kUsage =
    R"(teacup run FILE.yaml       Runs a topology in Flux's YAML, here or with --submit on Apache Storm
teacup explore FILE.yaml   Tests it under many schedules and faults, with no expected values
teacup groupings KEYS      Predicts what each grouping gives a bolt on your keys, and recommends one
teacup state ...           Shows, backs up and edits the stored state of a job
teacup classes             Lists the classes that a file may name
teacup --version           Prints Teacup's version
Each takes --help.
)";
constexpr const char* kAboutRun = R"(teacup run FILE.yaml: runs a topology in Flux's YAML.
  -f,--filter FILE     Java properties, for ${name}
  -i,--input [SPOUT[/STREAM]=]FILE
                       What a spout emits: lines, JSON Lines or CSV, by the file's name
  --resources FOLDER   Where children start; by default, where their scripts are)";

void printOverloads(const std::string& callee, const std::vector<detail::Overload>& overloads) {
  for (const detail::Overload& overload : overloads) {
    std::cout << "  " << callee << '(' << text::join(overload.parameters, ", ") << ")\n";
  }
}

int listClasses(const Registry& registry) {
  for (const auto& [name, info] : registry.classes()) {
    std::cout << name << '\n';
    for (const auto& [factory, overloads] : info->factories) {
      printOverloads(factory.empty() ? "new" : "static " + factory, overloads);
    }
    for (const auto& [method, overloads] : info->methods) printOverloads(method, overloads);
  }
  return 0;
}

// A worker of Storm's starts the program without arguments, and teacup::run then gives the body those of the
// submission.
int runFile(int argc, const char* const* argv, const Registry& registry) {
  std::optional<int> code;
  const auto body = [&](const std::vector<std::string>& args) {
    if (args.empty() || args[0] != "run") {
      if (!args.empty()) std::cerr << "teacup: there is no command " << text::quote(args[0]) << '\n';
      std::cerr << kUsage;
      code = 2;
      return;
    }
    try {
      const RunArguments arguments = parseRun({args.begin() + 1, args.end()});
      Topology loaded = loadWithInputs(arguments.file, registry, arguments.options, arguments.inputs);
      // A child's log is often all that it puts out, and Storm shows it.
      const bool hasConfigFile =
          std::any_of(argv, argv + argc, [](std::string_view word) { return word.starts_with("--config"); });
      if (!hasConfigFile && !loaded.topology.conf.contains(keys::kLogLevel)) {
        loaded.topology.conf.put(keys::kLogLevel, "info");
      }
      StormSubmitter::submitTopology(loaded.name, {}, loaded.topology);
    } catch (const Exit& exit) {
      code = exit.code;
    }
  };
  const int codeOfRun = run(argc, argv, body, kAboutRun);
  return code.value_or(codeOfRun);
}

}  // namespace

int command(int argc, const char* const* argv, const Registry& registry) {
  const std::string verb = argc > 1 ? argv[1] : "";
  const std::vector<std::string> arguments(argv + std::min(argc, 2), argv + argc);
  try {
    if (verb == "explore") return explore(parseExplore(arguments), registry);
    if (verb == "groupings") return compareGroupings(parseGroupings(arguments));
    if (verb == "state") return maintainState(parseState(arguments));
    if (verb == "classes") return listClasses(registry);
    if (verb != "--help" && verb != "-h" && verb != "help") return runFile(argc, argv, registry);
    std::cout << kUsage;
    return 0;
  } catch (const Exit& exit) {
    return exit.code;
  } catch (const std::exception& error) {
    std::cerr << "teacup: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace teacup::flux
