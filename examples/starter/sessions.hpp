#pragma once

#include <teacup/streams.hpp>

namespace starter {

using namespace teacup::streams;
using namespace std::chrono_literals;

struct Click {
  std::string user;
  std::int64_t time = 0;
};
TEACUP_STRUCT(Click, user, time);

struct Visit {
  std::string user;
  std::int64_t start = 0, milliseconds = 0, clicks = 0;
};
TEACUP_STRUCT(Visit, user, start, milliseconds, clicks);

/// A visit ends when its user has not clicked for half an hour. The spout emits a Click's members.
template <class Spout>
teacup::StormTopology visits(Spout clicks) {
  static constexpr std::chrono::milliseconds kGap = 30min;
  StreamBuilder builder;
  builder.newStream("clicks", clicks, StructMapper<Click>())
      .window(SessionWindows::of(kGap).withTimestamp(&Click::time).withLag(1min))
      .mapToPair([](const Click& click) { return std::pair(click.user, 1); })
      .countByKey({.parallelism = 2})
      .withWindow()
      .map([](const auto& session) {
        const auto& [user, count] = session.value;
        return Visit{user, session.start, session.end - kGap.count() - session.start, count};
      })
      .emitAs("visits");
  return builder.build();
}

}  // namespace starter
