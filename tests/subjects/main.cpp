// subject SCENARIO [ARGUMENTS]: topology programs for the tests that need a process of their own.
#include "tests/subjects/scenarios.hpp"

int main(int argc, char** argv) {
  return teacup::run(argc, argv, [](const subject::Arguments& args) {
    subject::Scenarios scenarios = subject::localScenarios();
    scenarios.merge(subject::crashScenarios());
    scenarios.merge(subject::dashboardScenarios());
    scenarios.merge(subject::stormScenarios());
    scenarios.merge(subject::operatorScenarios());
    scenarios.merge(subject::bridgeScenarios());
    scenarios.at(args.at(0))({args.begin() + 1, args.end()});
  });
}
