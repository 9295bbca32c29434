#include "windows/stored_windows.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/java_hash.hpp>

#include "event_time/event_clock.hpp"
#include "state/rescaling.hpp"
#include "windows/unkeyed_buffers.hpp"

namespace teacup {
namespace {

std::string describeWindows(const WindowSettings& settings, std::string_view holding) {
  const auto extent = [](const WindowSettings::Extent& of) {
    return text::cat(of.amount, of.isTime ? " ms" : " tuples");
  };
  std::string description =
      settings.sessions ? "sessions with a gap of " + extent(*settings.length)
                        : text::cat("windows of ", extent(*settings.length), " every ", extent(settings.slide));
  if (!settings.timestampField.empty()) description += " by the field " + text::quote(settings.timestampField);
  if (!settings.keyFields.empty()) description += " for each " + text::list(settings.keyFields.toList());
  return text::cat(description, ", holding ", holding);
}

/// Deals out a table of windows. The old tasks may have closed their windows up to different times. Each new task
/// starts from the earliest of those, and catches up with the latest before it takes any input.
class WindowRescaler {
 public:
  WindowRescaler(Rescaling& table, const WindowSettings& settings, const Fields& keyFields)
      : table_(table),
        keyFields_(keyFields),
        buffers_(table.after.size(), settings),
        stragglers_(table.after.size()) {}

  void run() {
    for (std::size_t task = 0; task < table_.before.size(); ++task) takeTask(task);
    const std::int64_t closedUpTo = std::min(earliestOpen_, latest_);
    if (!clocks_.empty()) table_.sendToAll(EventClock::kStoredKey, EventClock::merge(clocks_, closedUpTo));
    for (const Value& key : timeKeys_) table_.sendToAll(key, closedUpTo);
    table_.sendToAll(kCatchUpKey, latest_);
    table_.sendToAll(kOriginsKey, origins_);
    if (!shape_.isNull()) table_.sendToAll(kShapeKey, shape_);
    for (std::size_t task = 0; task < table_.after.size(); ++task) {
      Rescaling::Entries& entries = table_.after[task];
      if (!stragglers_[task].empty()) entries.push_back({Value::list({kStragglersKind}), stragglers_[task]});
      if (Value buffer = buffers_.bufferOf(task); !buffer.isNull())
        entries.push_back({Value::list({kBufferKind, nullptr}), buffer});
    }
  }

 private:
  using Named = std::map<Value, Value>;

  void takeTask(std::size_t task) {
    Named named;
    for (const StoredEntry& entry : table_.before[task]) {
      const bool isAboutAll = entry.key.is(Value::Type::String) || entry.key == Value::list({kStragglersKind});
      if (isAboutAll) named.emplace(entry.key, entry.value);
    }
    const std::int64_t closedUpTo = takeTimes(named);
    if (named.contains(kShapeKey)) shape_ = named[kShapeKey];

    std::map<std::int64_t, ValueList> stragglers;
    if (const Value& saved = named[Value::list({kStragglersKind})]; !saved.isNull()) {
      for (const Value& straggler : saved.asList()) stragglers[straggler.asList()[0].asLong()] = straggler.asList();
    }
    Value buffer;
    std::vector<UnkeyedBuffers::Member> members;
    for (StoredEntry& entry : table_.before[task]) {
      if (named.contains(entry.key)) continue;
      earliestOpen_ = std::min(earliestOpen_, closedUpTo);
      if (entry.key.is(Value::Type::Long)) {
        const auto straggler = stragglers.find(entry.key.asLong());
        const UnkeyedBuffers::Member member = moveTuple(entry, named[kOriginsKey].asList(), task);
        if (straggler != stragglers.end()) {
          straggler->second[0] = member.at.id;
          stragglers_[member.task].emplace_back(straggler->second);
        } else if (keyFields_.empty()) {
          members.push_back(member);
        }
      } else if (keyFields_.empty() && entry.key.asList()[0] == Value(kBufferKind)) {
        buffer = entry.value;
      } else {
        moveWindows(std::move(entry), closedUpTo, task);
      }
    }
    buffers_.takeTask(buffer, std::move(members));
  }

  /// Returns how far the task has closed its windows.
  std::int64_t takeTimes(const Named& named) {
    std::int64_t closedUpTo = INT64_MIN;
    for (const auto& [key, value] : named) {
      if (key == Value(EventClock::kStoredKey)) {
        clocks_.push_back(value);
        closedUpTo = std::max(closedUpTo, EventClock::closedUpToIn(value));
      } else if (key == Value(kClockTimeKey) || key == Value(kClosedKey)) {
        timeKeys_.insert(key);
        closedUpTo = std::max(closedUpTo, value.asLong());
      } else if (key == Value(kCatchUpKey)) {
        latest_ = std::max(latest_, value.asLong());
      }
    }
    latest_ = std::max(latest_, closedUpTo);
    return closedUpTo;
  }

