#include <teacup/components/component.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <stdexcept>

namespace teacup {

void TaskIds::throwUnknown() {
  throw Error("the receivers of an asynchronous bolt's emit are not known, since the tuple is sent later");
}

void OutputFieldsDeclarer::declareStream(std::string_view stream, bool direct, Fields fields) {
  if (!streams_.emplace(stream, StreamInfo{std::move(fields), direct}).second) {
    throw UsageError(text::cat("fields for stream ", text::quote(stream), " are already declared"));
  }
}

}  // namespace teacup
