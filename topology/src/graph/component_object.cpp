#include <teacup/graph/component_object.hpp>

namespace teacup {

ComponentObject detail::copiesOf(const void* prototype, void (*destroy)(const void*), CopyAsRich copy) {
  return {.factory = [kept = std::shared_ptr<const void>(prototype, destroy), copy] { return copy(kept.get()); }};
}

}  // namespace teacup
