// A whole program with a pipeline of ten stages, for the time that it takes to compile.
#include <teacup/streams.hpp>
#include <teacup/teacup.hpp>
#include <teacup/testkit/spouts.hpp>

using namespace teacup;
using namespace teacup::streams;

struct Sale {
  std::string item;
  std::int64_t cents = 0, time = 0;
};
TEACUP_STRUCT(Sale, item, cents, time);

int main() try {
  StreamBuilder builder;
  builder.newStream(testkit::FixedTupleSpout({"item", "cents", "time"}, {{"tea", 350, 1}}), StructMapper<Sale>())
      .filter([](const Sale& sale) { return sale.cents > 0; })
      .map([](const Sale& sale) {
        return Sale{"hot " + sale.item, sale.cents, sale.time};
      })
      .flatMap([](const Sale& sale) {
        return std::vector{sale, Sale{"tax", sale.cents / 5, sale.time}};
      })
      .peek([](const Sale& sale) { std::cerr << sale.item << '\n'; })
      .window(TumblingWindows::of(std::chrono::minutes(1)).withTimestamp(&Sale::time))
      .mapToPair([](const Sale& sale) { return std::pair(sale.item, sale.cents); })
      .reduceByKey(std::plus())
      .filter([](const std::string&, std::int64_t cents) { return cents > 100; })
      .mapValues([](std::int64_t cents) { return static_cast<double>(cents) / 100; })
      .forEach([](const std::string& item, double sum) { std::cout << item << ' ' << sum << '\n'; });
  LocalCluster cluster;
  cluster.submitTopology("sales", {}, builder.build());
  cluster.awaitCompletion("sales");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
