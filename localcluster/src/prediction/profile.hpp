#pragma once

#include "prediction/queue_model.hpp"

namespace teacup::prediction {

/// Knows what each component of a topology costs and emits, from a short run or from the config.
class Profile {
 public:
  /// `conf` has all of its layers. It throws teacup::Error if the run fails, or if the config names no component.
  Profile(const StormTopology& topology, const Config& conf);
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  /// The models point into this object.
  const ComponentModels& models() const { return models_; }
  /// Returns whether the spouts' tuples have message ids.
  bool isTracked() const { return isTracked_; }
  /// Returns how many tuples the spouts have emitted in the run, or 0 if there was none.
  std::uint64_t measuredTuples() const { return measuredTuples_; }

 private:
  void measure(const StormTopology& topology, const Config& conf);
  void assume(const StormTopology& topology, const Config& conf);
  void applyConfig(const StormTopology& topology, const Config& conf);
  void supplyValues(const StormTopology& topology);

  ComponentModels models_;
  std::map<GlobalStreamId, ValueList> values_;
  bool isTracked_ = false;
  std::uint64_t measuredTuples_ = 0;
};

/// Returns the entries of a setting that is a map by the ids of components, and throws if one is no such id.
ValueMap settingByComponent(const StormTopology& topology, const Config& conf, std::string_view key);
/// Reads a cost, and names the key if it is none.
Cost costIn(std::string_view key, const Value& written);

}  // namespace teacup::prediction
