#pragma once

#include <teacup/components/context.hpp>

#include <set>

namespace teacup::testkit {

/// What a test has told one spout to do. Like a broker's log, it outlives the spout.
struct SpoutLog {
  /// It is a record or, without a stream, a watermark.
  struct Entry {
    std::string stream;
    Values values;
    std::int64_t watermark = 0;
  };

  std::vector<Entry> entries;
  bool hasEnded = false;
  bool hasScriptedWatermarks = true;
  /// Without barriers, a spout that starts anew sends all records but these.
  std::set<std::size_t> acked;
  TaskWaker wake = [] {};
};

/// Returns a spout whose first task plays the log. All must run on the test's thread.
std::unique_ptr<IRichSpout> playedSpout(std::shared_ptr<SpoutLog> log);

}  // namespace teacup::testkit
