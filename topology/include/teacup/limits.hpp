#pragma once

#include <cstddef>

/// What one topology may ask for. A submission past a limit is refused before anything is built.
namespace teacup::limits {

/// A guarded stack takes two memory mappings, and Linux allows a process 65,530 by default.
inline constexpr int kExecutors = 25'000;
/// A tree's id has 16 bits for its spout task.
inline constexpr int kTasks = 65'535;
inline constexpr int kWorkers = 1000;
inline constexpr int kDedicatedThreads = 2000;
/// This bounds one message of the multi-language protocol.
inline constexpr std::size_t kShellMessageBytes = std::size_t{16} << 20;

}  // namespace teacup::limits
