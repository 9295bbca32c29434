#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace teacup {

/// What TopologyContext::shared() hands out.
class SharedObjects {
 public:
  std::shared_ptr<void> get(const std::string& key, const std::function<std::shared_ptr<void>()>& make) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& object = objects_[key];
    if (!object) object = make();
    return object;
  }
  void clear() {
    const std::scoped_lock lock(mutex_);
    objects_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<void>> objects_;
};

}  // namespace teacup
