#include <teacup/testkit.hpp>

using namespace teacup;
using namespace std::chrono_literals;

int main() {
  testkit::GroupingScenario scenario{.keys = {}, .cost = 1ms, .tasks = 8, .pending = 100};
  // Half of all updates are for one account.
  for (int account = 1; account <= 1000; ++account) scenario.keys.insert(scenario.keys.end(), {0, account});

  std::cout << testkit::adviseOnGroupings(scenario, {.sweep = {1, 2, 4}}).report();
}
