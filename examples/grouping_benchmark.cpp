// Compares a grouping of your own with Teacup's, on a file with one key to a line:
//   grouping_benchmark KEYS
#include <teacup/testkit.hpp>

using namespace teacup;
using namespace std::chrono_literals;

struct ByLength : CustomStreamGrouping {
  std::span<const int> tasks;
  void prepare(const GroupingContext& context) override { tasks = context.targetTasks; }
  void chooseTasks(ValuesView values, std::vector<int>& chosen) override {
    chosen.push_back(tasks[values[0].asString().size() % tasks.size()]);
  }
};

void compareOn(const ValueList& keys) {
  const testkit::GroupingScenario scenario{.keys = keys, .cost = 50us, .tasks = 8, .pending = 1000};
  testkit::AdviceOptions options;
  options.groupings.insert(options.groupings.begin(), {"byLength", Grouping::of(ByLength())});
  std::cout << testkit::adviseOnGroupings(scenario, options).report();

  const testkit::GroupingWorkload work{.keys = keys, .receivers = 8, .tuples = 1'000'000};
  std::cout << "\nRouting alone, byLength does " << testkit::benchmarkRouting(Grouping::of(ByLength()), work)
            << '\n';
}

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>& args) {
    compareOn(testkit::readKeys(args.empty() ? "-" : args[0]));
  });
}
