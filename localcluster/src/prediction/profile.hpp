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
  /// Returns how long a tree may stay pending when its tuples are done, because a window or a state holds the ack.
  Seconds ackDelay() const { return ackDelay_; }
  /// Returns a sentence for each thing that the run could not measure well.
  const std::vector<std::string>& caveats() const { return caveats_; }

 private:
  void measure(const StormTopology& topology, const Config& conf);
  void assume(const StormTopology& topology, const Config& conf);
  void applyConfig(const StormTopology& topology, const Config& conf);
  void supplyValues(const StormTopology& topology);

  ComponentModels models_;
  std::map<GlobalStreamId, ValueList> values_;
  bool isTracked_ = false;
  Seconds ackDelay_{};
  std::vector<std::string> caveats_;
};

/// Returns the entries of a setting that is a map by the ids of components, and throws if one is no such id.
ValueMap settingByComponent(const StormTopology& topology, const Config& conf, std::string_view key);
/// Reads a cost, and names the key if it is none.
Cost costIn(std::string_view key, const Value& written);

}  // namespace teacup::prediction
