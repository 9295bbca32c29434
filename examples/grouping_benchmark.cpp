// Compares a grouping of your own with two of Teacup's, on a file with one key to a line:
//   grouping_benchmark KEYS
#include <teacup/testkit.hpp>

using namespace teacup;

struct ByLength : CustomStreamGrouping {
  std::span<const int> tasks;
  void prepare(const GroupingContext& context) override { tasks = context.targetTasks; }
  void chooseTasks(ValuesView values, std::vector<int>& chosen) override {
    chosen.push_back(tasks[values[0].asString().size() % tasks.size()]);
  }
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>& args) {
    const testkit::GroupingWorkload work{
        .keys = testkit::readKeys(args.empty() ? "-" : args[0]), .receivers = 8, .tuples = 1'000'000};
    for (const Grouping& grouping :
         {Grouping::of(ByLength()), {Grouping::Kind::Fields, {"key"}}, {Grouping::Kind::PartialKey, {"key"}}}) {
      const testkit::GroupingResult result = testkit::benchmarkGrouping(grouping, work);
      std::cout << grouping.toString() << ": " << result << '\n';
    }
  });
}
