#pragma once

#include <teacup/cluster/nimbus.hpp>

namespace teacup {

/// Submits to whichever Nimbus the program has been pointed at: by teacup::run, or by a Scope.
class StormSubmitter {
 public:
  /// Points this thread's submissions at `nimbus` while it lives.
  class Scope {
   public:
    /// `nimbus` must outlive it.
    explicit Scope(Nimbus& nimbus);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Nimbus* outer_;
  };

  /// Returns the topology's id.
  static std::string submitTopology(const std::string& name, const Config& conf, const StormTopology& topology,
                                    const SubmitOptions& options = {});
  /// Submits, and shows the progress of each upload on standard error.
  static std::string submitTopologyWithProgressBar(const std::string& name, const Config& conf,
                                                   const StormTopology& topology, SubmitOptions options = {});
  /// Throws teacup::Error if the program has not been pointed at a Nimbus.
  static Nimbus& nimbus();
};

}  // namespace teacup
