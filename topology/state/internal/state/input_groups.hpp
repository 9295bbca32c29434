#pragma once

#include <teacup/components/context.hpp>

#include "state/stored_entry.hpp"

namespace teacup {

/// Returns the index of the task to which a fields grouping sends that hash.
inline std::size_t taskIndexOf(std::int32_t hash, std::size_t tasks) {
  const auto count = static_cast<std::int64_t>(tasks);
  return static_cast<std::size_t>((hash % count + count) % count);
}

/// Returns how many fields the widest fields grouping has, or 0 if there is none.
std::size_t widthOfKeys(const Inputs& inputs);
/// Returns the hash that a grouping by `width` fields gives an input whose key this is. The key of several fields
/// is the list of their values.
std::int32_t hashAsKey(const Value& key, std::size_t width);
/// Returns whether the grouping may send an input to any task, so that the tasks' entries are alike in kind.
bool spreadsFreely(const Grouping& grouping);

/// Knows what a task is working on, so that what it writes can be marked with that input's KeyGroup.
class InputGroups {
 public:
  /// For as long as it lives, the task is working on that input, or on something of that group.
  class Scope {
   public:
    Scope(InputGroups& groups, const Tuple* input, KeyGroup group = {})
        : groups_(groups), inputBefore_(groups.input_), groupBefore_(groups.group_) {
      groups.input_ = input;
      groups.group_ = group;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      groups_.input_ = inputBefore_;
      groups_.group_ = groupBefore_;
    }

   private:
    InputGroups& groups_;
    const Tuple* inputBefore_;
    KeyGroup groupBefore_;
  };

  void open(const TopologyContext& context) { context_ = &context; }
  KeyGroup current();
  /// Returns the index of the field by which the input's stream is grouped, if there is exactly one.
  std::optional<std::size_t> placeOfKeyIn(const Tuple& input);
  /// Entries whose group was unknown may have been moved on the guess that their keys are the grouping's. If so,
  /// each key that is used goes through here, which throws teacup::Error if the guess has put it in another task.
  void requireOwn(const Value& key, int tasksBeforeGuess) const;

 private:
  void learn(const detail::StreamOrigin& stream);

  const TopologyContext* context_ = nullptr;
  const Tuple* input_ = nullptr;
  KeyGroup group_;
  // These describe the grouping of the stream that was last asked about.
  const detail::StreamOrigin* stream_ = nullptr;
  KeyGroup::Kind kind_ = KeyGroup::Kind::Unknown;
  std::vector<std::size_t> places_;
};

}  // namespace teacup
