#pragma once

#include <teacup/windows/windowed_bolt.hpp>

#include "state/marks.hpp"

// Exactly once, the runtime's table of a task with windows has these entries:
//
// | Key                          | Value                                                                        |
// |------------------------------|------------------------------------------------------------------------------|
// | "event time" or "time"       | How far the windows have closed, on event time or on the clock               |
// | "catch up"                   | After a rescale, how far the foremost of the old tasks had closed its windows |
// | "origins"                    | [component, stream, fields…] for each stream that a held tuple has come on   |
// | A number                     | A held tuple: [time, place of its origin, source task, values…]              |
// | ["buffer", key]              | What WindowBuffer::save() gives                                              |
// | ["stragglers"]               | What Stragglers::save() gives                                                |
// | ["windows of", key]          | The start, the end and the aggregate of each of the key's windows            |
// | "window", "closed"           | In a typed stream, the shape of its windows and how far they have closed     |
// | [kind, end, key]             | In a typed stream, [start, aggregate] of a pane or a session. After a rescale, |
// |                              | a third item says how far its old task had closed its windows                |
namespace teacup {

inline constexpr std::string_view kClockTimeKey = "time";
inline constexpr std::string_view kCatchUpKey = "catch up";
inline constexpr std::string_view kOriginsKey = "origins";
inline constexpr std::string_view kBufferKind = "buffer";
inline constexpr std::string_view kStragglersKind = "stragglers";
inline constexpr std::string_view kShapeKey = "window";
inline constexpr std::string_view kClosedKey = "closed";

/// Describes that table for windows with these settings. `keyFields` name the parts of the keys in it.
TableContent storedWindows(const WindowSettings& settings, const Fields& keyFields, std::string_view holding);

/// Returns the hash that the component's grouping gives the tuples of a window's key, unless they may differ in it.
std::optional<std::int32_t> hashOfWindowKey(const Value& key, const Fields& keyFields, const Inputs& inputs);

}  // namespace teacup
