#pragma once

#include <teacup/components/context.hpp>

namespace teacup {

/// The one `T` of a task. Unlike what TopologyContext::shared() holds, it goes at the next hot deploy.
template <class T>
std::shared_ptr<T> objectOfTask(TopologyContext& context, int task) {
  struct Objects {
    std::mutex mutex;
    std::string topologyId;
    std::map<int, std::shared_ptr<T>> byTask;
  };
  const auto objects = context.shared<Objects>("objects of tasks");
  const std::scoped_lock lock(objects->mutex);
  if (std::exchange(objects->topologyId, context.getStormId()) != context.getStormId()) objects->byTask.clear();
  std::shared_ptr<T>& object = objects->byTask[task];
  if (!object) object = std::make_shared<T>();
  return object;
}

}  // namespace teacup
