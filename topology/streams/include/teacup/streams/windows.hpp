#pragma once

#include <teacup/values/structs.hpp>
#include <teacup/windows/windowed_bolt.hpp>

namespace teacup::streams {
namespace detail {

struct WindowSpec {
  enum class Kind { Time, Count, Session };

  /// Both extents must be of one kind.
  static WindowSpec of(WindowSettings::Extent length, WindowSettings::Extent slide);

  Kind kind;
  /// For a session, the length and the slide are both the gap.
  std::int64_t length;
  std::int64_t slide;
  bool onEventTime = false;
  std::chrono::milliseconds lag{0};
  std::chrono::milliseconds watermarkInterval{1000};
};

struct NoTimestamp {};

}  // namespace detail

/// Describes the windows for Stream::window(). A window goes by the cluster's clock, unless it has a timestamp.
template <class Timestamp = detail::NoTimestamp>
class Window {
 public:
  /// Make a window with TumblingWindows, SlidingWindows or SessionWindows.
  explicit Window(detail::WindowSpec spec, Timestamp timestamp = {})
      : spec_(spec), timestamp_(std::move(timestamp)) {}

  /// Uses event time. `timestamp`, a function of an element or a pointer to its member, gives milliseconds, a
  /// duration or a time point.
  template <class Function>
  [[nodiscard]] Window<Function> withTimestamp(Function timestamp) const {
    detail::WindowSpec spec = spec_;
    spec.onEventTime = true;
    return Window<Function>(spec, std::move(timestamp));
  }
  /// Sets how far out of order elements may come.
  [[nodiscard]] Window withLag(std::chrono::milliseconds lag) const {
    Window changed = *this;
    changed.spec_.lag = lag;
    return changed;
  }
  /// Sets how often the watermark moves. By default it moves each second.
  [[nodiscard]] Window withWatermarkInterval(std::chrono::milliseconds interval) const {
    Window changed = *this;
    changed.spec_.watermarkInterval = interval;
    return changed;
  }

 private:
  template <class, class>
  friend class Stream;

  detail::WindowSpec spec_;
  Timestamp timestamp_;
};

/// Tumbling windows follow each other, and do not overlap.
struct TumblingWindows {
  /// `length` is a duration or a Count.
  static Window<> of(WindowSettings::Extent length) { return Window<>(detail::WindowSpec::of(length, length)); }
};

/// One sliding window ends after each slide, so these windows may overlap.
struct SlidingWindows {
  /// Both are durations, or both are Counts.
  static Window<> of(WindowSettings::Extent length, WindowSettings::Extent slide) {
    return Window<>(detail::WindowSpec::of(length, slide));
  }
};

/// A session is a window for one key, which goes on until no element has come for more than the gap.
struct SessionWindows {
  /// A session starts at its first element, and ends a gap after its last.
  static Window<> of(std::chrono::milliseconds gap) {
    detail::WindowSpec spec = detail::WindowSpec::of(gap, gap);
    spec.kind = detail::WindowSpec::Kind::Session;
    return Window<>(spec);
  }
};

/// A result with its window: see Stream::withWindow().
template <class T>
struct InWindow {
  /// The window holds the milliseconds, or for a count the places from 1, after `start` and up to and with `end`.
  /// A session holds its start too.
  std::int64_t start = 0;
  std::int64_t end = 0;
  /// Says whether the window's time had already passed. The result is then of what has come since.
  bool further = false;
  T value = {};

  friend bool operator==(const InWindow&, const InWindow&) = default;
};

/// Declares the members of an InWindow, as TEACUP_STRUCT does for a struct that is no template.
template <class T>
constexpr auto teacupMembers(std::type_identity<InWindow<T>>) {
  using teacup::detail::member;
  using Own = InWindow<T>;
  return teacup::detail::Declaration{std::string_view("InWindow"),
                                     std::tuple(member("start", &Own::start), member("end", &Own::end),
                                                member("further", &Own::further), member("value", &Own::value)),
                                     true};
}

}  // namespace teacup::streams
