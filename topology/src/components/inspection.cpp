#include <teacup/text.hpp>

#include "secrets.hpp"
#include "services/inspection_service.hpp"

namespace teacup::detail {

std::string describeStateChange(const Value& key, const Value* value) {
  const std::string shownKey = withoutSecrets("", key).toString(80);
  if (value == nullptr) return text::cat("removes ", shownKey, " from its state");
  return text::cat("sets ", shownKey, " to ", entryWithoutSecrets(key, *value).toString(120), " in its state");
}

}  // namespace teacup::detail
