#include <teacup/testkit/spouts.hpp>

#include <condition_variable>
#include <semaphore>
#include <thread>

#include "bench/support.hpp"

namespace bench {
namespace {

std::int64_t nanosecondsNow() { return Clock::now().time_since_epoch().count(); }

Figures percentiles(std::vector<std::int64_t> nanoseconds) {
  std::sort(nanoseconds.begin(), nanoseconds.end());
  const auto at = [&](double part) {
    return static_cast<double>(
               nanoseconds[static_cast<std::size_t>(part * static_cast<double>(nanoseconds.size() - 1))]) /
           1e3;
  };
  return {{"p50_us", at(0.5)}, {"p99_us", at(0.99)}, {"p999_us", at(0.999)}};
}

/// Spout → relay → sink. Each tuple carries the time at which it was due, so a late emit counts against it.
/// Returns the rate reached too; with an offered rate of 0, the spout never waits.
Figures atOfferedRate(double perSecond, std::size_t count) {
  std::vector<std::int64_t> delays(count);
  TopologyBuilder builder;
  const double gap = perSecond == 0 ? 0 : 1e9 / perSecond;
  builder.setSpout("due", LoopSpout([=, start = std::int64_t{0}, known = std::int64_t{0},
                                     next = std::size_t{0}](SpoutOutputCollector& out) mutable {
                     if (next == count) return out.finish();
                     if (start == 0) start = nanosecondsNow();
                     const std::int64_t due = start + static_cast<std::int64_t>(gap * static_cast<double>(next++));
                     while (known < due && (known = nanosecondsNow()) < due) teacup::sleep(Duration(due - known));
                     out.emit({due});
                   }));
  builder.setBolt("relay", relayBolt()).shuffleGrouping("due");
  builder
      .setBolt("sink", basicBolt({},
                                 [next = delays.begin()](const Tuple& input, BasicOutputCollector&) mutable {
                                   *next++ = nanosecondsNow() - input.getLong(0);
                                 }))
      .shuffleGrouping("relay");
  LocalCluster cluster;
  const double seconds = complete(cluster, builder, "sink", count);
  Figures figures = percentiles(std::move(delays));
  figures["per_second"] = static_cast<double>(count) / seconds;
  return figures;
}

/// From the caller's hand-over to the third receiver, with all of them asleep beforehand.
Figures idleHops(const std::function<void(std::int64_t)>& send, std::binary_semaphore& arrived,
                 const std::int64_t& delay) {
  std::vector<std::int64_t> delays(scaled(1000));
  for (std::int64_t& one : delays) {
    std::this_thread::sleep_for(300us);
    send(nanosecondsNow());
    arrived.acquire();
    one = delay;
  }
  return percentiles(std::move(delays));
}

Figures threadHops() {
  struct Stage {
    void put(std::int64_t value) {
      {
        const std::scoped_lock lock(mutex);
        item = value;
      }
      filled.notify_one();
    }
    std::int64_t take() {
      std::unique_lock lock(mutex);
      filled.wait(lock, [this] { return item != 0; });
      return std::exchange(item, 0);
    }
    std::mutex mutex;
    std::condition_variable filled;
    std::int64_t item = 0;
  };
  std::array<Stage, 3> stages;
  std::binary_semaphore arrived(0);
  std::int64_t delay = 0;
  std::array<std::jthread, 3> threads;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      for (std::int64_t sent = 0; sent >= 0;) {
        sent = stages[i].take();
        if (i + 1 < stages.size()) {
          stages[i + 1].put(sent);
        } else if (sent > 0) {
          delay = nanosecondsNow() - sent;
          arrived.release();
        }
      }
    });
  }
  Figures figures = idleHops([&](std::int64_t sent) { stages[0].put(sent); }, arrived, delay);
  stages[0].put(-1);
  return figures;
}

/// The feed into the spout is a fourth hop, which the threads do not have.
Figures teacupHops() {
  std::binary_semaphore arrived(0);
  std::int64_t delay = 0;
  testkit::FeederSpout feeder({"value"});
  TopologyBuilder builder;
  builder.setSpout("feed", feeder);
  builder.setBolt("first", relayBolt()).shuffleGrouping("feed");
  builder.setBolt("second", relayBolt()).shuffleGrouping("first");
  builder
      .setBolt("third", basicBolt({},
                                  [&](const Tuple& input, BasicOutputCollector&) {
                                    delay = nanosecondsNow() - input.getLong(0);
                                    arrived.release();
                                  }))
      .shuffleGrouping("second");
  LocalCluster cluster;
  cluster.submitTopology("hops", {}, builder.createTopology());
  return idleHops([&](std::int64_t sent) { feeder.feed({sent}); }, arrived, delay);
}

void addLatencies() {
  add("latency/trickle", 3, [] { return atOfferedRate(1000, scaled(2000)); });
  add("latency/half_peak", 3,
      [] { return atOfferedRate(atOfferedRate(0, scaled(5'000'000)).at("per_second") / 2, scaled(10'000'000)); });
  add("hops/threads", 3, threadHops);
  add("hops/teacup", 3, teacupHops);
}

const Suite kLatencies(addLatencies);

}  // namespace
}  // namespace bench