  UnkeyedBuffers::Member moveTuple(const StoredEntry& entry, const ValueList& origins, std::size_t from) {
    ValueList held = entry.value.asList();
    const Value& origin = origins.at(static_cast<std::size_t>(held[1].asLong()));
    const std::size_t to = taskOfTuple(origin.asList(), std::span(held).subspan(3), from);
    if (std::ranges::count(origins_, origin) == 0) origins_.push_back(origin);
    held[1] = std::ranges::find(origins_, origin) - origins_.begin();
    // The new ids are distinct, and keep the order that the tuples had in each task.
    const std::int64_t id = entry.key.asLong() * std::ssize(table_.before) + static_cast<std::int64_t>(from);
    const Position position{held[0].asLong(), id};
    table_.after[to].push_back({id, std::move(held)});
    return {position, to};
  }

  void moveWindows(StoredEntry entry, std::int64_t closedUpTo, std::size_t from) {
    const ValueList& id = entry.key.asList();
    if (const bool isOfStream = id.size() == 3; isOfStream) {
      ValueList saved = entry.value.asList();
      saved.resize(3, INT64_MIN);
      saved[2] = std::max(saved[2].asLong(), closedUpTo);
      entry.value = std::move(saved);
    }
    const std::size_t to = taskOfKey(id.back(), from);
    table_.after[to].push_back(std::move(entry));
  }

  std::size_t taskOfKey(const Value& key, std::size_t from) const {
    if (const auto hash = hashOfWindowKey(key, keyFields_, table_.inputs))
      return taskIndexOf(*hash, table_.after.size());
    const auto isFree = [](const Inputs::value_type& input) { return spreadsFreely(input.second); };
    if (from < table_.after.size() && std::ranges::all_of(table_.inputs, isFree)) return from;
    throw Error("it has open windows that belong to a task and not to one key of a fields grouping");
  }

  std::size_t taskOfTuple(const ValueList& origin, std::span<const Value> values, std::size_t from) const {
    const auto select = [&](const Fields& fields) -> std::optional<ValueList> {
      ValueList selected;
      for (const std::string& field : fields) {
        const auto place = std::find(origin.begin() + 2, origin.end(), Value(field));
        if (place == origin.end()) return std::nullopt;
        selected.push_back(values[static_cast<std::size_t>(place - origin.begin() - 2)]);
      }
      return selected;
    };
    if (!keyFields_.empty()) {
      const ValueList key = select(keyFields_).value();
      return taskOfKey(key.size() == 1 ? key[0] : Value(key), from);
    }
    // If its source has been renamed, any grouping by fields that the tuple has will do.
    const GlobalStreamId source{std::string(origin[0].asString()), std::string(origin[1].asString())};
    for (const auto& [input, grouping] : table_.inputs) {
      if (grouping.kind != Grouping::Kind::Fields || (input != source && table_.inputs.contains(source))) continue;
      if (const auto key = select(grouping.fields))
        return taskIndexOf(javaHashCode(ValuesView(*key)), table_.after.size());
    }
    return taskOfKey({}, from);
  }

  Rescaling& table_;
  const Fields& keyFields_;
  UnkeyedBuffers buffers_;
  std::vector<ValueList> stragglers_;
  std::vector<Value> clocks_;
  std::set<Value> timeKeys_;
  ValueList origins_;
  Value shape_;
  std::int64_t earliestOpen_ = INT64_MAX;
  std::int64_t latest_ = INT64_MIN;
};

}  // namespace

TableContent storedWindows(const WindowSettings& settings, const Fields& keyFields, std::string_view holding) {
  return {describeWindows(settings, holding),
          [settings, keyFields](Rescaling& table) { WindowRescaler(table, settings, keyFields).run(); }};
}

std::optional<std::int32_t> hashOfWindowKey(const Value& key, const Fields& keyFields, const Inputs& inputs) {
  std::optional<std::int32_t> hash;
  for (const auto& [input, grouping] : inputs) {
    if (isSystemId(input.streamId)) continue;
    if (grouping.kind != Grouping::Kind::Fields) return std::nullopt;
    Values selected;
    for (const std::string& field : grouping.fields) {
      const std::optional<std::size_t> place = keyFields.find(field);
      if (!place) return std::nullopt;
      selected.push_back(keyFields.size() == 1 ? key : key.asList().at(*place));
    }
    const std::int32_t own = javaHashCode(selected);
    if (hash.value_or(own) != own) return std::nullopt;
    hash = own;
  }
  return hash;
}

}  // namespace teacup
