#include "multilang/storm_driver.hpp"

namespace teacup::storm {
namespace {

/// Storm's JSON parser makes a BigDecimal of a double that takes more than 18 characters.
bool hashesOtherwise(const Value& value) {
  if (value.is(Value::Type::List)) return std::ranges::any_of(value.asList(), hashesOtherwise);
  if (value.is(Value::Type::Map))
    return std::ranges::any_of(value.asMap(), [](const auto& entry) { return hashesOtherwise(entry.second); });
  return value.is(Value::Type::Double) && toJson(value).size() > 18;
}

bool isPredictable(const Subscription& subscription) {
  using Kind = Grouping::Kind;
  const Kind kind = subscription.grouping->kind;
  return kind == Kind::Fields || kind == Kind::Global || kind == Kind::All ||
         subscription.target->tasks.size() == 1;
}

}  // namespace

void StormDriver::refuse(std::string_view call) {
  throw Error(text::cat(call, " has no counterpart on Apache Storm's multilang route"));
}

ValuesView StormDriver::admit(const Route& route, ValuesView values) {
  const detail::StreamOrigin& origin = route.stream.origin;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const std::string obstacle = jsonObstacle(values[i]); !obstacle.empty()) {
      throw Error(text::cat("field ", text::quote(origin.fields[i]), " of stream ", text::quote(origin.stream),
                            " of ", text::quote(origin.component), " holds ", obstacle,
                            ", which cannot go to Apache Storm"));
    }
  }
  return values;
}

bool StormDriver::knowsReceivers(const Route& route, const Destination& to, ValuesView values) {
  return to.directTask || (std::ranges::all_of(route.stream.subscriptions, isPredictable) &&
                           std::ranges::none_of(values, hashesOtherwise));
}

TaskIds StormDriver::emit(const Route& route, const Destination& to, ValuesView values, ValueMap message) {
  // Storm reads task 0 as no task at all, and its worker dies of a direct emit on a stream without subscribers.
  if (to.directTask && !route.stream.subscriptions.empty())
    message["task"] = route.tasks.empty() ? INT32_MAX : *to.directTask;
  const bool known = knowsReceivers(route, to, values), asks = !known && asksStorm_;
  message.insert({{"command", "emit"}, {"tuple", listOf(values)}, {"need_task_ids", asks}});
  if (to.stream != kDefaultStream) message["stream"] = to.stream;
  pipe_.send(std::move(message));
  if (asks) return {namedByStorm_ = pipe_.receiveTaskIds()};
  return known ? TaskIds(route.tasks) : TaskIds::unknown();
}

void StormDriver::runDueWork(ComponentHost& host) const {
  if (host.externalCalls().hasCalls()) host.externalCalls().runAll();
  if (host.nextTimer() == kNever) return;
  for (const TimePoint start = now(); host.nextTimer() < start;) host.runNextTimer();
}

}  // namespace teacup::storm
