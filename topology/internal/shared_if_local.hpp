#pragma once

#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>

namespace teacup {

/// TopologyContext::shared; or on Apache Storm, which has no such thing, a `T` of the caller's own.
template <class T>
std::shared_ptr<T> sharedIfLocal(TopologyContext& context, const std::string& key) {
  try {
    return context.shared<T>(key);
  } catch (const Error&) {
    return std::make_shared<T>();
  }
}

}  // namespace teacup
