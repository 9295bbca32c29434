#include <teacup/testkit.hpp>

using namespace teacup;

int main() {
  // Half of all updates are for one account.
  testkit::GroupingWorkload work{.keys = {}, .receivers = 4, .tuples = 200'000};
  for (int account = 1; account <= 100; ++account) work.keys.insert(work.keys.end(), {0, account});

  for (const Grouping& grouping : {Grouping{Grouping::Kind::Shuffle}, Grouping{Grouping::Kind::Fields, {"key"}}}) {
    std::cout << grouping.toString() << ": " << testkit::benchmarkGrouping(grouping, work) << '\n';
  }
}
