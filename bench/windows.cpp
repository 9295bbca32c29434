// What a window that slides by one tuple costs.
#include <teacup/text.hpp>

#include "bench/support.hpp"

namespace bench {
namespace {

class RunningSum : public BaseWindowedBolt {
 public:
  explicit RunningSum(std::int64_t& result) : result_(&result) {}
  void execute(const TupleWindow& window) override {
    for (const Tuple& tuple : window.getNew()) sum_ += tuple.getLong(0);
    for (const Tuple& tuple : window.getExpired()) sum_ -= tuple.getLong(0);
  }
  void cleanup() override { *result_ = sum_; }

 private:
  std::int64_t* result_;
  std::int64_t sum_ = 0;
};

Figures slidingWindow(std::int64_t length) {
  const std::size_t count = scaled(5'000'000);
  std::int64_t sum = 0;
  TopologyBuilder builder;
  builder.setSpout("numbers", countingSpout(count));
  builder.setBolt("sum", windowed(RunningSum(sum)).withWindow(Count{length})).shuffleGrouping("numbers");
  LocalCluster cluster;
  const double seconds = complete(cluster, builder, "sum", count);
  const auto last = static_cast<std::int64_t>(count) - 1, held = std::min(length, last + 1);
  check(sum == held * (2 * last - held + 1) / 2, "the last window's sum is wrong");
  return {{"per_second", static_cast<double>(count) / seconds}};
}

void addWindows() {
  for (const std::int64_t length : {10, 1000, 100'000})
    add(text::cat("window/length", length), 3, [length] { return slidingWindow(length); });
}

const Suite kWindows(addWindows);

}  // namespace
}  // namespace bench
