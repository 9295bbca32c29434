#include <teacup/components/component.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <stdexcept>

namespace teacup {

void TaskIds::throwUnknown() {
  throw Error(text::cat(
      "the receivers of this emit are not known. An asynchronous bolt never knows them; on Apache Storm, set ",
      keys::kStormTaskIds, " to true"));
}

void OutputFieldsDeclarer::declareStream(std::string_view stream, bool direct, Fields fields) {
  if (!streams_.emplace(stream, StreamInfo{std::move(fields), direct}).second) {
    throw UsageError(text::cat("fields for stream ", text::quote(stream), " are already declared"));
  }
}

}  // namespace teacup
