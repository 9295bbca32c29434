#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace teacup {

/// Keeps what an abandoned fiber may still point to, or be pointed to from. It is never destroyed.
inline void keepForever(std::shared_ptr<const void> object) {
  static std::mutex mutex;
  static auto* const kept = new std::vector<std::shared_ptr<const void>>();
  const std::scoped_lock lock(mutex);
  kept->push_back(std::move(object));
}

}  // namespace teacup
