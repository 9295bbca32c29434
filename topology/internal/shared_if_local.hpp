#pragma once

#include <teacup/components/context.hpp>

#include "services/operator_runtime.hpp"

namespace teacup {

/// Returns TopologyContext::shared. Tasks on Apache Storm can share nothing, so there each call makes a new `T`.
template <class T>
std::shared_ptr<T> sharedIfLocal(TopologyContext& context, const std::string& key) {
  if (context.runtime().isDistributed()) return std::make_shared<T>();
  return context.shared<T>(key);
}

}  // namespace teacup
