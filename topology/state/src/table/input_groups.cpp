#include "state/input_groups.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "values/inline_hash.hpp"

namespace teacup {

std::size_t widthOfKeys(const Inputs& inputs) {
  std::size_t width = 0;
  for (const auto& [source, grouping] : inputs) {
    if (grouping.kind == Grouping::Kind::Fields) width = std::max(width, grouping.fields.size());
  }
  return width;
}

std::int32_t hashAsKey(const Value& key, std::size_t width) {
  const bool isList = width > 1 && key.is(Value::Type::List) && key.asList().size() == width;
  return isList ? javaHashCode(ValuesView(key.asList())) : javaHashCode(ValuesView{key});
}

bool spreadsFreely(const Grouping& grouping) {
  using enum Grouping::Kind;
  return grouping.kind != Fields && grouping.kind != All && grouping.kind != Direct && grouping.kind != Custom;
}

KeyGroup InputGroups::current() {
  if (input_ == nullptr || input_->isSystem()) return group_;
  if (input_->data().origin != stream_) learn(*input_->data().origin);
  if (kind_ != KeyGroup::Kind::Hashed) return {0, kind_};
  const ValuesView values = input_->getValues();
  std::uint32_t hash = 1;
  for (const std::size_t place : places_) hash = hash * 31 + java::hash(values[place]);
  return KeyGroup::hashed(static_cast<std::int32_t>(hash));
}

std::optional<std::size_t> InputGroups::placeOfKeyIn(const Tuple& input) {
  if (input.data().origin != stream_) learn(*input.data().origin);
  if (kind_ != KeyGroup::Kind::Hashed || places_.size() != 1) return std::nullopt;
  return places_.front();
}

void InputGroups::learn(const detail::StreamOrigin& stream) {
  const Inputs& inputs = context_->getThisSources();
  const auto subscription = inputs.find({stream.component, stream.stream});
  stream_ = nullptr;
  kind_ = KeyGroup::Kind::Unknown;
  if (subscription == inputs.end()) return;  // A harness makes its tuples up.
  stream_ = &stream;
  const Grouping& grouping = subscription->second;
  if (grouping.kind == Grouping::Kind::Fields) {
    kind_ = KeyGroup::Kind::Hashed;
    places_.clear();
    for (const std::string& field : grouping.fields) places_.push_back(stream.fields.fieldIndex(field));
  } else if (!spreadsFreely(grouping) || widthOfKeys(inputs) != 0) {
    kind_ = KeyGroup::Kind::Several;
  }
}

void InputGroups::requireOwn(const Value& key, int tasksBeforeGuess) const {
  const std::size_t tasks = context_->getComponentTasks(context_->getThisComponentId()).size();
  const std::int32_t hash = hashAsKey(key, widthOfKeys(context_->getThisSources()));
  if (std::cmp_equal(taskIndexOf(hash, tasks), context_->getThisTaskIndex())) return;
  throw Error(text::cat("its state was spread over its tasks by the entries' keys, but it uses the key ",
                        key.toString(200), ", which is not that of its grouping: go back to ",
                        text::count(static_cast<std::size_t>(tasksBeforeGuess), "task")));
}

}  // namespace teacup
