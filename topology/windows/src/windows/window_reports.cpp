#include "windows/window_reports.hpp"

#include <teacup/text.hpp>

#include "secrets.hpp"

namespace teacup {
namespace {

std::string describeTuples(std::span<const Tuple> tuples) {
  constexpr std::size_t kShown = 4;
  std::string listed = text::count(tuples.size(), "tuple") + ":";
  for (const Tuple& tuple : tuples.first(std::min(kShown, tuples.size()))) {
    listed += " " + tuple.getValues().toString(60);
  }
  return tuples.size() > kShown ? listed + " …" : listed;
}

ResultWatcher::Result::Kind kindOfResult(const Firing& firing, const WindowPlan& plan) {
  using Kind = ResultWatcher::Result::Kind;
  if (plan.isJoin) return Kind::JoinRows;
  if (!plan.settings.length->isTime || !plan.settings.slide.isTime) return Kind::Counted;
  return firing.isPart ? Kind::Part : Kind::Whole;
}

std::string awaitedBy(const Windows::Open& window, const WindowPlan& plan, const EventClock* clock) {
  if (plan.followsWindows) return "the windows before it to fire";
  if (!plan.settings.slide.isTime) {
    return text::cat("its next ", text::count(static_cast<std::size_t>(plan.settings.slide.amount), "tuple"),
                     " to be there");
  }
  if (clock == nullptr) return "the clock to reach its end";
  if (window.bounds && window.bounds->end <= clock->closure().closedUpTo) return "the next watermark interval";
  return clock->awaited();
}

}  // namespace

std::string describeFiring(const Firing& firing, Contents* aggregates) {
  std::string sentence = "fires the window";
  if (firing.start) sentence += text::cat(" from ", *firing.start, " to ", firing.end);
  if (!firing.key.isNull()) sentence += " of " + firing.key.toString(80);
  if (firing.isEarly) {
    sentence += " early";
  } else if (firing.isFurther) {
    sentence += firing.isPart ? " again, in part" : " again";
  }
  if (!firing.aggregate) return text::cat(sentence, ", with ", describeTuples(firing.tuples));
  const Value aggregate = entryWithoutSecrets(firing.key, aggregates->save(*firing.aggregate));
  return text::cat(sentence, ", with the aggregate ", aggregate.toString(120));
}

ResultWatcher::Result resultOf(const Firing& firing, const WindowPlan& plan, Contents* aggregates) {
  const auto content = [&firing, aggregates]() -> Value {
    if (firing.aggregate) return aggregates->save(*firing.aggregate);
    ValueList tuples;
    for (const Tuple& tuple : firing.tuples) tuples.push_back(listOf(tuple.getValues()));
    std::ranges::sort(tuples);
    return tuples;
  };
  return {kindOfResult(firing, plan), firing.key,      firing.start, firing.end,
          firing.isFurther,           firing.replaced, content};
}

void listOpenWindows(const Windows& windows, const WindowPlan& plan, const EventClock* clock,
                     detail::PageOfRows& page) {
  windows.forEachOpen([&](const Windows::Open& window) {
    return page.add([&] {
      const Value start = window.bounds ? Value(window.bounds->start) : Value();
      const Value end = window.bounds ? Value(window.bounds->end) : Value();
      return ValueList{window.key, start, end, window.content(), awaitedBy(window, plan, clock)};
    });
  });
}

}  // namespace teacup
