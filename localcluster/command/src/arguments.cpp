#include "arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

namespace teacup::flux {
namespace {

void parse(CLI::App& app, std::vector<std::string> arguments) {
  app.set_version_flag("--version", "Teacup " TEACUP_VERSION, "Print Teacup's version and exit");
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    throw Exit{0};
  } catch (const CLI::CallForVersion& version) {
    std::cout << version.what() << '\n';
    throw Exit{0};
  } catch (const CLI::ParseError& error) {
    std::cerr << app.get_name() << ": " << error.what() << '\n';
    throw Exit{2};
  }
}

void addFluxOptions(CLI::App& app, RunArguments& to) {
  app.add_option("FILE", to.file, "A topology in Flux's YAML")->required();
  app.add_option("-f,--filter", to.options.filter, "Java properties, for ${name}")->type_name("FILE");
  app.add_option("--resources", to.options.resources, "Where children start; by default, where their scripts are")
      ->type_name("FOLDER");
  app.add_option("-i,--input", to.inputs, "What a spout emits: lines, JSON Lines or CSV, by the file's name")
      ->type_name("[SPOUT[/STREAM]=]FILE")
      ->allow_extra_args(false);
  app.add_flag("-e,--env-filter")->description("Flux's flag for ${ENV-NAME}, which always works here");
}

void addCost(CLI::App& app, const std::string& name, prediction::Cost& to, const std::string& help) {
  const auto read = [name, &to](const std::string& written) {
    try {
      to = prediction::Cost::parse(written);
    } catch (const UsageError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  app.add_option_function<std::string>(name, read, help)->type_name("TIME");
}

}  // namespace

RunArguments parseRun(std::vector<std::string> arguments) {
  RunArguments parsed;
  CLI::App app("", "teacup run");
  addFluxOptions(app, parsed);
  parse(app, std::move(arguments));
  return parsed;
}

ExploreArguments parseExplore(std::vector<std::string> arguments) {
  ExploreArguments parsed;
  CLI::App app(
      "Runs a topology under many schedules and faults, and compares each run's output with a plain run's.\n"
      "Its sinks write nothing.",
      "teacup explore");
  addFluxOptions(app, parsed);
  const auto repeated = [&](const char* name, const char* kind, std::vector<std::string>& to, const char* help) {
    app.add_option(name, to, help)->type_name(kind)->allow_extra_args(false);
  };
  repeated("--compare", "ID[/STREAM][=HOW]", parsed.comparisons,
           "Only this output, as a bag, set, list or last:KEY,KEY");
  repeated("-c", "KEY=VALUE", parsed.settings, "Set a config key");
  app.add_option("--schedules", parsed.schedules, "How many: by default 1000, or 100 with children")
      ->check(CLI::Range(2, INT32_MAX));
  app.add_option("--seed", parsed.seed, "That of the first");
  app.add_flag("--no-faults", parsed.withoutFaults, "No crashes, and no lost or doubled tuples");
  app.add_option("--run-on", parsed.runOnSeconds, "Go on after the input, for a job that emits on ticks")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e6));
  app.add_option("--replay", parsed.replay, "Repeat the run that a report has saved")->type_name("FILE");
  parse(app, std::move(arguments));
  return parsed;
}

GroupingsArguments parseGroupings(std::vector<std::string> arguments) {
  GroupingsArguments parsed;
  CLI::App app("Predicts what each grouping gives a bolt on your keys, and recommends one.", "teacup groupings");
  app.add_option("KEYS", parsed.file, "One key a line; - for standard input")->required();
  app.add_option("--column", parsed.column, "Take the keys from this column of CSV, or key of JSON Lines")
      ->type_name("NAME");
  testkit::GroupingScenario& scenario = parsed.scenario;
  const CLI::Range tasks(1, 4096);
  const CLI::Range positive(1, INT32_MAX);
  addCost(app, "--cost", scenario.cost,
          "The bolt's time for a tuple; by default 50us. It may also be exponential:MEAN, uniform:LEAST,MOST or "
          "lognormal:MEDIAN,99TH_PERCENTILE");
  app.add_option("--tasks", scenario.tasks, "The bolt's tasks; by default 4")->check(tasks);
  app.add_option("--senders", scenario.senders, "The tasks that send; by default 1")->check(CLI::Range(1, 1024));
  addCost(app, "--sender-cost", scenario.senderCost, "A sender's time for a tuple; by default 50ns");
  app.add_option("--pending", scenario.pending, "The most tuples that a sender has under way")->check(positive);
  app.add_option("--rate", scenario.rate, "Predict the latency at this many tuples a second")
      ->check(CLI::Range(1.0, 1e10));
  app.add_option("--cores", scenario.cores, "The cores that all share; by default each has its own")
      ->check(positive);
  app.add_option("--sweep", parsed.sweep, "Other numbers of tasks to try, as in 8,16,24")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(tasks);
  app.add_flag("--json", parsed.json, "Print one JSON object");
  app.add_option("--chart", parsed.chart, "Draw throughput and latency over tasks")->type_name("FILE.svg");
  parse(app, std::move(arguments));
  return parsed;
}

StateArguments parseState(std::vector<std::string> arguments) {
  StateArguments parsed;
  CLI::App app(
      "Shows, backs up and edits the stored state of a job. Only list, entries and backup work while it runs.",
      "teacup state");
  app.require_subcommand(1);
  const auto action = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("STATE", parsed.state, "The state's file, or redis://HOST:PORT/DATABASE?prefix=PREFIX")
        ->required();
    return command;
  };
  const auto component = [&](CLI::App* command) {
    return command->add_option("ID", parsed.component, "A component's id");
  };
  action("list", "List the components, with their sizes");
  component(action("entries", "Print the entries of one component or of all, as JSON Lines"));
  action("backup", "Copy the last checkpoint")->add_option("FILE", parsed.backup, "A new file")->required();
  action("restore", "Replace the state with a backup")->add_option("FILE", parsed.backup, "The backup")->required();
  CLI::App* rename = action("rename", "Give a component's state to another id");
  component(rename)->required();
  rename->add_option("NEW_ID", parsed.newId, "The id that the program now has")->required();
  component(action("drop", "Discard a component's state"))->required();
  action("reset", "Discard all state, so that the job starts afresh");
  component(
      action("accept", "Go on although a component's grouping or place has changed, or without ID the outputs"));
  parse(app, std::move(arguments));
  parsed.action = app.get_subcommands().front()->get_name();
  return parsed;
}

}  // namespace teacup::flux
