#include "field_guesses.hpp"

#include <teacup/text.hpp>

#include "event_time/markers.hpp"
#include "windows/marks.hpp"

namespace teacup::testkit {
namespace {

/// Returns whether the last word of a name such as "event_time" or "unitPrice" is one of these.
bool endsInWord(std::string_view field, std::initializer_list<std::string_view> words) {
  std::string last;
  char before = '\0';
  for (const char letter : field) {
    const bool startsWord = std::isupper(static_cast<unsigned char>(letter)) != 0 &&
                            std::islower(static_cast<unsigned char>(before)) != 0;
    if (startsWord) last.clear();
    last += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) last.clear();
    before = letter;
  }
  return std::ranges::count(words, last) != 0;
}

bool namesAnAmount(std::string_view field) {
  return endsInWord(field, {"amount", "balance", "bytes", "cents", "cost", "count", "distance", "duration", "fare",
                            "price", "quantity", "score", "size", "temperature", "total", "value", "weight"});
}

Generator textFor(std::string_view field) {
  if (endsInWord(field, {"line", "message", "sentence", "text"})) return gen::sentences();
  return gen::oneOf({"a", "b", "c", "d", "e"});
}

Generator integersFor(std::string_view field) {
  return namesAnAmount(field) ? gen::integers(1, 100) : gen::oneOf({1, 2, 3, 4, 5});
}

Generator sometimesNull(const Generator& values) {
  const auto draw = [values](Random& random, std::size_t count) {
    ValueList drawn = values.draw(random, count);
    for (Value& value : drawn) {
      if (random.below(5) == 0) value = nullptr;
    }
    return drawn;
  };
  return {values.description() + ", or null", draw,
          [values](const Value& drawn) { return drawn.isNull() ? ValueList() : values.simplify(drawn); }};
}

}  // namespace

FieldGuesses::FieldGuesses(const StormTopology& topology, std::optional<std::chrono::milliseconds> disorder) {
  using std::chrono::milliseconds;
  std::optional<milliseconds> shortestWindow;
  std::optional<milliseconds> allowedDisorder;
  for (const auto& [id, bolt] : topology.bolts) {
    const auto* time = bolt.traits.find<marks::OnEventTime>();
    if (time == nullptr) continue;
    if (const auto* aggregate = bolt.traits.find<marks::StreamAggregate>()) {
      formatOfStreams_ = aggregate->timeFormat;
    } else {
      timeFields_[time->field.name] = time->field.format;
    }
    const auto* window = bolt.traits.find<marks::Windowed>();
    if (window != nullptr && window->settings.length->isTime) {
      const milliseconds length(window->settings.length->amount);
      shortestWindow = std::min(length, shortestWindow.value_or(length));
    }
    // Without a lag, finite input may come in any order. Of live input the job has then said nothing.
    const bool takesAnyOrder = window != nullptr && hasFiniteInput(topology, id);
    const milliseconds allowed =
        time->lag.value_or(takesAnyOrder ? 2 * shortestWindow.value_or(times_.scale) : milliseconds());
    allowedDisorder = std::min(allowed, allowedDisorder.value_or(allowed));
  }
  times_.scale = shortestWindow.value_or(times_.scale);
  times_.disorder = disorder.value_or(allowedDisorder.value_or(milliseconds()));
}

bool FieldGuesses::isTime(const std::string& field) const {
  return timeFields_.contains(field) || endsInWord(field, {"at", "date", "datetime", "time", "timestamp", "ts"});
}

const TimeFormat& FieldGuesses::formatOf(const std::string& field) const {
  const auto named = timeFields_.find(field);
  return named != timeFields_.end() ? named->second : formatOfStreams_;
}

Generator FieldGuesses::timesIn(const TimeFormat& format) const {
  return gen::times({times_.scale, times_.disorder, format});
}

std::vector<Generator> FieldGuesses::byName(const std::string& field) const {
  if (!isTime(field)) {
    if (namesAnAmount(field)) return {integersFor(field), textFor(field)};
    return {textFor(field), integersFor(field)};
  }
  const TimeFormat& format = formatOf(field);
  if (format.format().empty()) return {timesIn("milliseconds"), timesIn("iso8601")};
  return {timesIn(format), timesIn(format.format().ends_with("seconds") ? "iso8601" : "milliseconds")};
}

Generator FieldGuesses::byType(const std::string& field, const detail::MemberType& type) const {
  if (type.isOptional) return sometimesNull(byType(field, {type.example}));
  const TimeFormat& format = formatOf(field);
  const bool hasUnit = format.format().ends_with("seconds");
  switch (type.example.type()) {
    case Value::Type::Bool: return gen::oneOf({false, true});
    case Value::Type::Long: return isTime(field) ? timesIn(hasUnit ? format : "milliseconds") : integersFor(field);
    case Value::Type::Double:
      return isTime(field) ? timesIn(hasUnit ? format : "milliseconds") : gen::reals(1, 100);
    case Value::Type::String:
      return isTime(field) ? timesIn(hasUnit || format.format().empty() ? "iso8601" : format) : textFor(field);
    case Value::Type::Map: {
      detail::MemberTypes members;
      for (const auto& [name, example] : type.example.asMap()) members[name] = {example};
      return ofStruct(members);
    }
    default: return gen::oneOf({type.example});
  }
}

Generator FieldGuesses::ofStruct(const detail::MemberTypes& members) const {
  std::map<std::string, Generator> generators;
  std::vector<std::string> descriptions;
  for (const auto& [name, type] : members) {
    const Generator& generator = generators.emplace(name, byType(name, type)).first->second;
    descriptions.push_back(text::cat(name, ": ", generator.description()));
  }
  const auto draw = [generators](Random& random, std::size_t count) {
    std::vector<ValueMap> structs(count);
    for (const auto& [name, generator] : generators) {
      const ValueList values = generator.draw(random, count);
      for (std::size_t i = 0; i < count; ++i) structs[i][name] = values[i];
    }
    return ValueList(structs.begin(), structs.end());
  };
  return {text::cat("{", text::join(descriptions, "; "), "}"), draw};
}

}  // namespace teacup::testkit
